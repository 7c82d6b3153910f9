from functools import partial

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, drop_attributes, legacy_op, pir_op

LINE = Fixed[1, 2, 7].then(2, 2, 10)
IMAGE = Fixed[1, 2, 7, 10].then(2, 2, 8, 5)
VOLUME = Fixed[1, 2, 5, 6, 7].then(2, 2, 4, 7, 3)
EXPLICIT = "EXPLICIT"


def max_and_averages(*args, **kwargs):
    return lambda x: [
        F.max_pool2d(x, *args, **kwargs),
        F.avg_pool2d(x, *args, **kwargs),
        F.avg_pool2d(x, *args, **kwargs, exclusive=False),
    ]


def old_pool(kind, **attributes):
    return lambda x: legacy_op("pool2d", X=x, pooling_type=kind, **attributes)


CASES = [
    Case("max_pool2d", nn.MaxPool2D(3, 2, 1), x=IMAGE),
    Case("max_pool2d_ceil", nn.MaxPool2D(2, 2, ceil_mode=True), x=IMAGE),
    Case("max_pool2d_same", nn.MaxPool2D(2, 1, "SAME"), x=IMAGE),
    Case("avg_pool2d", nn.AvgPool2D([3, 2], [2, 1], 1), x=IMAGE),
    Case("avg_pool2d_counts_padding", nn.AvgPool2D(3, 2, 1, exclusive=False), x=IMAGE),
    Case("avg_pool2d_ceil", nn.AvgPool2D(2, 2, ceil_mode=True), x=IMAGE),
    Case(
        "avg_pool2d_absent_attributes",
        nn.AvgPool2D(3, 2, 1),
        only=2,
        edit=drop_attributes("pool2d", "exclusive", "adaptive", "padding_algorithm"),
        x=IMAGE,
    ),
    Case("adaptive_avg_pool2d_global", nn.AdaptiveAvgPool2D(1), x=IMAGE),
    Case("adaptive_avg_pool2d_even", nn.AdaptiveAvgPool2D([2, 3]), x=Fixed[1, 2, 8, 9]),
    Case("adaptive_avg_pool2d_uneven", nn.AdaptiveAvgPool2D(4), x=Fixed[1, 2, 7, 10]),
    Case("adaptive_avg_pool2d_free_sizes", nn.AdaptiveAvgPool2D(3), x=Dynamic[1, 2, 7, 10].then(2, 1, 2, 6)),
    Case("adaptive_avg_pool2d_larger", partial(F.adaptive_avg_pool2d, output_size=[9, 1]), x=IMAGE),
    Case("adaptive_avg_pool2d_channels_last", nn.AdaptiveAvgPool2D([3, None], "NHWC"), x=Fixed[1, 7, 5, 2]),
    Case("adaptive_avg_pool2d_float64", nn.AdaptiveAvgPool2D(1), x=IMAGE.astype("float64")),
    Case(
        "adaptive_avg_pool2d_size_of_other",
        lambda x, y: F.adaptive_avg_pool2d(x, [paddle.shape(y)[0], paddle.shape(y)[1]]),
        x=IMAGE,
        y=Fixed[3, 4].then(5, 2),
    ),
    Case("adaptive_avg_pool1d", lambda x: [F.adaptive_avg_pool1d(x, 3), nn.AdaptiveAvgPool1D(1)(x)], x=LINE),
    Case(
        "adaptive_avg_pool3d",
        lambda x: [F.adaptive_avg_pool3d(x, [2, 3, 4]), nn.AdaptiveAvgPool3D(1)(x)],
        x=VOLUME,
    ),
    Case("adaptive_avg_pool3d_even", nn.AdaptiveAvgPool3D(2, "NDHWC"), x=Fixed[1, 4, 6, 2, 3]),
    Case("adaptive_flag_on_max", old_pool("max", ksize=[3, 4], adaptive=True), only=2, x=IMAGE),
    Case(
        "adaptive_flag_on_max_pir",
        lambda x: pir_op(
            "pool2d", x, [3, 4], [1, 1], [0, 0], False, True, "NCHW", "max", False, True, EXPLICIT
        ),
        only=3,
        x=IMAGE,
    ),
    Case(
        "global_max_pool",
        old_pool("max", ksize=[2, 2], paddings=[1, 1], global_pooling=True),
        only=2,
        x=IMAGE,
    ),
    Case("pool2d_uneven_padding", max_and_averages(3, 2, [0, 2, 2, 1]), x=IMAGE),
    Case("pool2d_wide_padding", max_and_averages(2, 1, 2), x=IMAGE),
    Case("pool2d_same", max_and_averages([3, 4], [2, 3], "SAME"), x=IMAGE),
    Case("pool2d_same_skipping", max_and_averages(2, 3, "SAME"), x=IMAGE),
    Case("pool2d_ceil_padded", max_and_averages(3, 2, 1, ceil_mode=True), x=IMAGE),
    Case("pool2d_ceil_past_the_end", max_and_averages([1, 2], 4, [0, 1], ceil_mode=True), x=IMAGE),
    Case("pool2d_kernel_above_input", max_and_averages([3, 2]), x=Fixed[1, 2, 2, 6]),
    Case("pool2d_kernel_above_free_input", max_and_averages([3, 2]), x=Fixed[1, 2, 2, 6].then(1, 2, 7, 5)),
    Case(
        "pool2d_padded_kernel_above_free_input",
        max_and_averages(5, 3, 1),
        x=Fixed[1, 2, 2, 1].then(1, 2, 7, 2).then(1, 2, 9, 6),
    ),
    Case(
        "lp_pool2d_kernel_above_free_input",
        lambda x: F.lp_pool2d(x, 2, 3),
        only=3,
        x=Fixed[1, 2, 2, 1].then(1, 2, 7, 6),
    ),
    Case("pool2d_channels_last", max_and_averages(3, 2, 1, data_format="NHWC"), x=Fixed[1, 7, 6, 2]),
    Case("max_pool2d_float64", nn.MaxPool2D(3, 2, 1), x=IMAGE.astype("float64")),
    Case("avg_pool2d_divisor", nn.AvgPool2D(2, divisor_override=3), x=IMAGE),
    Case("max_pool1d", lambda x: [F.max_pool1d(x, 3, 2, 1), nn.MaxPool1D(2, ceil_mode=True)(x)], x=LINE),
    Case(
        "avg_pool1d", lambda x: [F.avg_pool1d(x, 3, 2, 1), nn.AvgPool1D(3, 2, 1, exclusive=False)(x)], x=LINE
    ),
    Case("max_pool3d", lambda x: [F.max_pool3d(x, 3, 2, 1), nn.MaxPool3D(2, ceil_mode=True)(x)], x=VOLUME),
    Case(
        "avg_pool3d",
        lambda x: [F.avg_pool3d(x, 3, 2, 1), nn.AvgPool3D(3, 2, 1, ceil_mode=True, exclusive=False)(x)],
        x=VOLUME,
    ),
    Case(
        "lp_pool1d", lambda x: [F.lp_pool1d(x, 2, 3, 2, 1), nn.LPPool1D(float("inf"), 2)(x)], only=3, x=LINE
    ),
    Case(
        "lp_pool2d",
        lambda x: [F.lp_pool2d(x, 1.5, 3, 2, 1, ceil_mode=True), nn.LPPool2D(3, 2, data_format="NHWC")(x)],
        only=3,
        x=IMAGE.between(0, 2),
    ),
    Case("lp_pool2d_keeps_signs", lambda x: F.lp_pool2d(x, 1, 2), only=3, x=IMAGE),
    Case(
        "lp_pool_aliases", lambda x, y: [nn.LPPool1d(2, 2)(x), nn.LPPool2d(2, 2)(y)], only=3, x=LINE, y=IMAGE
    ),
]
