"""--fp16. ONNX Runtime rounds only weights and casts here; tests/client/verify has true rounding."""

from functools import partial

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, Values, Weight

IMAGE = Fixed[1, 2, 5, 6].then(2, 2, 4, 7).between(0, 1)
ROWS = Fixed[3, 3].between(0, 1)
# Sums of positive terms do not cancel, so float16's relative tolerance applies.
MATRIX = Weight[3, 3].between(0.1, 0.5)

half = partial(Case, options="fp16: true", precision="float16")


def convolve(x, w):
    return F.max_pool2d(F.hardswish(F.conv2d(x, w, padding=1)), 2)


def attend(x, mask, w):
    return F.softmax(x @ w + (1 - mask.astype("float32")) * -1e9) @ w


def iterate(x, count, w):
    step = paddle.zeros([1], "int64")
    while step < count:
        x = paddle.tanh(x @ w) + x * 0.5
        step += 1
    return x


def choose(x, w):
    if x.mean() > 0:  # noqa: SIM108
        y = x @ w
    else:
        y = paddle.exp(x)
    return y


def resize_to_shape(x, w):
    size = (paddle.shape(x)[2:].astype("float32") * 1.5).astype("int32")
    return F.interpolate(F.conv2d(x, w), size=size, mode="bilinear")


def fill_and_pick(x, w):
    y = F.pad(x @ w, [0, 0, 1, 1], value=0.25)
    y = paddle.where(x[:, :1] > 2, paddle.full(paddle.shape(y), 3.0), y)
    return paddle.clip(y, min=0.3), paddle.cumsum(y, 1), paddle.isinf(y)


def accumulate_rows(x, w):
    y = x @ w
    return paddle.scatter(y, paddle.to_tensor([0, 0, 2]), y * 2, overwrite=False)


def as_half(outputs):
    return {name: value.astype("float16") for name, value in outputs.items()}


CASES = [
    half("convolution", convolve, x=IMAGE, w=Weight[3, 2, 3, 3].between(0, 0.5)),
    half("embedding", F.embedding, ids=Values([2, 0, 1]), w=MATRIX),
    half("lstm", nn.LSTM(3, 2), x=Fixed[2, 2, 3].between(-0.5, 0.5)),
    half(
        "time_major_linear",
        lambda x, w: x.transpose([1, 0, 2]) @ w,
        x=Dynamic[4, 2, 3].between(0, 1),
        w=MATRIX,
    ),
    half("layer_norm", nn.LayerNorm(3), x=Values([[-900.0, 200.0, 800.0], [0.0, 0.0, 0.0]])),
    half("masked_attention", attend, x=ROWS, mask=Values([[1, 1, 0], [1, 0, 0], [0, 0, 0]]), w=MATRIX),
    half("loop", iterate, jit=True, x=ROWS, count=Values([3]).then([0]), w=MATRIX),
    half("branch", choose, jit=True, x=Values([[1.0, 2.0, 3.0]]).then([[-9.0, -9.0, 12.0]]), w=MATRIX),
    half("resize_to_shape", resize_to_shape, x=IMAGE, w=Weight[3, 2, 1, 1].between(0, 1)),
    half("resize_by_scale", partial(F.interpolate, scale_factor=2), x=IMAGE),
    half("fill_and_pick", fill_and_pick, x=Dynamic[3, 3].between(0, 1), w=MATRIX),
    half("accumulate_rows", accumulate_rows, x=ROWS, w=MATRIX),
    half("large_sum", paddle.sum, x=Dynamic[400, 400].between(0, 1)),
    half("normalize_zeros", F.normalize, x=Values([[0.0, 0.0], [3000.0, 4000.0]])),
    half("large_scale", lambda x: x * 1e6, x=ROWS),
    half(
        "already_half",
        lambda x, w: (x.astype("float32") @ w).astype("float16"),
        x=ROWS.astype("float16"),
        w=MATRIX,
    ),
    half(
        "half_interface", F.embedding, options="fp16_io: true", expect=as_half, ids=Values([2, 0]), w=MATRIX
    ),
    # With float32's tolerance.
    Case("kept", lambda x, w: x @ w, options='fp16: true keep_fp32: ["MatMul", "Gemm"]', x=ROWS, w=MATRIX),
]
