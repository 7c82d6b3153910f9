"""Proposals, pooling over boxes, and deformable convolution."""

import paddle
from paddle.vision import ops

from cases._boxes import boxes, counts, scores
from harness import IS_PIR, Case, Fixed, Port, Values, Weight, legacy_op, pir_op

RPN = {
    "scores": scores((2, 3, 4, 5), (1, 3, 4, 5)),
    "deltas": Fixed[2, 12, 4, 5].then(1, 12, 4, 5).between(-0.6, 0.6),
    "sizes": Values([[25.0, 28.0], [30.0, 22.0]]).then([[26.0, 26.0]]),
    "anchors": boxes((4, 5, 3)),
    "variances": Fixed[4, 5, 3, 4].between(0.5, 1),
}
# Some boxes reach past the map, and some are smaller than a cell. An image, and then a batch, has none.
REGIONS = {
    "x": Fixed[3, 12, 7, 9].then(1, 12, 8, 6).then(1, 12, 8, 6).between(-1, 1),
    "boxes": boxes((12,), (3,), (0,), extent=24, smallest=0.01),
    "counts": counts([5, 0, 7], [3], [0]),
}
FIXED_REGIONS = {"x": Fixed[2, 12, 7, 9], "boxes": boxes((5,), extent=9), "counts": counts([2, 3])}
LEVELS = {
    "boxes": boxes((20,), (2,), extent=700, smallest=0.01),
    "counts": counts([8, 7, 5], [2]),
}


def propose(*inputs, **options):
    return ops.generate_proposals(*inputs, return_rois_num=True, **options)


def distribute(rois, rois_num, pixel_offset=False):
    return ops.distribute_fpn_proposals(rois, 2, 5, 4, 224, pixel_offset, rois_num)


def collect(a, b, a_scores, b_scores, a_counts, b_counts, limit):
    arguments = [a, b], [a_scores, b_scores], [a_counts, b_counts]
    if IS_PIR:
        return pir_op("collect_fpn_proposals", *arguments, limit)
    ports = dict(zip(["MultiLevelRois", "MultiLevelScores", "MultiLevelRoIsNum"], arguments, strict=True))
    return legacy_op(
        "collect_fpn_proposals", "FpnRois", Port("RoisNum", dtype="int32"), post_nms_topN=limit, **ports
    )


def second_stage(scores, deltas, sizes, anchors, variances, x):
    rois, _, rois_num = propose(scores, deltas, sizes, anchors, variances, post_nms_top_n=8)
    levels, restore, level_counts = ops.distribute_fpn_proposals(rois, 1, 2, 2, 11, rois_num=rois_num)
    pooled = [ops.roi_align(x, *level, 2, 0.25) for level in zip(levels, level_counts, strict=True)]
    return paddle.gather(paddle.concat(pooled), restore.flatten())


def psroi_operator(x, rois, rois_num):
    bins = {"pooled_height": 2, "pooled_width": 3, "output_channels": 2}
    return legacy_op("psroi_pool", X=x, ROIs=rois, RoisNum=rois_num, spatial_scale=0.5, **bins)


def deform(x, offset, weight, mask=None, **options):
    return ops.deform_conv2d(x, offset, weight, mask=mask, **options)


CASES = [
    Case("proposals", lambda *x: propose(*x, pre_nms_top_n=40, post_nms_top_n=9), **RPN),
    Case(
        "proposals_in_pixels", lambda *x: propose(*x, min_size=7.0, nms_thresh=0.3, pixel_offset=True), **RPN
    ),
    Case("proposals_eta", lambda *x: propose(*x, post_nms_top_n=-1, nms_thresh=0.8, eta=0.9), **RPN),
    Case("proposals_unsuppressed", lambda *x: propose(*x, post_nms_top_n=5, nms_thresh=0.0), **RPN),
    Case("proposals_none_large_enough", lambda *x: propose(*x, min_size=100.0), **RPN),
    Case("distribute", distribute, **LEVELS),
    Case(
        "distribute_at_the_bounds",
        lambda rois, n: [distribute(rois, n), distribute(rois, n, True)],
        boxes=Values([[0.0, 0, side, side] for side in (448, 447, 0, 111, 112, 224, 223, 222, 2000, -300)]),
        counts=counts([10]),
    ),
    Case(
        "collect",
        lambda a, b, s, t, m, n: [
            collect(a, b, s, t, m, n, 9),
            collect(a, b, (s * 3).floor(), (t * 3).floor(), m, n, 50),
        ],
        a=boxes((10,)),
        b=boxes((7,), seed=2),
        a_scores=scores((10, 1)),
        b_scores=scores((7, 1)),
        a_counts=counts([4, 6]),
        b_counts=counts([5, 2]),
    ),
    Case("second_stage", second_stage, **RPN, x=Fixed[2, 2, 8, 8].then(1, 2, 8, 8)),
    Case("roi_align", lambda *x: [ops.roi_align(*x, (2, 3), 0.5, ratio) for ratio in (-1, 2)], **REGIONS),
    Case(
        "roi_align_unaligned",
        lambda *x: [ops.roi_align(*x, (3, 2), 0.5, ratio, aligned=False) for ratio in (0, 3)],
        **REGIONS,
    ),
    Case("roi_align_before_the_map", lambda x, b, n: ops.roi_align(x, b - 4, n, 3), **FIXED_REGIONS),
    # Aligned and without a sampling ratio, such a box has no samples. Paddle then gives NaN, and ONNX 0.
    Case(
        "roi_align_flat_box",
        lambda *x: [ops.roi_align(*x, 2, 1.0, 2), ops.roi_align(*x, 2, aligned=False)],
        x=Fixed[1, 2, 5, 5],
        boxes=Values([[0.0, 0, 0, 0], [1, 2, 4, 2], [1, 1, 3, 4]]),
        counts=counts([3]),
    ),
    Case(
        "pooling_float64",
        lambda *x: [ops.roi_align(*x, 2), ops.psroi_pool(*x, 2), ops.roi_pool(*x, 2)],
        only=3,
        **{name: x if name == "counts" else x.astype("float64") for name, x in FIXED_REGIONS.items()},
    ),
    Case("roi_align_layer", lambda *x: ops.RoIAlign(2)(*x), **FIXED_REGIONS),
    Case("roi_pool", lambda x, b, n: ops.roi_pool(x, b - 3, n, (2, 3), 0.5), **REGIONS),
    Case("roi_pool_layer", lambda *x: ops.RoIPool(3)(*x), **FIXED_REGIONS),
    # Paddle 2's function forgets to pass on the counts.
    Case("psroi_pool_operator", psroi_operator, only=2, **REGIONS),
    Case("psroi_pool", lambda x, b, n: ops.psroi_pool(x, b - 3, n, (2, 3), 0.5), only=3, **REGIONS),
    Case("psroi_pool_layer", lambda *x: ops.PSRoIPool(2)(*x), only=3, **FIXED_REGIONS),
    Case(
        "deform_first_version",
        lambda x, o, w: deform(x, o, w, padding=1),
        x=Fixed[2, 3, 5, 6].then(1, 3, 4, 4),
        offset=Fixed[2, 18, 5, 6].then(1, 18, 4, 4),
        weight=Weight[4, 3, 3, 3],
    ),
    Case(
        "deform_groups",
        lambda *x: deform(*x, stride=(2, 1), padding=(0, 1), dilation=(1, 2), deformable_groups=3, groups=2),
        x=Fixed[2, 6, 7, 8].then(1, 6, 7, 8),
        offset=Fixed[2, 36, 3, 6].then(1, 36, 3, 6),
        weight=Weight[6, 3, 2, 3],
        mask=Fixed[2, 18, 3, 6].then(1, 18, 3, 6).between(0, 1),
    ),
    Case(
        "deform_float64",
        deform,
        x=Fixed[1, 2, 4, 4].astype("float64"),
        offset=Fixed[1, 8, 3, 3].astype("float64"),
        weight=Weight[3, 2, 2, 2].astype("float64"),
    ),
    Case(
        "deform_layer",
        ops.DeformConv2D(4, 4, 3, deformable_groups=2),
        x=Fixed[1, 4, 8, 8],
        offset=Fixed[1, 36, 6, 6].between(-9, 9),
        mask=Fixed[1, 18, 6, 6].between(0, 1),
    ),
]
