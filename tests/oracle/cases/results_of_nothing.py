"""Results that have elements although their operand has none."""

import paddle
from paddle import linalg

from harness import Case, Dynamic, Fixed, Values, pir_op

INF = float("inf")
ORDERS = (0.0, 2.0, 0.5, -1.0, -2.5, INF, -INF)
LINES = Fixed[2, 4].then(2, 0).then(0, 4).then(3, 5)
SCORES = Values([0.9, 0.1, 0.7, 0.8]).then([0.1, 0.2, 0.3, 0.4])


def best_of_kept(scores):
    return paddle.topk(paddle.masked_select(scores, scores > 0.5), 2)


def by_sum_of_lengths(x):
    lengths = paddle.shape(x)
    return [
        paddle.static.nn.cond(total > 0, lambda: paddle.ones([1]), lambda: paddle.zeros([1]))
        for total in (lengths[0] + 3, lengths[0] + lengths[1], lengths[0] - 2)
    ]


def joined_heads(x, y):
    lengths = paddle.shape(x)
    return (x + y).reshape([lengths[0], lengths[1], 6])


CASES = [
    Case(
        "p_norm", lambda x: [pir_op("p_norm", x, p, 1, 1e-12, False, False) for p in ORDERS], only=3, x=LINES
    ),
    Case("dist", lambda x: [paddle.dist(x, 2 * x, p) for p in ORDERS], only=3, x=LINES),
    Case("density", lambda x: paddle.histogram(x, 5, density=True), only=3, x=LINES),
    Case("cov", linalg.cov, only=3, x=Values([[1.0, 1.0], [2.0, 2.0]]).then([[], []])),
    Case("product_times_infinity", lambda x: (x @ x.T) * INF, only=3, x=LINES.between(1, 2)),
    Case(
        "topk",
        lambda x: [paddle.topk(x, 3), paddle.topk(x, 2, largest=False)],
        only=3,
        x=Fixed[2, 4].then(2, 0).then(2, 5),
    ),
    Case("topk_of_none_kept", best_of_kept, only=3, scores=SCORES),
    Case("topk_integers", lambda x: paddle.topk(x, 2), only=3, x=Values([4, 1, 7]).then([])),
    Case(
        "sum_that_is_positive",
        lambda x: paddle.static.nn.cond(paddle.shape(x)[0] + 3 > 0, x.exp, x.tanh),
        only=3,
        becomes="Exp",
        x=Dynamic[3, 2],
    ),
    Case("sum_of_lengths", by_sum_of_lengths, only=3, x=Fixed[3, 2].then(0, 2).then(0, 0)),
    Case(
        "reshape_of_a_broadcast",
        joined_heads,
        only=3,
        x=Fixed[2, 4, 2, 3].then(0, 4, 2, 3).then(2, 0, 2, 3),
        y=Fixed[2, 4, 2, 3].then(1, 4, 2, 3).then(2, 1, 2, 3),
    ),
]
