"""Non-maximum suppression. Most cases run with a second image that has no hits, and then with none at all."""

import paddle
from paddle.vision import ops

from cases._boxes import boxes, counts, scores
from cases._nms import nms1, nms2, nms3
from harness import Case, Fixed, Values

BATCHES = {
    "boxes": boxes((3, 50), (1, 50), (2, 50)),
    "scores": scores((3, 3, 50), (1, 3, 50), (2, 3, 50), gains=[[1, 0.01, 0.32], 1, 0.01]),
}
FREE = {"boxes": boxes((2, 40), (1, 7)).free(0, 1), "scores": scores((2, 4, 40), (1, 2, 7))}
BY_CLASS = {
    "boxes": boxes((30, 3), (9, 3), (4, 3)),
    "scores": scores((30, 3), (9, 3), (4, 3), gains=[1, 1, 0.01]),
    "rois_num": counts([18, 0, 12], [9], [1, 3]),
}
ONE_IMAGE = {"boxes": boxes((25,), (3,)), "scores": scores((25,), (3,))}


def matrix(boxes, scores, nms_top_k=20, keep_top_k=15, **options):
    return ops.matrix_nms(boxes, scores, 0.3, 0.2, nms_top_k, keep_top_k, return_index=True, **options)


def confident(boxes, coarse, fine):
    """Many scores round to 1, or to one of the few floats below it."""
    levels = [paddle.nn.functional.sigmoid(level).flatten(2) for level in (coarse, fine)]
    return nms3(boxes, paddle.concat(levels, -1))


def by_category(boxes, scores, category):
    return ops.nms(boxes, 0.2, scores, category, [0, 1], top_k=6)


CASES = [
    Case("multiclass", nms3, **BATCHES),
    Case("multiclass_background", lambda b, s: nms3(b, s, background_label=1), **BATCHES),
    Case("multiclass_few_candidates", lambda b, s: nms3(b, s, nms_top_k=4, keep_top_k=100), **BATCHES),
    Case("multiclass_no_limits", lambda b, s: nms3(b, s, nms_top_k=-1, keep_top_k=-1), **BATCHES),
    Case("multiclass_keeps_none", lambda b, s: nms3(b, s, keep_top_k=0), **BATCHES),
    Case("multiclass_in_pixels", lambda b, s: nms3(b, s, normalized=False, keep_top_k=-1), **BATCHES),
    Case("multiclass_eta", lambda b, s: nms3(b, s, nms_threshold=0.8, nms_eta=0.7, keep_top_k=40), **BATCHES),
    Case("multiclass_eta_without_effect", lambda b, s: nms3(b, s, nms_eta=0.7), **BATCHES),
    Case(
        "multiclass_odd_thresholds",
        lambda b, s: [nms3(b, s, nms_threshold=limit, score_threshold=-1.0) for limit in (-0.1, 0.0, 1.5)],
        **BATCHES,
    ),
    Case("multiclass_free_shapes", lambda b, s: nms3(b, s, background_label=0), **FREE),
    Case("multiclass_one_class", nms3, boxes=boxes((2, 30)), scores=scores((2, 1, 30))),
    Case(
        "multiclass_only_background",
        lambda b, s: nms3(b, s, background_label=0),
        boxes=boxes((1, 30)),
        scores=scores((1, 1, 30)),
    ),
    Case("multiclass_equal_scores", lambda b, s: nms3(b, paddle.floor(s * 4) / 4), **BATCHES),
    Case(
        "multiclass_saturated_scores",
        confident,
        boxes=boxes((2, 80)),
        coarse=Fixed[2, 3, 4, 4].between(14, 18),
        fine=Fixed[2, 3, 8, 8].between(14, 18),
    ),
    Case(
        "multiclass_no_boxes", nms3, only=3, boxes=boxes((2, 5), (2, 0)), scores=scores((2, 3, 5), (2, 3, 0))
    ),
    Case(
        "multiclass_inverted_box",
        nms3,
        boxes=Values([[[0.0, 0, 10, 10], [9, 0, 1, 10], [0, 0, 9, 10]]]),
        scores=Values([[[0.9, 0.8, 0.7]]]),
    ),
    Case("multiclass_float64", nms3, **{name: x.astype("float64") for name, x in BATCHES.items()}),
    Case("multiclass_by_class", nms3, **BY_CLASS),
    Case(
        "multiclass_by_class_in_pixels",
        lambda b, s, n: nms3(b, s, n, nms_top_k=-1, keep_top_k=-1, background_label=0, normalized=False),
        **BY_CLASS,
    ),
    Case("multiclass_by_class_lod", nms2, only=2, boxes=boxes((30, 3)).lod(), scores=scores((30, 3)).lod()),
    Case("multiclass_first_version", nms1, only=2, **BATCHES),
    Case("multiclass_second_version", nms2, only=2, **BATCHES),
    Case("matrix", matrix, **BATCHES),
    Case("matrix_float64", matrix, **{name: x.astype("float64") for name, x in BATCHES.items()}),
    Case("matrix_gaussian", lambda b, s: matrix(b, s, use_gaussian=True, background_label=-1), **BATCHES),
    Case("matrix_in_pixels", lambda b, s: matrix(b, s, -1, -1, normalized=False), **BATCHES),
    Case("matrix_free_shapes", lambda b, s: [matrix(b, s), matrix(b, s, -1, -1)], **FREE),
    Case(
        "matrix_many_boxes",
        lambda b, s: matrix(b, s**20, -1, 30),
        boxes=boxes((2, 1500), (1, 1500)),
        scores=scores((2, 2, 1500), (1, 2, 1500), gains=[[0.01, 1], 0.01]),
    ),
    Case(
        "matrix_equal_boxes",
        lambda b, s: matrix(b, s, background_label=-1),
        boxes=Values(
            [[[0.0, 0, 4, 4], [0, 0, 4, 4], [0, 0, 4, 4], [2, 2, 6, 6], [9, 9, 9, 9], [9, 9, 9, 9]]]
        ),
        scores=Values([[[0.9, 0.8, 0.7, 0.6, 0.5, 0.4]]]),
    ),
    Case("plain", lambda b: ops.nms(b, 0.2), boxes=ONE_IMAGE["boxes"]),
    Case("plain_with_scores", lambda b, s: ops.nms(b, 0.2, s), **ONE_IMAGE),
    Case(
        "plain_by_category",
        by_category,
        boxes=boxes((25,)),
        scores=scores((25,)),
        category=Fixed[25].astype("int64").between(0, 2),
    ),
]
