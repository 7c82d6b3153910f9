"""Detectors of Paddle 1.x, whose boxes are divided among the images by LoD."""

from paddle.fluid import layers

from cases._boxes import boxes, scores
from cases._nms import nms1, nms2
from harness import Case, Fixed, Values, Weight

RPN = {
    "scores": scores((2, 3, 4, 5), (3, 3, 4, 5), (1, 3, 4, 5)),
    "deltas": Fixed[2, 12, 4, 5].then(3, 12, 4, 5).then(1, 12, 4, 5).between(-0.5, 0.5),
    "info": Values([[32.0, 40, 1], [28, 36, 2]]).then([[32.0, 40, 1.5]] * 3).then([[30.0, 30, 1]]),
}
HITS_THEN_NONE = {"boxes": boxes((2, 30)), "scores": scores((2, 3, 30), (2, 3, 30), gains=[[0.01, 1], 0.01])}
MASKS = {"boxes": boxes((2, 30)), "scores": scores((2, 3, 30)), "x": Fixed[2, 2, 20, 20].between(-1, 1)}
REGIONS = {"x": Fixed[1, 8, 7, 9], "boxes": boxes((5,), (2,), extent=9).lod()}


def propose(scores, deltas, info, size=12.0):
    anchors, variances = layers.anchor_generator(scores, [size], [0.5, 1.0, 2.0], [1.0] * 4, [8.0, 8.0])
    return layers.generate_proposals(scores, deltas, info, anchors, variances, 40, 14, 0.4, min_size=4.0)


def faster_rcnn(scores, deltas, info, weight):
    levels = [propose(scores, deltas, info), propose(1 - scores * 0.9, deltas, info, 24.0)]
    rois = layers.collect_fpn_proposals(*map(list, zip(*levels)), 1, 2, 30)
    spread, restore = layers.distribute_fpn_proposals(rois, 1, 2, 2, 15)
    pooled = layers.concat([layers.roi_align(deltas, level, 1, 1, 0.125, 2) for level in spread])
    pooled = layers.lod_reset(layers.gather(pooled, restore), rois)
    head = layers.mul(pooled, weight)
    scale = layers.sequence_expand(layers.slice(info, [1], [2], [3]), rois)
    offsets = layers.reshape(head, [-1, 3, 4])
    found = layers.box_coder(rois / scale, [0.1, 0.1, 0.2, 0.2], offsets, "decode_center_size", False, axis=1)
    classes = layers.softmax(layers.slice(head, [1], [0], [3]))
    return nms1(layers.box_clip(found, info), classes, normalized=False, background_label=0, nms_top_k=-1)


def mask_head(boxes, scores, x):
    table, _ = nms2(boxes, scores)
    return layers.roi_pool(x, layers.slice(table, [1], [2], [6]), 2, 2, 0.25)


def mask_head_in_branch(boxes, scores, x, flag):
    table, _ = nms2(boxes, scores)
    found = layers.slice(table, [1], [2], [6])
    return layers.cond(
        flag, lambda: layers.roi_align(x, found, 2, 2), lambda: layers.roi_pool(x, found, 2, 2)
    )


def boxes_from_branch(boxes, scores, x, flag):
    table = layers.cond(flag, lambda: nms1(boxes, scores), lambda: nms1(boxes, scores, keep_top_k=3))
    return layers.roi_pool(x, layers.slice(table, [1], [2], [6]), 2, 2)


def expand_by_offsets(x, y, offsets):
    return [
        layers.sequence_expand(x, layers.lod_reset(y, offsets)),
        layers.sequence_expand(x, layers.lod_reset(y, target_lod=[0, 1, 1, 6])),
    ]


CASES = [
    Case("proposals", propose, **RPN),
    Case("faster_rcnn", faster_rcnn, **RPN, weight=Weight[12, 12]),
    Case("mask_head", mask_head, **MASKS),
    Case("mask_head_in_branch", mask_head_in_branch, **MASKS, flag=Values([True]).then([False])),
    Case("boxes_from_branch", boxes_from_branch, refused="several sequences", **MASKS, flag=Values([True])),
    Case("nms_first_version", nms1, **HITS_THEN_NONE),
    # Paddle 1.8.5 cannot hand an empty table to Python.
    Case("nms_second_version", nms2, boxes=boxes((2, 30)), scores=scores((2, 3, 30), gains=[[0.01, 1]])),
    Case(
        "pooling_of_a_lod_input",
        lambda x, b: [
            layers.roi_align(x, b, 2, 2),
            layers.roi_pool(x, b, 2, 2),
            layers.psroi_pool(x, b, 2, 1.0, 2, 2),
        ],
        **REGIONS,
    ),
    Case("expand_row", layers.sequence_expand, x=Fixed[1, 3], y=Fixed[4, 1].then(2, 1).lod()),
    Case("expand_sequence", layers.sequence_expand, x=Fixed[2, 3].lod(), y=Fixed[4, 1].then(2, 1).lod()),
    Case(
        "expand_by_offsets",
        expand_by_offsets,
        x=Fixed[3, 2],
        y=Fixed[6, 1],
        offsets=Values([0, 2, 5, 6], "int32").then([0, 0, 6, 6]),
    ),
    Case(
        "sequence_of_several",
        lambda x: layers.sequence_pool(layers.lod_reset(x, target_lod=[0, 2, 6]), "sum"),
        x=Fixed[6, 2],
    ),
    Case(
        "sequences_joined",
        lambda x, y: layers.sequence_softmax(layers.concat([x, y])),
        refused="several sequences",
        x=Fixed[3, 1].lod(),
        y=Fixed[2, 1].lod(),
    ),
]
