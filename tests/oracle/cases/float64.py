"""float64 where float32 would lose the result: large angles, small differences, and the ends of the range."""

import paddle
import paddle.nn.functional as F

from cases._numbers import INF, NAN, each
from harness import Case, Fixed, Values, Weight

ANGLES = Values(
    [1.7e8, 170000000.1, -3e15, 1e300, 1.5707963267948966, 1.57, 0.0, 1e-300, INF, NAN], "float64"
)
NEAR_ONE = Values([1 - 1e-12, -1 + 1e-12, 1.0, -1.0, 1 + 1e-12, 0.3, 0.0, 5.0, -5.0, NAN], "float64")
WIDE = Values([1e300, -1e40, 700.0, -700.0, 25.0, -9.0, 5.9, 1.1, -0.4, 0.0, INF, NAN], "float64")
FINITE = Values([1e300, -1e40, 25.0, -9.0, 1.1, -0.4, 0.0], "float64")
TINY = Values([1e-300, -1e-50, 1e-9], "float64")
IMAGE = Fixed[2, 4, 6, 7].then(1, 4, 8, 5).astype("float64")
FILTER = Weight[4, 2, 3, 2].astype("float64")
ODD = [paddle.tan, paddle.asin, paddle.atan, paddle.sinh, paddle.asinh, paddle.atanh, paddle.erf]
ACTIVATIONS = [F.elu, F.selu, F.celu, F.gelu, F.softplus, F.softsign, F.log_sigmoid, F.mish, F.leaky_relu]


def huge(function):
    """Runs a function that scales with its first operand beyond float32's range."""
    return lambda x, *rest: [y / 2.0**100 / 2.0**100 for y in function(x * 2.0**100 * 2.0**100, *rest)]


def convolutions(x, w):
    return [
        F.conv2d(x, w, w[:, 0, 0, 0], (2, 1), [1, 0, 2, 1], (1, 2), 2),
        F.conv2d(x, w, stride=2, padding="SAME", groups=2),
        F.conv1d(x[:, :, 0], w[:, :, 0], groups=2),
    ]


def transposed_convolutions(x, w):
    return [
        F.conv2d_transpose(x, w),
        F.conv2d_transpose(x, w, stride=(3, 2), padding=(3, 0), output_padding=1, groups=2, dilation=(1, 2)),
    ]


def pools(x):
    return [
        F.avg_pool2d(x, 3, 2, 1),
        F.avg_pool2d(x, 3, 2, 1, ceil_mode=True, exclusive=False),
        F.avg_pool2d(x, 2, 2, "SAME"),
        F.adaptive_avg_pool2d(x, 1),
    ]


CASES = [
    Case("angles", each(paddle.sin, paddle.cos, paddle.tan), x=ANGLES),
    Case("inverses", each(paddle.asin, paddle.acos, paddle.atanh, paddle.acosh), x=NEAR_ONE),
    Case("wide", each(paddle.atan, paddle.sinh, paddle.cosh, paddle.asinh, paddle.acosh, paddle.erf), x=WIDE),
    Case("tiny", lambda x: [function(x) / x for function in ODD], x=TINY),
    Case("ordinary", each(*ODD, paddle.cos, paddle.acos, paddle.cosh), x=Fixed[200].astype("float64")),
    Case("activations", each(*ACTIVATIONS, F.hardswish, F.hardsigmoid), x=FINITE),
    Case("prelu", F.prelu, x=FINITE, slope=Weight[1].astype("float64")),
    Case(
        "differences_of_times",
        F.conv1d,
        x=Values([[[1.7e9, 1700000001.5, 1700000004.0]]], "float64"),
        w=Values([[[-1.0, 1.0]]], "float64").as_weight(),
    ),
    Case(
        "layer_norm_of_times",
        lambda x: F.layer_norm(x + 2.0**31, 4),
        x=Values([[1.0, 2.0, 3.0, 6.0]], "float64"),
    ),
    Case("convolutions", huge(convolutions), x=IMAGE, w=FILTER),
    Case("transposed_convolutions", huge(transposed_convolutions), x=IMAGE, w=FILTER),
    Case("pools", huge(pools), x=IMAGE),
    Case("patches", huge(lambda x: [F.unfold(x, 2)]), x=IMAGE),
    Case("nearest", huge(lambda x: [F.interpolate(x, scale_factor=2)]), x=IMAGE),
    Case(
        "bilinear", huge(lambda x: [F.interpolate(x, [7, 4], mode="bilinear")]), precision="float32", x=IMAGE
    ),
]
