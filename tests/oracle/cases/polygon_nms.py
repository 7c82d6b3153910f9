"""NMS on polygons, with which rotated detectors end."""

import numpy as np

from cases._boxes import boxes, scores
from cases._nms import DEFAULTS, nms1, nms2, nms3
from cases._polygons import on_a_grid, rotated, stars
from harness import Case, Fixed, Values, legacy_op

RUNS = (3, 50), (1, 50), (2, 50)
SCORES = scores((3, 3, 50), (1, 3, 50), (2, 3, 50), gains=[[1, 0.01, 0.32], 1, 0.01])
BATCHES = {"boxes": rotated(*RUNS), "scores": SCORES}
# As PP-YOLOE-R, FCOSR and S2ANet have it.
DETECTOR = {"score_threshold": 0.1, "nms_top_k": 2000, "keep_top_k": -1, "normalized": False}
ONE_CLASS = scores((3, 1, 50), (1, 1, 50), (2, 1, 50), gains=[[1, 0.001, 0.32], 1, 0.001])


def at(*thresholds):
    return lambda b, s: [nms3(b, s, nms_threshold=limit, **DETECTOR) for limit in thresholds]


def row_of_squares(count):
    """Each overlaps only its neighbours, so each one's fate hangs on all before it."""
    square = np.array([0, 0, 3, 0, 3, 3, 0, 3], "float32")
    return Values((square + np.arange(count)[:, None] * np.array([1, 0] * 4))[None].astype("float32"))


def locality_aware(boxes, scores, **changes):
    return legacy_op("locality_aware_nms", BBoxes=boxes, Scores=scores, **{**DEFAULTS, **changes})


CASES = [
    Case("rotated", nms3, **BATCHES),
    Case("as_detectors_do", at(0.1), **BATCHES),
    Case("background", lambda b, s: nms3(b, s, background_label=1, keep_top_k=3), **BATCHES),
    Case("keeps_none", lambda b, s: nms3(b, s, keep_top_k=0), **BATCHES),
    Case("eta", lambda b, s: nms3(b, s, nms_threshold=0.7, nms_eta=0.6, **DETECTOR), **BATCHES),
    Case("odd_thresholds", at(-0.1, 0.0), **BATCHES),
    Case("float64", nms3, **{name: x.astype("float64") for name, x in BATCHES.items()}),
    Case("first_version", nms1, only=2, **BATCHES),
    Case("second_version", nms2, only=2, **BATCHES),
    Case("no_boxes", nms3, only=3, boxes=rotated((2, 5), (2, 0)), scores=scores((2, 3, 5), (2, 3, 0))),
    Case("many_rounds", at(0.1, 0.6), boxes=rotated((1, 700), extent=200), scores=scores((1, 2, 700))),
    Case(
        "enough_before_the_last_round",
        lambda b, s: nms3(b, s, nms_top_k=-1, keep_top_k=150),
        boxes=rotated((1, 700), extent=200),
        scores=scores((1, 2, 700)),
    ),
    Case(
        "chain",
        at(0.3),
        boxes=row_of_squares(141),
        scores=Values(np.linspace(1, 0.5, 141, dtype="float32")[None, None]),
    ),
    Case("almost_upright", at(0.2), boxes=rotated(*RUNS, turn=1e-6), scores=SCORES),
    Case("shared_edges", at(0.0, 0.5, 1.0), boxes=on_a_grid(*RUNS), scores=SCORES),
    Case(
        "equal_polygons",
        lambda b, s: at(0.999)(b.tile([1, 2, 1]), s),
        boxes=rotated((1, 25)),
        scores=scores((1, 1, 50)),
    ),
    Case("crossing_themselves", at(0.2), boxes=Fixed[2, 40, 8], scores=scores((2, 2, 40))),
    *(Case(f"concave_{n}", at(0.2), boxes=stars(n, *RUNS), scores=SCORES) for n in (4, 8, 12, 16)),
    Case(
        "free_width",
        nms3,
        boxes=Fixed[1, 30, 8].then(2, 20, 4).then(1, 9, 8).free(),
        scores=scores((1, 2, 30), (2, 2, 20), (1, 2, 9)).free(),
    ),
    Case("locality_aware", locality_aware, only=2, boxes=rotated(*RUNS, extent=15), scores=ONE_CLASS),
    Case(
        "locality_aware_upright",
        lambda b, s: locality_aware(b, s, normalized=False),
        only=2,
        boxes=boxes(*RUNS),
        scores=ONE_CLASS,
    ),
    Case("locality_aware_classes", locality_aware, only=2, refused="several classes", **BATCHES),
]
