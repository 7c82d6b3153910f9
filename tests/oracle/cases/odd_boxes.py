"""Suppression of boxes that are flat, inverted or smaller than a pixel, and among many equal scores."""

import paddle
from paddle.vision import ops

from cases._boxes import boxes, counts, scores
from cases._nms import nms1, nms2, nms3
from cases._odd_boxes import odd_boxes
from harness import Case, Fixed, Values

ALL = {"score_threshold": 0.05, "nms_top_k": 50, "keep_top_k": -1}
SHARED = {"boxes": odd_boxes((2, 60), (1, 60)), "scores": scores((2, 3, 60), (1, 3, 60))}
# Only the second class of the second image has a flat pair among its candidates.
ONE_ODD_LIST = {
    "boxes": Values([[[0.0, 0, 4, 4], [1, 1, 4, 4], [5, 0, 5, 2], [5, 1, 5, 3]]] * 2),
    "scores": Values([[[0.9, 0.8, 0, 0], [0.5, 0.6, 0, 0]], [[0.4, 0.7, 0, 0], [0.75, 0.85, 0.65, 0.55]]]),
}


def both_units(nms, **options):
    return lambda *x: [
        nms(*x, normalized=normalized, nms_threshold=limit, **{**ALL, **options})
        for normalized in (True, False)
        for limit in (0.23, 0.61)
    ]


def propose(scores, anchors):
    """The anchors stay as they are, but for clipping."""
    deltas, variances = paddle.zeros([1, 12, 4, 5]), paddle.ones([4, 5, 3, 4])
    sizes = paddle.full([1, 2], 4.0)
    return [
        ops.generate_proposals(
            scores, deltas, sizes, anchors, variances, 50, 40, 0.23, 0.1, 1.0, pixels, True
        )
        for pixels in (True, False)
    ]


CASES = [
    Case("multiclass", both_units(nms3), **SHARED),
    Case("multiclass_few_kept", both_units(nms3, keep_top_k=7), **SHARED),
    Case("multiclass_eta", both_units(nms3, nms_eta=0.9), **SHARED),
    Case("multiclass_first_versions", lambda *x: [both_units(f)(*x) for f in (nms1, nms2)], only=2, **SHARED),
    Case(
        "multiclass_extreme_thresholds",
        lambda *x: [
            nms3(*x, normalized=normalized, nms_threshold=limit, **ALL)
            for normalized in (True, False)
            for limit in (0.0, 1.0)
        ],
        **SHARED,
    ),
    Case(
        "multiclass_one_class_with_ties",
        lambda b, s: nms3(b, paddle.floor(s * 5) / 4, background_label=0),
        boxes=boxes((2, 40)),
        scores=scores((2, 2, 40)),
    ),
    Case("multiclass_one_odd_list", nms3, **ONE_ODD_LIST),
    Case(
        "multiclass_tensorrt",
        both_units(nms3),
        options="backend: BACKEND_TENSORRT",
        boxes=Values([[[0.0, 0, 10, 10], [9, 0, 1, 10], [0, 0, 9, 10], [3, 3, 3, 9]]]),
        scores=Values([[[0.9, 0.8, 0.7, 0.6]]]),
    ),
    Case(
        "multiclass_by_class",
        both_units(nms3),
        boxes=odd_boxes((60, 2)),
        scores=scores((60, 2)),
        rois_num=counts([35, 25]),
    ),
    Case(
        "multiclass_negative_scores",
        lambda b, s: nms3(b, s - 2, score_threshold=-1.8),
        boxes=boxes((2, 40)),
        scores=scores((2, 3, 40)),
    ),
    Case(
        "multiclass_float64_far_away",
        lambda b, s: nms3(b + 1e10, s),
        boxes=boxes((2, 40)).astype("float64"),
        scores=scores((2, 3, 40)).astype("float64"),
    ),
    Case(
        "multiclass_many_ties",
        lambda b, s: nms3(b, paddle.floor(s * 5) / 4, nms_top_k=70, keep_top_k=25, nms_threshold=0.5),
        boxes=boxes((2, 200)),
        scores=scores((2, 3, 200)),
    ),
    Case(
        "matrix",
        lambda b, s: [
            ops.matrix_nms(b, s, 0.5, 0.1, 30, -1, True, normalized=normalized, return_index=True)
            for normalized in (True, False)
        ],
        boxes=odd_boxes((1, 60), inverted=False),
        scores=scores((1, 2, 60)),
    ),
    Case("plain", lambda b: [ops.nms(b, limit) for limit in (0.0, 0.23)], boxes=odd_boxes((60,))),
    Case("plain_negative_threshold", lambda b: ops.nms(b, -0.5), refused="negative", boxes=Fixed[5, 4]),
    Case("proposals", propose, scores=scores((1, 3, 4, 5)), anchors=odd_boxes((4, 5, 3), inverted=False)),
]
