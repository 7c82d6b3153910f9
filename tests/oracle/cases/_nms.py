"""The NMS operators that Paddle's Python API does not reach."""

from __future__ import annotations

from typing import Any

from harness import IS_PIR, Port, legacy_op, pir_op

# In the order of PIR's attributes.
DEFAULTS = {
    "score_threshold": 0.3,
    "nms_top_k": 20,
    "keep_top_k": 12,
    "nms_threshold": 0.3,
    "normalized": True,
    "nms_eta": 1.0,
    "background_label": -1,
}
INDEX = Port("Index", dtype="int32")


def nms1(boxes: Any, scores: Any, **changes: Any) -> Any:
    return legacy_op("multiclass_nms", BBoxes=boxes, Scores=scores, **{**DEFAULTS, **changes})


def nms2(boxes: Any, scores: Any, **changes: Any) -> Any:
    return legacy_op("multiclass_nms2", "Out", INDEX, BBoxes=boxes, Scores=scores, **{**DEFAULTS, **changes})


def nms3(boxes: Any, scores: Any, rois_num: Any = None, **changes: Any) -> Any:
    """The table, the index and the counts."""
    arguments = {**DEFAULTS, **changes}
    if IS_PIR:
        return pir_op("multiclass_nms3", boxes, scores, rois_num, *arguments.values())
    if rois_num is not None:
        arguments["RoisNum"] = rois_num
    counts = Port("NmsRoisNum", dtype="int32")
    return legacy_op("multiclass_nms3", "Out", INDEX, counts, BBoxes=boxes, Scores=scores, **arguments)
