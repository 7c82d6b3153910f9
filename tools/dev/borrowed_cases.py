"""Has Paddle 3 save the oracle's cases in the old format, and replays those that it can."""

from dev.recordings import (
    PROTOBUF_SUFFIX,
    Recorder,
    Recordings,
    Selection,
    is_documented,
    run_recorders,
    select,
)
from dev.replay import Replay, replay
from dev.workspace import say

EARLIER_RELEASES = ("paddle30beta", "paddle30", "paddle31", "paddle311", "paddle32")
# All that those record: the cases whose results changed at some release of Paddle 3.
CHANGED_CASES = [
    "activation.functions_at_knees",
    "comparison.equal",
    "convolution.fused",
    "elementwise.heaviside",
    "gradients.extremes",
    "gradients.kinks",
    "gradients.ties",
    "indexed_pooling",
    "interpolation",
    "linalg.old_matmul",
    "linalg.trace",
    "losses.positive_weight",
    "reduction.nan",
    "sampling.nearest",
    "scattering.put_along_axis",
    "shape.reshape_empty",
    "slicing",
    "solvers.lstsq",
    "solvers.lu",
    "spectra_of_matrices.rank",
    "unary_math.gamma",
    "unary_math.round",
]
NO_ORACLE = {
    # Before 3.0, Paddle does not specify which element an extreme gives in a NaN's stead.
    "reduction.nan/paddle30beta-protobuf",
    # The file claims to be 2.5's, whose `x[i]` Paddle 3 does not compute.
    "vector_slices.default_of_25/paddle3-protobuf",
}


def replay_protobuf(patterns: list[str], opsets: str) -> Replay:
    """Surveys only the cases that count as an operator's own, as in the other formats."""
    selections = select(patterns, with_fluid=False)
    wanted = {selection.module.name: selection.cases for selection in selections}
    changed = [
        Selection(each.module, f"(?={wanted[each.module.name]})(?:{each.cases})")
        for each in select(CHANGED_CASES, with_fluid=False)
        if each.module.name in wanted
    ]
    earlier = [Recorder(name + PROTOBUF_SUFFIX, changed) for name in EARLIER_RELEASES]
    recorders = [Recorder("paddle3" + PROTOBUF_SUFFIX, selections), *earlier]
    recordings = run_recorders(recorders)
    checks = [recordings.complete]
    if not patterns:
        checks += [saved_enough(recorder, recordings) for recorder in recorders]
        checks += [is_saved(pattern, earlier, recordings) for pattern in CHANGED_CASES]
    saved = {name: folder for name, folder in recordings.saved.items() if name not in NO_ORACLE}
    # A case declares the warnings of the graph that it was written for.
    replayed = replay("release", saved, opsets, check_warnings=False, survey=True)
    surveys = {name: survey for name, survey in replayed.surveys.items() if is_documented(saved[name])}
    return Replay(
        surveys, replayed.failures | ({} if all(checks) else {"recording": "too few cases were saved"})
    )


def saved_enough(recorder: Recorder, recordings: Recordings) -> bool:
    """Any one borrowed case may fail in Paddle, so a fault of the harness would show only in the counts."""
    tried = recorder.recordings().keys()
    saved = tried & recordings.saved.keys()
    say(f"{recorder.name}: saved {len(saved)} of {len(tried)} cases; three fifths must be")
    return 5 * len(saved) > 3 * len(tried)


def is_saved(pattern: str, recorders: list[Recorder], recordings: Recordings) -> bool:
    selections = select([pattern], with_fluid=False)
    if any(
        recorder.wanted(each).keys() & recordings.saved.keys()
        for recorder in recorders
        for each in selections
    ):
        return True
    say(f"no earlier release saved: {pattern}")
    return False
