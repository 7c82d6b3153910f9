import paddle.nn.functional as F
from paddle import nn

from harness import Case, Fixed, Weight, legacy_op

IMAGE = Fixed[2, 3, 4, 5].then(1, 3, 2, 2)

CASES = [
    Case("batch_norm", nn.BatchNorm2D(3), x=IMAGE),
    Case("batch_norm_epsilon", nn.BatchNorm2D(3, epsilon=1e-3), x=IMAGE),
    Case("batch_norm_of_matrix", nn.BatchNorm1D(3), x=Fixed[4, 3].then(1, 3)),
    Case("batch_norm_channels_last", nn.BatchNorm2D(5, data_format="NHWC"), x=Fixed[2, 3, 4, 5]),
    Case("batch_norm_after_conv", lambda x: nn.BatchNorm2D(4)(nn.Conv2D(3, 4, 2)(x)), x=IMAGE),
    Case("layer_norm", nn.LayerNorm(6), x=Fixed[2, 3, 6].then(1, 5, 6)),
    Case("layer_norm_two_axes", nn.LayerNorm([3, 4], epsilon=1e-3), x=Fixed[2, 3, 4].then(1, 3, 4)),
    Case("layer_norm_without_weights", lambda x: F.layer_norm(x, [6]), x=Fixed[2, 6]),
    Case(
        "affine_channel",
        lambda x, scale, bias: legacy_op("affine_channel", X=x, Scale=scale, Bias=bias, data_layout="NCHW"),
        only=2,
        x=IMAGE,
        scale=Weight[3],
        bias=Weight[3],
    ),
]
