"""Programs that OpenCV gets wrong as they stand. `--runtime opencv` judges them there."""

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, Values, Weight

IMAGES = Fixed[2, 4, 5, 6]
NONE_OR_SOME = Fixed[2, 3, 4].then(0, 3, 4).then(3, 3, 4)


def near_formulas(x, y):
    """Each has the operators of softplus, GELU or Mish, but not the constants."""
    gate = F.sigmoid(x)
    return (
        paddle.log(paddle.exp(x) + 2.0),
        x * (paddle.erf(x / y) + 1.0) * 0.5,
        x * (paddle.tanh((x + x * (x * x) * 0.01) * 0.3) + 1.0) * 0.25,
        gate,
        x * gate,
    )


def between_convolutions(x, first, second):
    """Three channels leave five of a block unused."""
    features = paddle.abs(F.conv2d(x, first))
    between = [paddle.log(features), paddle.reciprocal(features), features / features.mean(1, keepdim=True)]
    return [F.conv2d(paddle.clip(each, max=50.0), second) for each in between], F.conv2d(between[0], second)


def broadcast_results(x, small, kernels, others, matrix, column, rows, row):
    residual = F.conv2d(x, kernels) + F.conv2d(small, others)
    return F.relu(residual), x @ matrix + rows, x @ column * row, (x * x) @ column + row


def empty_batch(x, w, bias):
    logits = x @ w + bias
    flat = F.linear(x.sum(1), w, bias)
    return F.softmax(logits), logits.argmax(-1), logits.argmin(1), flat, logits.mean(-1)


class Sequences(nn.Layer):
    def __init__(self):
        super().__init__()
        self.layers = nn.LayerList([nn.LSTM(4, 3), nn.GRU(4, 3), nn.SimpleRNN(4, 3)])

    def forward(self, x):
        return [layer(x)[0] for layer in self.layers]


def gate_of_another(x, y, v, w):
    return (F.hardsigmoid(F.conv2d(x, v), 1 / 6) * F.conv2d(y, w)).tanh()


def predicted_kernels(x, kernels):
    return F.conv2d(x, kernels.reshape([-1, 4, 1, 1]))


def runs_again(x, n):
    """Branches and loops among other work, so that memory is used for several values."""
    for k in range(4):
        kept = x.sin() * x.max() + x.min()
        if n > k:
            x = x.cos() + kept
            kept = kept * 2
        else:
            x = kept - x.mean()
        total = paddle.full([6, 8], 1.0)
        for _ in range(n - k):
            total = total * 0.5 + x.mean()
        x = (x + kept).tanh() * total.mean()
    return x


def nothing_selected(x, w):
    chosen = paddle.gather(x, paddle.nonzero(x[:, 0, 0] > 0)[:, 0])
    return F.softmax((chosen @ w).unsqueeze(1)), chosen[:, 0] @ w


CASES = [
    Case(
        "runs_again",
        runs_again,
        only=3,
        jit=True,
        x=Fixed[3, 8].then(3, 8).then(5, 8).then(2, 8),
        n=Values(2).then(0).then(3).then(2),
    ),
    Case(
        "nothing_selected",
        nothing_selected,
        only=3,
        x=Values([[[1.0] * 4], [[-1.0] * 4]]).then([[[-1.0] * 4], [[-1.0] * 4]]),
        w=Weight[4, 3],
    ),
    Case("near_formulas", near_formulas, x=Fixed[3, 20], y=Fixed[3, 20].between(1, 2)),
    Case(
        "between_convolutions",
        between_convolutions,
        x=IMAGES.between(0.5, 2),
        first=Weight[3, 4, 1, 1].between(0.2, 1),
        second=Weight[2, 3, 1, 1],
    ),
    Case(
        "broadcast_results",
        broadcast_results,
        x=Fixed[2, 4, 6, 6],
        small=Fixed[2, 4, 1, 1],
        kernels=Weight[3, 4, 1, 1],
        others=Weight[3, 4, 1, 1],
        matrix=Weight[6, 6],
        column=Weight[6, 1],
        rows=Weight[6, 1],
        row=Weight[5],
    ),
    Case("stack_of_weights", paddle.matmul, x=Fixed[7, 2, 7, 16].then(7, 5, 7, 16), w=Weight[7, 1, 16, 7]),
    Case("empty_batch", empty_batch, only=3, x=NONE_OR_SOME, w=Weight[4, 5], bias=Weight[5]),
    Case("empty_batch_of_sequences", Sequences(), only=3, x=NONE_OR_SOME),
    Case(
        "empty_part",
        lambda x, n: paddle.split(x, [n, 4 - n], 1),
        x=Fixed[2, 4],
        n=Values([1], "int32").then([0]),
    ),
    Case("pad_of_nothing", lambda x: F.pad(x, [1, 0, 0, 0]), only=3, x=Dynamic[2, 3].then(2, 0)),
    Case(
        "last_pixel",
        lambda x: [
            F.interpolate(x, scale_factor=2, mode="bilinear", align_corners=at) for at in (False, True)
        ],
        x=Values([[[[0.0, 100, 0], [0, 0, 0]]]]),
    ),
    Case(
        "gate_of_another",
        gate_of_another,
        x=Fixed[1, 8, 4, 4].free(0),
        y=Fixed[1, 8, 4, 4].free(0),
        v=Weight[8, 8, 1, 1],
        w=Weight[8, 8, 1, 1],
    ),
    Case("stack_by_vector", paddle.matmul, x=Fixed[2, 2, 1, 1, 1].then(2, 4, 1, 1, 1), w=Weight[1]),
    Case("pool_of_constant", lambda x, w: x * F.max_pool2d(w, 2), x=Fixed[1], w=Weight[1, 2, 4, 4]),
    Case("scalar_powers", paddle.pow, x=Values(-6).then(2), y=Values(5).then(3)),
    Case(
        "spectrum_of_empty_batch",
        lambda x: paddle.as_real(paddle.fft.rfft(x, axis=1)),
        only=3,
        x=Fixed[2, 4, 3].then(0, 6, 3),
    ),
    Case("pad_six_axes", lambda x: F.pad(x, [0, 1] * 6), x=Fixed[1, 2, 1, 2, 1, 2]),
    Case("large_angles", lambda x: (x.sin(), x.cos()), x=Values([1e8, -3e8, 2e9, 0.5] * 8)),
    Case(
        "norms_far_from_zero",
        lambda x: F.layer_norm(x + 1024.0, [8]),
        x=Values([[1.0, -2, 3, 0.5, -0.25, 2, 1.75, 2]]),
    ),
    Case(
        "wide_logits",
        lambda x: (F.log_softmax(x), F.softplus(x)),
        x=Values([[0.0, -60, 1, 2], [95, 90, 1e2, 80]]),
    ),
    Case(
        "prelu_on_last_axis",
        lambda x, slopes: F.prelu(x, slopes, data_format="NHWC"),
        x=Fixed[2, 3, 3, 3],
        slopes=Weight[3],
    ),
    Case(
        "rounding_float64",
        lambda x: (x.floor(), x.ceil(), x.round()),
        x=Values([2.0**30 + 0.25, -(2.0**40) - 0.75, 1 - 1e-12, -1e-60, 1e300], "float64"),
    ),
    Case("predicted_kernels", predicted_kernels, x=Fixed[1, 4, 5, 6], kernels=Fixed[3, 4].then(5, 4)),
    Case("predicted_wide_kernels", F.conv2d, x=Fixed[1, 4, 5, 6], kernels=Fixed[3, 4, 2, 2].then(5, 4, 2, 2)),
]
