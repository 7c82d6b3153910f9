"""Paddle 1.8.5's suppression of boxes that are flat, inverted or smaller than a pixel."""

from paddle.fluid import layers

from cases._boxes import scores
from cases._nms import nms1
from cases._odd_boxes import odd_boxes
from harness import Case, Values


def propose(scores, anchors, info):
    deltas, variances = layers.zeros([1, 12, 4, 5], "float32"), layers.ones([4, 5, 3, 4], "float32")
    return layers.generate_proposals(scores, deltas, info, anchors, variances, 50, 40, 0.23, 0.1)


CASES = [
    Case(
        "multiclass",
        lambda *x: [nms1(*x, normalized=each, nms_threshold=0.23, keep_top_k=-1) for each in (True, False)],
        boxes=odd_boxes((2, 60)),
        scores=scores((2, 3, 60)),
    ),
    Case(
        "proposals",
        propose,
        scores=scores((1, 3, 4, 5)),
        anchors=odd_boxes((4, 5, 3), inverted=False),
        info=Values([[4.0, 4, 1]]),
    ),
]
