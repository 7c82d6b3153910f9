"""Runs the unit, service and oracle tests."""

from dev.borrowed_cases import replay_protobuf
from dev.build import build
from dev.census import take_census
from dev.consumers import LIGHT, consumer_results
from dev.deployment import QUICK_PARTS, deployment_passes
from dev.families import family_results
from dev.fuzz import MUTANTS, mutants_pass
from dev.judging import few_are_refused, judge
from dev.operators import Operators
from dev.python_tests import DEFAULT_SUITES, SUITES, python_results
from dev.quirk_cases import quirks_have_cases
from dev.random_programs import random_results
from dev.recordings import record
from dev.replay import replay
from dev.runtimes import DEFAULT_RUNTIME, RUNTIMES
from dev.shared_cases import COVERAGE, judge_sets
from dev.workspace import CORES, require, succeeds


def ctest(preset: str, *extra: str) -> bool:
    options = ["--output-on-failure", "--no-tests=error", f"--parallel={CORES}", *extra]
    return succeeds("ctest", "--test-dir", build(preset), *options)


def test(full: bool) -> None:
    results = {"unit and service tests": ctest("release")}
    recordings = record([], with_fluid=full)
    results["recording"] = recordings.complete
    results["the quirks' cases"] = quirks_have_cases(recordings)
    replayed = judge(
        DEFAULT_RUNTIME,
        recordings.saved,
        RUNTIMES[DEFAULT_RUNTIME].opsets_in_full if full else "",
        survey=True,
    )
    results["oracle"] = replayed.passed
    operators = Operators(recordings, replayed)
    if recordings.complete and replayed.passed:  # Otherwise the page would only repeat those failures.
        results["docs/operators.md"] = operators.page_is_fresh(with_fluid=full)
    results |= random_results(full)
    if full:
        for name, runtime in RUNTIMES.items():
            if name != DEFAULT_RUNTIME:
                judged = judge(name, recordings.saved, runtime.opsets_in_full)
                results[f"oracle in {name}"] = all([judged.passed, few_are_refused(name, judged)])
        protobuf = replay_protobuf([], "")
        results["Paddle 3's old format"] = protobuf.passed
        results["operator coverage"] = operators.all_have_cases(protobuf)
        census = take_census(recordings, replayed)
        results["census"] = census.report()
        results["docs/paddle-api.md"] = census.page_is_fresh()
        results["the README's figure"] = census.readme_is_fresh()
        results |= consumer_results(LIGHT)
        results |= judge_sets([COVERAGE]).results
        results |= family_results()
        results["endurance"] = ctest("release", "-C", "full", "-R", "endurance")
        results["mutants"] = mutants_pass([], MUTANTS, first_seed=0, patterns=[])
        results["asan"] = ctest("asan")
        results["asan oracle"] = replay("asan", recordings.saved).passed
        results["tsan"] = ctest("tsan")
    results["deployment"] = deployment_passes([] if full else QUICK_PARTS)
    results |= python_results(SUITES if full else DEFAULT_SUITES)
    require(results)
