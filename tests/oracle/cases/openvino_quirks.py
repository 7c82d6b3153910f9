"""What OpenVINO gets wrong or cannot load, unless consumers/openvino.cc or portable.cc has a row for it."""

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, Values, Weight

# They fit int32, and float32 rounds them.
LARGE = [2147483647, -2147483647, 16777217, -16777217, 123456789, 1000000007, 33554433, -7]
NEIGHBOURS = [2147483646, -2147483646, 16777216, -16777217, 123456790, 1000000006, 33554432, -7]
DIVISORS = [1, 3, 2, 3, -7, 1000000006, -33554432, 2000000000]
SCORES = Values([0.9, 0.1, 0.7, 0.2, 0.8, 0.3]).then([0.1] * 6).then([0.1, 0.1, 0.1, 0.6, 0.1, 0.1])


def wide(x):
    return x.astype("int64")


def counts(x):
    flags = wide(x > 0.5)
    return [
        (each(flags, 1) - 1).astype("float32") * 0.3
        for each in (paddle.sum, paddle.max, paddle.min, paddle.prod)
    ]


def kept(x, scores):
    return paddle.gather(x, paddle.nonzero(scores > 0.5)[:, 0])


def filled_up(x, scores):
    rows = kept(x, scores)
    missing = 4 - paddle.shape(rows)[0]
    return paddle.concat([rows, paddle.zeros([missing, 3]), paddle.expand(x[:1], [missing, 3])])


def growing_cache(x, steps):
    cache, means = x, x[:, :1]
    for _ in range(steps):
        cache = paddle.concat([cache, paddle.tanh(cache[:, -1:] + 1)], 1)
        means = paddle.concat([means, cache.sum(1, keepdim=True)], 1)
    return means


def gathered_after_branch(x):
    best, places = paddle.topk(x, 20)
    places = paddle.static.nn.cond(best.sum() > 0, lambda: places * 1, lambda: 29 - places)
    return paddle.gather(x, places.flatten()).astype("int64")


def predicted_kernels(x, kernels, bias):
    return F.conv2d(x, kernels[:, :, :1, :1]), F.conv2d(x, kernels, bias, 2, [1, 2], dilation=[1, 2])


def computed_kernel(x, like, numbers):
    kernel = paddle.tile(numbers, [paddle.shape(like)[0]])[:18].reshape([1, 2, 3, 3])
    return F.conv2d(x, kernel)


def comparisons(x, y):
    return x == y, x != y, x < y, x <= y, x > y, x >= y


def ranked(x):
    order = paddle.argsort(x, stable=True)
    return order, paddle.argsort(x, axis=0, descending=True, stable=True)


class SharedSequences(nn.Layer):
    def __init__(self):
        super().__init__()
        both_ways = nn.SimpleRNN(4, 3, direction="bidirect", activation="relu")
        self.layers = nn.LayerList([both_ways, nn.SimpleRNN(4, 3), nn.GRU(4, 3), nn.LSTM(4, 3), nn.GRU(4, 2)])

    def forward(self, x):
        return [layer(x)[0] for layer in self.layers]


CASES = [
    Case(
        "large_quotients", lambda x, y: (x // y, x % y), x=Values(LARGE, "int32"), y=Values(DIVISORS, "int32")
    ),
    Case("large_quotients_int64", lambda x: (wide(x) // 10, wide(x) % 1000), x=Values(LARGE, "int32")),
    Case("large_neighbours", comparisons, x=Values(LARGE, "int32"), y=Values(NEIGHBOURS, "int32")),
    Case(
        "large_bounds",
        lambda x, y: (
            paddle.maximum(x, y),
            paddle.minimum(x, y),
            paddle.clip(x, min=-5),
            paddle.where(x < 0, y, x),
        ),
        x=Values(LARGE, "int32"),
        y=Values(NEIGHBOURS, "int32"),
    ),
    Case(
        "large_reductions",
        lambda x: (x.sum(), x.max(), x.min(1), x.sum(0)),
        x=Values([[123456789, 123456790, 16777217], [-123456789, -123456790, 2]], "int32"),
    ),
    Case("large_powers", lambda x: x**3, x=Values([1001, -1289, 3], "int32")),
    Case(
        "integer_matmul",
        paddle.matmul,
        only=3,
        x=Values([[97, 1]], "int32"),
        y=Values([[97], [2]], "int32"),
    ),
    Case(
        "bits", lambda x, y: (x & y, x | y, x ^ y, ~x), x=Values(LARGE, "int32"), y=Values(DIVISORS, "int32")
    ),
    Case(
        "wide_constant",
        lambda x: (wide(x) + paddle.full([1], 2**40, "int64")) // 2**20,
        x=Values([5, -5], "int32"),
    ),
    Case(
        "wide_product",
        lambda x: wide(x) * paddle.full([1], 1000003, "int64") // 1024,
        x=Values([5000, -7000], "int32"),
    ),
    Case("hash", lambda x: (wide(x) * 31 + 7) % 1000003, x=Values([10**9, 5], "int32")),
    Case("wide_input", lambda x: x // 3, x=Values([2**53 + 1, -7])),
    Case("wide_ids", lambda x, w: F.embedding(x % 5, w), x=Values([2**40 + 3, 7]), w=Weight[5, 2]),
    Case("many_flags", lambda x, y: wide(x.unsqueeze(1) < y + 9).sum(), x=Dynamic[4097], y=Dynamic[4097]),
    Case("counts", counts, x=Dynamic[3, 5, 4]),
    Case("float64_inside", lambda x: (x.astype("float64") * 3).sum(1).astype("float32"), x=Dynamic[2, 3]),
    Case(
        "float64_angle",
        lambda x: paddle.sin(x.astype("float64") * 1000003).astype("float32"),
        x=Values([170.3, 2.1]),
    ),
    Case(
        "whole_quotients",
        lambda x, y: (paddle.floor(x / y), paddle.ceil(x / y), (x / y).astype("int32")),
        x=Values([[float(n * k) for k in (1, 2, 3, 7)] for n in range(1, 130)]),
        y=Values([[float(n)] for n in range(1, 130)]),
    ),
    Case(
        "remainders",
        lambda x, y: x % y,
        x=Values([1.0, -1.0, 123456.7, 7.5, 0.0, 3e9, 41.0]),
        y=Values([0.1, 0.1, 0.3, -2.5, 3.0, 7.0, 41.0]),
    ),
    Case(
        "nearest_to_size_of_other",
        lambda x, like: F.interpolate(x, size=paddle.shape(like)[2:]),
        x=Fixed[1, 1, 2, 61].then(1, 1, 41, 3),
        like=Fixed[1, 1, 4, 122].then(1, 1, 82, 5),
    ),
    Case("growing_cache", growing_cache, jit=True, x=Dynamic[2, 1], steps=Values([3]).then([0]).then([1])),
    Case("gathered_after_branch", gathered_after_branch, x=Dynamic[30, 30]),
    Case(
        "squeezed_map",
        lambda x, w: F.conv2d(x, w).squeeze([2, 3]),
        warns=["OUTPUT_RANK_VARIES"],
        x=Fixed[1, 2, 5, 6].then(2, 2, 7, 4),
        w=Weight[3, 2, 3, 3],
    ),
    Case("filled_up", filled_up, x=Fixed[6, 3], scores=SCORES),
    Case(
        "predicted_kernels",
        predicted_kernels,
        x=Fixed[2, 3, 6, 7].then(1, 3, 5, 9),
        kernels=Fixed[4, 3, 3, 3].then(1, 3, 3, 3),
        bias=Fixed[4].then(1),
    ),
    Case(
        "predicted_grouped_kernels",
        lambda x, kernels: F.conv2d(x, kernels, padding=1, groups=2),
        x=Fixed[2, 4, 5, 5],
        kernels=Fixed[4, 2, 3, 3].then(4, 2, 2, 3),
    ),
    Case(
        "predicted_transposed_kernels",
        F.conv2d_transpose,
        x=Fixed[1, 2, 4, 4],
        kernels=Fixed[2, 3, 2, 2].then(2, 1, 2, 2),
    ),
    Case("shared_sequences", SharedSequences(), x=Fixed[2, 3, 4].then(5, 3, 4)),
    Case("computed_kernel", computed_kernel, x=Fixed[1, 2, 5, 5], like=Fixed[2].then(3), numbers=Weight[9]),
    Case("ties", ranked, only=3, x=Fixed[3, 200].then(40, 50).astype("int64")),
    Case("many_ties", ranked, only=3, x=Fixed[1, 50_000].astype("int32")),
]
