"""Has one runtime judge the oracle's cases, and remembers which failed."""

import json
from pathlib import Path

from dev.narrow_range import MOST_OUT_OF_RANGE
from dev.replay import Replay, failures_folder, replay
from dev.runtimes import RUNTIMES
from dev.workspace import say


def failed_file(runtime: str) -> Path:
    return failures_folder("release", runtime) / "failed.json"


def failed_before(runtime: str) -> set[str]:
    file = failed_file(runtime)
    return set(json.loads(file.read_text())) if file.exists() else set()


def judge(
    runtime: str, recordings: dict[str, Path], opsets: str = "", backend: str = "", survey: bool = False
) -> Replay:
    replayed = replay("release", recordings, opsets, runtime, backend=backend, survey=survey)
    failed = (failed_before(runtime) - recordings.keys()) | replayed.failures.keys()
    failed_file(runtime).write_text(json.dumps(sorted(failed)))
    return replayed


def few_are_refused(runtime: str, replayed: Replay) -> bool:
    """Of a replay of all cases. Otherwise a backend would pass by refusing everything."""
    refused = len(replayed.refusals)
    judged = refused + len(replayed.surveys) + len(replayed.failures) + len(replayed.out_of_range)
    limit = RUNTIMES[runtime].most_refused
    if refused:
        say(
            f"{runtime}: {refused} of {judged} cases are refused ({refused / judged:.1%}); {limit:.0%} may be"
        )
    return (
        judged > 0 and refused <= limit * judged and len(replayed.out_of_range) <= MOST_OUT_OF_RANGE * judged
    )
