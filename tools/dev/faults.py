"""Runs the fault cases in ../shared: scenarios of the service and the client, and small programs."""

import shlex

from dev.build import build
from dev.environments import python_environment
from dev.model_suite import SUITE
from dev.workspace import ROOT, Failure, require, say, succeeds

FAULTS = ROOT.parent / "shared/faults"
# The other programs show faults that still stand.
CURED_PROGRAMS = ["allclose-of-booleans", "bitwise-and-of-negative-int64", "roll-by-one-on-a-free-axis"]


def faults() -> None:
    if not FAULTS.exists():
        raise Failure(f"there are no fault cases at {FAULTS}")
    python = python_environment("model-suite") / "python"
    programs = build("release", "p2o-client", "p2o-server") / "bin"
    convert = f"{shlex.quote(str(programs / 'p2o-client'))} convert {{dir}} -o {{out}} --opset {{opset}}"
    chosen = [f"--only={name}.*" for name in CURED_PROGRAMS]
    results = {
        "programs": succeeds(python, SUITE, "--convert", convert, "--cases", FAULTS / "programs", *chosen)
    }
    for scenario in sorted((FAULTS / "scenarios").glob("*.py")):
        if scenario.stem != "lib":
            say(scenario.stem)
            results[scenario.stem] = succeeds("timeout", "300", python, "-B", scenario, P2O_BIN=str(programs))
    require(results)
