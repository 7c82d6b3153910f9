from functools import partial

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, Values, legacy_op

LINE = Fixed[1, 2, 5].then(2, 2, 8)
IMAGE = Fixed[1, 2, 4, 5].then(2, 2, 6, 3)
VOLUME = Fixed[1, 2, 3, 4, 5].then(2, 2, 4, 2, 3)
# 90 * 0.7 is 63 in single precision, and just below in double.
TENS = Fixed[1, 1, 10, 20].then(1, 1, 90, 30).between(0, 1)

bilinear = partial(F.interpolate, mode="bilinear")
nearest = partial(F.interpolate, mode="nearest")


def old_interp(method, **attributes):
    return lambda x: legacy_op(f"{method}_interp", X=x, interp_method=method, **attributes)


def every_alignment(mode, *targets, **arguments):
    return lambda x: [
        F.interpolate(x, mode=mode, **target, **alignment, **arguments)
        for target in targets
        for alignment in ({}, {"align_mode": 1}, {"align_corners": True})
    ]


def size_and_scale(x, size):
    return legacy_op(
        "bilinear_interp_v2", X=x, OutSize=size, scale=[2.0, 2.0], align_corners=False, align_mode=0
    )


CASES = [
    Case("bilinear_size", partial(bilinear, size=[7, 4]), x=IMAGE),
    Case("bilinear_scale", partial(bilinear, scale_factor=2), x=IMAGE),
    Case("bilinear_align_corners", partial(bilinear, size=[7, 4], align_corners=True), x=IMAGE),
    Case("bilinear_align_mode_1", partial(bilinear, size=[7, 4], align_mode=1), x=IMAGE),
    Case("bilinear_size_tensor", bilinear, x=IMAGE, size=Values([7, 4], "int32").then([3, 8])),
    Case(
        "bilinear_size_of_other",
        lambda x, y: bilinear(x, paddle.shape(y)[2:]),
        x=IMAGE,
        y=Dynamic[1, 1, 8, 7],
    ),
    Case("nearest_scale", partial(nearest, scale_factor=2), x=IMAGE),
    Case("nearest_size", partial(nearest, size=[7, 4]), x=IMAGE),
    Case("nearest_size_list", lambda x: nearest(x, [paddle.shape(x)[2] * 2, 7]), x=IMAGE),
    Case("old_linear", old_interp("linear", scale=1.7, align_corners=False, align_mode=0), only=2, x=LINE),
    Case("old_bilinear", old_interp("bilinear", out_h=7, out_w=4, align_corners=True), only=2, x=IMAGE),
    Case("old_nearest", old_interp("nearest", scale=2.0, align_corners=False), only=2, x=IMAGE),
    Case("old_nearest_align_corners", old_interp("nearest", scale=2.0, align_corners=True), only=2, x=IMAGE),
    Case(
        "old_nearest_ties",
        old_interp("nearest", out_h=83, out_w=7, align_corners=True),
        only=2,
        x=Fixed[1, 1, 2, 4],
    ),
    Case(
        "old_bilinear_uneven_scale", old_interp("bilinear", scale=1.7, align_corners=False), only=2, x=IMAGE
    ),
    Case("size_and_scale", size_and_scale, only=2, x=IMAGE, size=Values([7, 5], "int32")),
    Case(
        "linear",
        every_alignment("linear", {"size": [7]}, {"size": [1]}, {"scale_factor": 1.5}, data_format="NCW"),
        x=LINE,
    ),
    Case(
        "linear_channels_last", every_alignment("linear", {"size": [7]}, data_format="NWC"), x=Fixed[2, 5, 3]
    ),
    Case(
        "bilinear_lone_output",
        every_alignment("bilinear", {"size": [1, 3]}, {"scale_factor": 0.375}),
        x=IMAGE,
    ),
    Case("bilinear_uneven_scale", every_alignment("bilinear", {"scale_factor": [0.7, 2.3]}), x=TENS),
    Case(
        "bilinear_size_stays", every_alignment("bilinear", {"scale_factor": 1.125}), x=IMAGE.then(1, 2, 9, 3)
    ),
    Case(
        "bilinear_channels_last",
        every_alignment("bilinear", {"size": [7, 3]}, data_format="NHWC"),
        x=Fixed[1, 4, 5, 2],
    ),
    Case("bilinear_float64", partial(bilinear, size=[7, 4]), precision="float32", x=IMAGE.astype("float64")),
    Case("bilinear_float16", partial(bilinear, scale_factor=2), only=3, x=IMAGE.astype("float16")),
    Case(
        "bilinear_uint8",
        partial(bilinear, scale_factor=2),
        refused="nearest element",
        x=IMAGE.astype("uint8"),
    ),
    Case(
        "scale_tensor",
        lambda x, scale: [bilinear(x, scale_factor=scale), nearest(x, scale_factor=scale)],
        x=TENS,
        scale=Values([0.7, 1.3]).then([0.5, 2.0]),
    ),
    Case("bicubic", every_alignment("bicubic", {"size": [7, 3]}, {"scale_factor": 2}), x=IMAGE),
    Case("bicubic_lone_output", every_alignment("bicubic", {"size": [1, 3]}), x=IMAGE),
    Case(
        "bicubic_size_tensor",
        partial(F.interpolate, mode="bicubic"),
        x=IMAGE,
        size=Values([7, 4], "int32").then([1, 8]),
    ),
    Case(
        "trilinear",
        every_alignment("trilinear", {"size": [5, 1, 4]}, {"scale_factor": 2}, data_format="NCDHW"),
        x=VOLUME,
    ),
    Case("nearest_volume", partial(nearest, scale_factor=[2, 1.5, 0.5], data_format="NCDHW"), x=VOLUME),
    # In single precision, some outputs fall just short of the input that they lie on.
    Case("nearest_rounding", partial(nearest, size=[82, 46]), x=Fixed[1, 1, 2, 14]),
    Case(
        "nearest_rounding_free",
        lambda x: [nearest(x, [82, 46]), nearest(x, None, [41, 3])],
        x=Dynamic[1, 1, 2, 14],
    ),
    Case("nearest_uneven_scale", partial(nearest, scale_factor=[0.7, 2.3]), x=TENS),
    Case("nearest_float64", partial(nearest, scale_factor=2), x=IMAGE.astype("float64")),
    Case("nearest_uint8", partial(nearest, scale_factor=2), x=IMAGE.astype("uint8")),
    Case("area", partial(F.interpolate, size=[3, 2], mode="area"), x=IMAGE),
    Case(
        "antialias",
        lambda x: [
            F.interpolate(x, mode=mode, antialias=True, **target)
            for mode in ("bilinear", "bicubic")
            for target in ({"size": [3, 25]}, {"scale_factor": 0.3}, {"size": [4, 1], "align_corners": True})
        ],
        only=3,
        x=TENS,
    ),
    Case("upsample", lambda x: F.upsample(x, [7, 9], mode="bilinear"), x=IMAGE),
    Case("upsample_layer", nn.Upsample(scale_factor=3), x=IMAGE),
    Case("upsampling_nearest", nn.UpsamplingNearest2D([8, 15]), x=Fixed[1, 2, 4, 5].free(0)),
    Case("upsampling_bilinear", nn.UpsamplingBilinear2D(scale_factor=2), x=IMAGE),
    Case(
        "bicubic_channels_last",
        every_alignment("bicubic", {"size": [7, 3]}, {"scale_factor": 2}, data_format="NHWC"),
        x=Fixed[1, 4, 5, 2],
    ),
    Case(
        "bicubic_between_transposes",
        lambda x: F.interpolate(F.relu(x.transpose([0, 3, 1, 2])), [3, 3], mode="bicubic").transpose(
            [0, 2, 3, 1]
        ),
        x=Fixed[1, 4, 5, 2],
    ),
]
