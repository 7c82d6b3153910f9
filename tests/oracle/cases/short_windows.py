"""Inputs that are shorter than a window by less than a stride, of which Paddle still takes one."""

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Fixed, Weight

# Short on each axis in turn, then with and without a remainder.
IMAGES = Fixed[1, 16, 1, 6].then(2, 16, 5, 1).then(1, 16, 1, 1).then(1, 16, 3, 4).then(1, 16, 7, 2)
LARGER = Fixed[1, 4, 2, 6].then(2, 4, 5, 2).then(1, 4, 2, 2).then(1, 4, 4, 3).then(1, 4, 7, 8)
LOW = Fixed[1, 4, 2, 6]


def classifier():
    """As in PP-OCR, the pool's lengths follow from the image's through other layers."""
    return nn.Sequential(
        nn.Conv2D(3, 16, 3, (2, 1), 1),
        nn.Hardswish(),
        nn.Conv2D(16, 16, 5, 2, 2),
        nn.MaxPool2D(2),
        nn.Conv2D(16, 16, 3, 1, 1),
        nn.AvgPool2D(2),
    )


def length_beside_quotient(x, w):
    return paddle.shape(F.conv2d(x, w, stride=4))[2], paddle.shape(x)[2] // 4


CASES = [
    Case("max_pool", nn.MaxPool2D(2), x=IMAGES),
    Case("max_pool_overlapping", nn.MaxPool2D(3, 2), x=LARGER),
    Case("max_pool_padded", nn.MaxPool2D(5, 3, 1), x=IMAGES),
    Case("max_pool_ceil_mode", nn.MaxPool2D(3, 2, ceil_mode=True), x=IMAGES),
    Case("max_pool_no_rows", nn.MaxPool2D(3, 2), only=3, x=Fixed[1, 2, 1, 6].then(1, 2, 4, 6)),
    Case("max_pool_positions", lambda x: F.max_pool2d(x, 2, return_mask=True), x=IMAGES),
    Case(
        "max_pool_positions_widely_padded",
        lambda x: F.max_pool2d(x, 3, 2, [3, 0], return_mask=True),
        x=LARGER,
    ),
    Case("max_pool_channels_last", nn.MaxPool2D(2, data_format="NHWC"), x=Fixed[1, 1, 5, 3].then(1, 3, 1, 3)),
    Case("max_pool1d", nn.MaxPool1D(4), x=Fixed[1, 2, 1].then(1, 2, 3).then(1, 2, 7).then(1, 2, 8)),
    Case("max_pool3d", nn.MaxPool3D(2), x=Fixed[1, 2, 1, 3, 4].then(1, 2, 5, 1, 1)),
    Case("avg_pool", nn.AvgPool2D([3, 2]), x=IMAGES),
    Case("avg_pool_padded", nn.AvgPool2D(4, 2, 1), x=IMAGES),
    Case("avg_pool_counts_padding", nn.AvgPool2D(4, 2, 1, exclusive=False), x=IMAGES),
    Case("lp_pool", lambda x: F.lp_pool2d(x, 2, 2), only=3, x=IMAGES),
    Case("conv", nn.Conv2D(4, 2, 3, 2), x=LARGER),
    Case(
        "conv_activated",
        nn.Sequential(nn.Conv2D(4, 16, 3, 2), nn.LeakyReLU(0.2), nn.Conv2D(16, 2, 2, 2), nn.Sigmoid()),
        x=LARGER,
    ),
    Case("conv_fixed", nn.Conv2D(4, 2, 3, 2), becomes="Conv", x=LOW),
    Case("conv_patches", nn.Conv2D(16, 16, 4, 4), x=IMAGES),
    Case("conv_dilated", nn.Conv2D(4, 2, 2, 3, dilation=3), x=LARGER),
    Case("conv_padded_at_the_end", nn.Conv2D(16, 2, 3, 2, [0, 1, 0, 1]), x=IMAGES),
    Case("conv_depthwise", nn.Conv2D(4, 4, 3, 2, groups=4), x=LARGER),
    Case("conv1d", nn.Conv1D(2, 3, 5, 3), x=Fixed[1, 2, 3].then(1, 2, 7).then(1, 2, 8)),
    Case("conv3d", nn.Conv3D(2, 3, 2, 2), x=Fixed[1, 2, 1, 3, 4].then(1, 2, 5, 1, 1)),
    # The bias must not be folded into the filter, as the window's overhang gets none.
    Case("conv_after_bias", lambda x, w: F.conv2d(x + 1.5, w, stride=2), x=LARGER, w=Weight[2, 4, 3, 3]),
    Case(
        "conv_computed_filter",
        lambda x, w: F.conv2d(x, w, stride=2),
        x=LARGER,
        w=Fixed[2, 4, 3, 3].then(2, 4, 2, 3).then(2, 4, 3, 2),
    ),
    Case("conv_that_cannot_overhang", nn.Conv2D(4, 2, 3, 2, 1), becomes="Conv", x=LARGER),
    Case("length_beside_quotient", length_beside_quotient, x=LARGER, w=Weight[2, 4, 4, 4]),
    Case("unfold", lambda x: F.unfold(x, 3, 2), x=LARGER),
    Case("unfold_padded", lambda x: F.unfold(x, 2, 3, 1, 4), x=IMAGES),
    Case(
        "classifier",
        classifier(),
        x=Fixed[1, 3, 2, 12].then(1, 3, 4, 1).then(1, 3, 13, 11).then(1, 3, 21, 29).then(1, 3, 28, 14),
    ),
]
