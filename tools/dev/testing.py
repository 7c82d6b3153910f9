"""Runs the unit, service and oracle tests."""

from dev.build import build
from dev.oracle import DEFAULT_OPSETS, replay
from dev.recordings import record
from dev.workspace import CORES, Failure, succeeds

SANITIZER_OPTIONS = {
    # The prebuilt protobuf lacks container annotations, and so gives false reports.
    "ASAN_OPTIONS": "detect_container_overflow=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def ctest(preset: str) -> bool:
    options = ["--output-on-failure", "--no-tests=error", f"--parallel={CORES}"]
    return succeeds("ctest", "--test-dir", build(preset), *options, **SANITIZER_OPTIONS)


def test(full: bool) -> None:
    results = {"unit and service tests": ctest("release")}
    recordings = record([], with_fluid=full)
    results["recording"] = recordings.complete
    results["oracle"] = replay("release", recordings.saved, "all" if full else DEFAULT_OPSETS, coverage=full)
    if full:
        results["asan"] = ctest("asan")
        results["asan oracle"] = replay("asan", recordings.saved, DEFAULT_OPSETS, variables=SANITIZER_OPTIONS)
        results["tsan"] = ctest("tsan")
    if failed := [name for name, passed in results.items() if not passed]:
        raise Failure(f"failed: {', '.join(failed)}")
