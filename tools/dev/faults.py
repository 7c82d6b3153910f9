"""Runs the fault cases in ../shared: scenarios of the service and the client, and small programs."""

from dev.build import build
from dev.environments import python_environment
from dev.shared_cases import PROGRAMS, judge_sets
from dev.workspace import ROOT, Failure, require, say, succeeds

FAULTS = ROOT.parent / "shared/faults"


def faults() -> None:
    if not FAULTS.exists():
        raise Failure(f"there are no fault cases at {FAULTS}")
    python = python_environment("model-suite") / "python"
    programs = build("release", "p2o-client", "p2o-server") / "bin"
    results = judge_sets(PROGRAMS).results
    for scenario in sorted((FAULTS / "scenarios").glob("*.py")):
        if scenario.stem != "lib":
            say(scenario.stem)
            results[scenario.stem] = succeeds("timeout", "300", python, "-B", scenario, P2O_BIN=str(programs))
    require(results)
