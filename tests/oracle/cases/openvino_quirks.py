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


def pools(x):
    return F.max_pool2d(x, 2), F.avg_pool2d(x, 3, 2, 1), F.max_pool2d(x, 2, return_mask=True)[1]


def scatter_into_capture(x, places):
    def step(i, _):
        return i + 1, paddle.index_add(x, places, 0, paddle.full([2, 4], 0.5))

    return paddle.static.nn.while_loop(lambda i, _: i < 2, step, [paddle.zeros([1], "int64"), x.tanh()])[1]


def constant_queries(x):
    queries = F.relu(paddle.gather(paddle.arange(10.0, 20.0), paddle.full([], 2, "int32")).clip(-2.0, 0.0))
    return paddle.searchsorted(paddle.sort(x), paddle.stack([queries] * 3), right=True)


def one_key(x, values):
    total = paddle.matmul(x, x, transpose_y=True).sum(keepdim=True).abs()
    return paddle.matmul(F.softmax(paddle.matmul(total, total, transpose_y=True) * 0.5), values)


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
    Case("pools_of_nothing", pools, only=3, x=Fixed[2, 3, 6, 6].then(0, 3, 5, 8).then(1, 3, 4, 4)),
    Case(
        "filled_nothing",
        lambda x, y: (paddle.ones_like(x) ** 2, y.expand(paddle.shape(x)) - 1),
        only=3,
        x=Fixed[2, 3].then(0, 3),
        y=Fixed[1],
    ),
    Case(
        "moved_unit_axis", lambda x: x.transpose([2, 0, 1, 3]), only=3, x=Fixed[2, 2, 1, 4].then(0, 3, 1, 4)
    ),
    Case(
        "rank_from_constant",
        lambda x, y: (paddle.full([1], -1.0) * x, paddle.nonzero(y).expand([1, -1, -1])),
        x=Fixed[()],
        y=Dynamic[2, 3],
    ),
    Case("by_size", lambda x: paddle.full([], 50, "int64") // paddle.numel(x), x=Fixed[5, 4].then(7, 4)),
    Case("one_key", one_key, x=Dynamic[1, 2, 3, 2], values=Weight[1, 1, 1, 1]),
    Case(
        "strided_padded_points",
        lambda x, first, second: F.conv2d(F.conv2d(x, first, padding=1), second, stride=2, padding=1),
        x=Fixed[1, 3, 4, 4],
        first=Weight[2, 3, 3, 3],
        second=Weight[2, 2, 1, 1],
    ),
    Case("scatter_into_capture", scatter_into_capture, x=Fixed[3, 4].then(5, 4), places=Values([0, 2])),
    Case(
        "remainder_of_range",
        lambda x, y: (paddle.arange(-1, paddle.shape(x)[0], 1, "float32") * 0.6) % y,
        x=Dynamic[4],
        y=Values([0.532]),
    ),
    Case(
        "long_quotient",
        lambda x, y: 1 / (y // F.softsign(paddle.matmul(x, y) ** 2)),
        only=3,
        x=Fixed[2],
        y=Fixed[2],
    ),
    Case("large_triangles", lambda x: x.reshape([-1, 2]).tril().tril(-1), x=Values(LARGE, "int32").free()),
    Case("through_int64", lambda x: x.astype("int64").astype("float32"), x=Values([1e10, -2.5, 0.5, -3e12])),
    Case(
        "constant_condition",
        lambda x: paddle.where(paddle.full([], True), paddle.full([], -1.0), x),
        only=3,
        x=Dynamic[2],
    ),
    Case("constant_queries", constant_queries, x=Fixed[4].then(4).then(4)),
    Case(
        "repeated_never",
        lambda x: paddle.repeat_interleave(x, paddle.zeros([2], "int64"), 0),
        only=3,
        x=Fixed[2, 4],
    ),
    Case(
        "mirrored_nothing",
        lambda x: [F.pad(x, [1, 2, 2, 0], mode) for mode in ("reflect", "replicate")],
        only=3,
        x=Fixed[2, 2, 3, 4].then(1, 2, 3, 4).then(0, 2, 3, 4),
    ),
    Case("joined_nothing", lambda x: paddle.stack([x[100:]] * 3, 2), only=3, x=Fixed[6, 2].then(6, 4)),
    Case("slice_of_slice", lambda x: x[-2:3][-2:2] * 2, only=3, x=Fixed[2].then(3).then(1)),
    Case("shared_sequences", SharedSequences(), x=Fixed[2, 3, 4].then(5, 3, 4)),
    Case("computed_kernel", computed_kernel, x=Fixed[1, 2, 5, 5], like=Fixed[2].then(3), numbers=Weight[9]),
    Case("ties", ranked, only=3, x=Fixed[3, 200].then(40, 50).astype("int64")),
    Case("many_ties", ranked, only=3, x=Fixed[1, 50_000].astype("int32")),
]
