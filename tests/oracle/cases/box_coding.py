"""Priors, anchors, and the operators that turn predictions into boxes."""

from paddle.vision import ops

from cases._boxes import boxes
from harness import IS_PIR, Case, Fixed, Values, legacy_op, pir_op

MAPS = {"x": Fixed[1, 2, 3, 4], "image": Fixed[1, 3, 33, 50]}
FREE_MAPS = {"x": Fixed[1, 2, 3, 4].then(2, 2, 5, 2), "image": Fixed[1, 3, 33, 50].then(2, 3, 64, 21)}
VARIANCES = [0.1, 0.15, 0.2, 0.25]
PRIORS = boxes((5,), (2,), extent=4)
SIZES = Values([[24, 40], [31, 17]], "int32").then([[20, 20]])
ANCHORS = [10, 13, 16, 30, 33, 23]


def density(x, image, **options):
    return legacy_op(
        "density_prior_box",
        "Boxes",
        "Variances",
        Input=x,
        Image=image,
        variances=VARIANCES,
        fixed_sizes=[4.0, 14.0],
        fixed_ratios=[1.0, 2.0],
        densities=[3, 2],
        **options,
    )


def anchors(x):
    arguments = {
        "anchor_sizes": [32.0, 50.0],
        "aspect_ratios": [0.5, 1.0, 2.0, 0.3],
        "variances": VARIANCES,
        "stride": [16.0, 10.0],
        "offset": 0.4,
    }
    if IS_PIR:
        return pir_op("anchor_generator", x, *arguments.values())
    return legacy_op("anchor_generator", "Anchors", "Variances", Input=x, **arguments)


def clip(boxes, info):
    return pir_op("box_clip", boxes, info) if IS_PIR else legacy_op("box_clip", Input=boxes, ImInfo=info)


def code(priors, variances, targets, code_type, axis=0):
    return [
        ops.box_coder(priors, variances, targets, code_type, axis=axis),
        ops.box_coder(priors, VARIANCES, targets, code_type, box_normalized=False, axis=axis),
    ]


CASES = [
    Case("prior_box", lambda x, i: ops.prior_box(x, i, [4.0]), **MAPS),
    Case(
        "prior_box_ratios",
        lambda x, i: ops.prior_box(x, i, [4.0, 9.0], [8.0, 20.0], [2.0, 1.0, 0.5, 3.0], flip=True, clip=True),
        **FREE_MAPS,
    ),
    Case(
        "prior_box_squares_first",
        lambda x, i: ops.prior_box(
            x, i, [4.0], [8.0], [2.0], steps=[8.0, 6.0], offset=0.3, min_max_aspect_ratios_order=True
        ),
        **MAPS,
    ),
    Case("density_prior_box", lambda x, i: density(x, i, clip=False), only=2, **FREE_MAPS),
    Case(
        "density_prior_box_flat",
        lambda x, i: density(x, i, flatten_to_2d=True, step_w=16.0, step_h=9.0, offset=0.2),
        only=2,
        **MAPS,
    ),
    Case("anchor_generator", anchors, x=FREE_MAPS["x"]),
    Case("anchor_generator_fixed", anchors, x=MAPS["x"]),
    Case(
        "box_coder_encode",
        lambda p, v, t: code(p, v, t, "encode_center_size"),
        priors=PRIORS,
        variances=Fixed[5, 4].then(2, 4).between(0.1, 1),
        targets=boxes((3,), (4,), extent=4, seed=2),
    ),
    Case(
        "box_coder_decode",
        lambda p, v, t: code(p, v, t, "decode_center_size"),
        priors=PRIORS,
        variances=Fixed[5, 4].then(2, 4).between(0.1, 0.5),
        targets=Fixed[3, 5, 4].then(1, 2, 4),
    ),
    Case(
        "box_coder_decode_by_row",
        lambda p, v, t: code(p, v, t, "decode_center_size", axis=1),
        priors=PRIORS,
        variances=Fixed[5, 4].then(2, 4).between(0.1, 0.5),
        targets=Fixed[5, 3, 4].then(2, 3, 4),
    ),
    Case(
        "box_coder_without_variances",
        lambda p, t: legacy_op("box_coder", PriorBox=p, TargetBox=t, code_type="decode_center_size"),
        only=2,
        priors=boxes((5,), extent=1),
        targets=Fixed[2, 5, 4],
    ),
    Case("box_clip", clip, boxes=Fixed[6, 2, 4].between(-9, 30).lod(), info=Values([[25.0, 41.0, 2.0]])),
    Case(
        "iou_similarity",
        lambda x, y: [legacy_op("iou_similarity", X=x, Y=y, box_normalized=flag) for flag in (True, False)],
        only=2,
        x=PRIORS,
        y=boxes((7,), extent=5, seed=2),
    ),
    Case(
        "yolo_box",
        lambda x, size: ops.yolo_box(x, size, ANCHORS, 2, 0.3, 32),
        x=Fixed[2, 21, 3, 4].then(1, 21, 5, 2),
        size=SIZES,
    ),
    Case(
        "yolo_box_one_class_unclipped",
        lambda x, size: ops.yolo_box(x, size, ANCHORS, 1, 0.3, 16, clip_bbox=False, scale_x_y=1.2),
        x=Fixed[2, 18, 4, 3].then(1, 18, 4, 3).between(-1.5, 1.5),
        size=SIZES,
    ),
    Case(
        "float64",
        lambda x, size, i: [
            ops.yolo_box(x, size, ANCHORS, 1, 0.3, 32),
            ops.prior_box(x, i, [4.0], [9.0], [2.0]),
        ],
        paddle_rounds=True,  # Paddle computes some terms from its float attributes.
        x=Fixed[2, 18, 2, 2].astype("float64"),
        size=Values([[24, 40], [31, 17]], "int32"),
        image=MAPS["image"].astype("float64"),
    ),
    Case(
        "yolo_box_iou_aware",
        lambda x, size: ops.yolo_box(x, size, ANCHORS, 2, 0.4, 32, iou_aware=True, iou_aware_factor=0.3),
        x=Fixed[2, 24, 3, 3].then(1, 24, 2, 2),
        size=SIZES,
    ),
]
