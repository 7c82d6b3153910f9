"""The commands that record cases with Paddle and replay them."""

from argparse import Namespace

from dev.borrowed_cases import replay_protobuf
from dev.build import build
from dev.census import names_without_case, take_census
from dev.judging import failed_before, few_are_refused, judge
from dev.operators import Operators
from dev.recordings import Recordings, record
from dev.replay import Replay, replay
from dev.runtimes import DEFAULT_RUNTIME
from dev.workspace import ROOT, Failure, require, run


def replay_results(recordings: Recordings, options: Namespace) -> dict[str, bool]:
    runtime = options.runtime
    wanted = failed_before(runtime) if options.failed else recordings.saved.keys()
    cases = {name: folder for name, folder in recordings.saved.items() if name in wanted}
    is_whole = not options.patterns and not options.failed
    all_formats = options.full and not options.failed and runtime == DEFAULT_RUNTIME
    replayed = judge(runtime, cases, options.opsets, options.backend, survey=is_whole and all_formats)
    results = {"oracle": replayed.passed}
    if options.refusals:
        for name, reason in sorted(replayed.refusals.items()):
            print(f"REFUSED {name} at {reason}")
    if is_whole:
        results["share of refusals"] = few_are_refused(runtime, replayed)
    if all_formats:
        protobuf = replay_protobuf(options.patterns, options.opsets)
        results["Paddle 3's old format"] = protobuf.passed
        if is_whole:
            results["operator coverage"] = Operators(recordings, replayed).all_have_cases(protobuf)
    return results


def oracle(options: Namespace) -> None:
    recordings = record(options.patterns, with_fluid=options.full)
    results = {"recording": recordings.complete}
    if options.record_only:
        for name, path in (recordings.saved | recordings.failed).items():
            print(name, path)
    elif recordings.saved:
        results |= replay_results(recordings, options)
    require(results)
    if not recordings.saved and not recordings.failed:
        raise Failure("no case matches")


def write_census(recordings: Recordings, replayed: Replay) -> dict[str, bool]:
    counted = take_census(recordings, replayed)
    counted.write_pages()
    return {"recording": recordings.complete, "oracle": replayed.passed, "census": counted.report()}


def census(options: Namespace) -> None:
    recordings = record([], with_fluid=False, writers=("paddle3",))
    if options.missing:
        missing = names_without_case(recordings)
        for name in sorted(missing):
            print(f"no case: {name}")
        require({"recording": recordings.complete, "a case for every name": not missing})
    else:
        require(write_census(recordings, replay("release", recordings.saved, survey=True)))


def docs() -> None:
    """Writes the generated pages."""
    run(build("release", "errors_page") / "bin/errors_page", "write", ROOT / "docs/errors.md")
    recordings = record([], with_fluid=True)
    replayed = replay("release", recordings.saved, survey=True)
    Operators(recordings, replayed).write_page()
    require(write_census(recordings, replayed))
