"""The commands that record cases with Paddle and replay them."""

from dev.borrowed_cases import replay_protobuf
from dev.census import take_census
from dev.operators import Operators
from dev.recordings import Recordings, record
from dev.replay import DEFAULT_OPSETS, Replay, replay
from dev.workspace import Failure, require


def oracle(patterns: list[str], opsets: str, full: bool, record_only: bool) -> None:
    recordings = record(patterns, with_fluid=full)
    results = {"recording": recordings.complete}
    if record_only:
        for name, path in (recordings.saved | recordings.failed).items():
            print(name, path)
    elif recordings.saved:
        replayed = replay("release", recordings.saved, opsets)
        results["oracle"] = replayed.passed
        if full:
            protobuf = replay_protobuf(patterns, opsets)
            results["Paddle 3's old format"] = protobuf.passed
            if not patterns:
                results["operator coverage"] = Operators(recordings, replayed).all_have_cases(protobuf)
    require(results)
    if not recordings.saved and not recordings.failed:
        raise Failure("no case matches")


def write_census(recordings: Recordings, replayed: Replay) -> dict[str, bool]:
    counted = take_census(recordings, replayed)
    counted.write_page()
    return {"recording": recordings.complete, "oracle": replayed.passed, "census": counted.report()}


def census() -> None:
    recordings = record([], with_fluid=False, writers=("paddle3",))
    require(write_census(recordings, replay("release", recordings.saved, DEFAULT_OPSETS)))


def docs() -> None:
    """Writes both generated pages."""
    recordings = record([], with_fluid=True)
    replayed = replay("release", recordings.saved, DEFAULT_OPSETS)
    Operators(recordings, replayed).write_page()
    require(write_census(recordings, replayed))
