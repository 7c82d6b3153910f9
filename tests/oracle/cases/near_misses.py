"""Programs that ONNX Runtime's optimiser takes for a pattern that they are not."""

import paddle
import paddle.nn.functional as F
from paddle.static.nn import while_loop

from harness import Case, Dynamic, Fixed, Values, Weight

SQUARE = Fixed[3, 3]
DOUBLES = SQUARE.astype("float64")


def through(*types):
    def program(x):
        for dtype in types:
            x = x.astype(dtype)
        return paddle.concat([x, x])

    return program


def one_with_axes(value, dtype="float32"):
    return paddle.full([1, 1, 1], value, dtype)


def gathered_ranges(x):
    n = paddle.shape(x)[0]
    return [paddle.gather(x, paddle.arange(start, n - 4, dtype="int64")) for start in (-2, 0)]


def normalized(x, scale, bias, exponent=2, epsilon=0.5):
    centred = x - x.mean(-1, keepdim=True)
    return centred / paddle.sqrt((centred**exponent).mean(-1, keepdim=True) + epsilon) * scale + bias


def by_root_mean(x, scale, exponent=2, keepdim=True, epsilon=0.5):
    return x / paddle.sqrt((x**exponent).mean(-1, keepdim=keepdim) + epsilon) * scale


def batch_norm_after(rearrange):
    def program(x, w, mean, variance):
        return F.batch_norm(rearrange(x @ w), mean, variance, variance, mean)

    return program


def resized_in_loop(x, trips):
    def body(i, y):
        return i + 1, F.interpolate(y, [2, 3], mode="bilinear") + 1

    return while_loop(lambda i, _: i < trips, body, [paddle.zeros([1], "int64"), x * 2])[1]


STATISTICS = {"w": Weight[3, 3], "mean": Weight[3], "variance": Weight[3].between(1, 2)}

CASES = [
    Case("truncated_then_tested", through("int32", "bool"), x=Values([0.5, -0.5, 1.5, 0.0])),
    Case("wrapped_then_tested", through("int32", "bool"), x=Values([2**32, 2**32 + 1, 0])),
    Case("truncated_then_wrapped", through("int64", "int32"), x=Values([2.0**40, -(2.0**33), 2.0**31, 7.5])),
    Case("relu_then_clip_float64", lambda x: F.relu(x).clip(-0.5, 2.0), min_opset=12, x=DOUBLES),
    Case("transposed_times_vector", lambda x, v: [paddle.mv(x.t(), v)], x=SQUARE, v=Fixed[3]),
    Case(
        "transposed_batch_times_vector", lambda x, v: x.transpose([0, 2, 1]) @ v, x=Fixed[2, 3, 3], v=Fixed[3]
    ),
    Case("transposed_float64", lambda x, y: x.t() @ y, x=DOUBLES, y=DOUBLES),
    Case(
        "scaled_product_float64",
        lambda x, y, c: [x @ y / c, (x * c) @ x],
        x=DOUBLES,
        y=DOUBLES,
        c=Values([1.1], "float64").as_weight(),
    ),
    Case(
        "activated_layer_float64",
        lambda x, w, b: F.relu(x @ w + b),
        x=DOUBLES,
        w=DOUBLES.as_weight(),
        b=Weight[3].astype("float64"),
    ),
    Case("reciprocal_adds_axes", lambda x, y: one_with_axes(1) / x * y, x=Fixed[3].between(1, 2), y=Fixed[3]),
    Case(
        "factor_adds_axes",
        lambda x, y: [x @ y * one_with_axes(2), x * one_with_axes(3) @ y],
        x=SQUARE,
        y=SQUARE,
    ),
    Case("gate_adds_an_axis", lambda x: x * F.sigmoid(x * paddle.full([1], 2.0)), x=Fixed[()]),
    Case(
        "nearly_one",
        lambda x, c: [(x.abs() * c).abs(), (-x / c).abs()],
        x=DOUBLES,
        c=Values([1 + 1e-8], "float64").as_weight(),
    ),
    Case(
        "nearly_zero",
        lambda x, c: [(x.abs() + c).log(), (-x - c).abs().log()],
        x=Values([0.0, 1.0], "float64"),
        c=Values([1e-300], "float64").as_weight(),
    ),
    Case("empty_constant", lambda x: (x.abs() + paddle.zeros([0])).abs(), only=3, x=Fixed[1]),
    Case("expanded_to_nothing", lambda x: x.abs().expand([0, 3]).exp(), only=3, x=Fixed[1, 3]),
    Case("gathered_ranges", gathered_ranges, only=3, x=Dynamic[5, 2].then(3, 2)),
    Case(
        "gathered_backwards",
        lambda x: paddle.gather(x, paddle.arange(paddle.shape(x)[0] - 1, -1, -1)),
        x=Dynamic[4, 2],
    ),
    Case(
        "fourth_moment", lambda x, s, b: normalized(x, s, b, exponent=4), x=SQUARE, s=Weight[3], b=Weight[3]
    ),
    Case("one_scale_for_all", normalized, x=SQUARE, s=Weight[1], b=Weight[1]),
    Case(
        "layer_norm_float64",
        lambda x, s: normalized(x, s, s, epsilon=0.25) / 3,
        x=DOUBLES,
        s=Weight[3].astype("float64"),
    ),
    Case(
        "root_mean_of_cubes", lambda x, s: by_root_mean(x, s, exponent=3), x=SQUARE.between(1, 3), s=Weight[3]
    ),
    Case("root_mean_of_columns", lambda x, s: by_root_mean(x, s, keepdim=False), x=SQUARE, s=Weight[3]),
    Case(
        "computed_epsilon",
        lambda x, s, e: by_root_mean(x, s, epsilon=e),
        x=SQUARE,
        s=Weight[3],
        e=Values(0.7),
    ),
    Case(
        "layer_norm_of_sum_over_two_axes",
        lambda x, y, s, b: F.layer_norm(x + y, [3, 3], s, b),
        x=Fixed[2, 3, 3],
        y=Fixed[2, 3, 3],
        s=Weight[9],
        b=Weight[9],
    ),
    Case("batch_norm_of_batched_product", batch_norm_after(lambda y: y), x=Fixed[2, 3, 3], **STATISTICS),
    Case("batch_norm_of_transposed_product", batch_norm_after(lambda y: y.t()), x=SQUARE, **STATISTICS),
    Case("resized_in_loop", resized_in_loop, x=Fixed[1, 2, 4, 4].then(2, 2, 3, 5), trips=Values([2])),
    Case(
        "bytes_wrap",
        lambda x: [y.astype("int32") for y in (x - 1, x * -2, x + 300)],
        x=Values([0, 1, 200], "uint8"),
    ),
    Case(
        "spectra_of_no_signals",
        lambda x: paddle.as_real(paddle.fft.fft(x)),
        only=3,
        x=Dynamic[2, 3].then(0, 3),
    ),
    Case("spectrum_of_nothing", lambda x: paddle.as_real(paddle.fft.fft(x)), only=3, x=Dynamic[3].then(0)),
]
