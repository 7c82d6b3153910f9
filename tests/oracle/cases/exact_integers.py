"""Integer arithmetic that ONNX Runtime's optimiser or its reductions would make inexact."""

import paddle

from harness import PADDLE, Case, Dynamic, Fixed, Values

DIVISORS = Values([3, 1, -1, -5])
FACTORS = Values([7, 7, 7, 7])
LARGE = Fixed[3, 7].astype("int64").between(-(2**59), 2**59)
ODD = Values([[2**20 + 1, 3**13, -(5**9), 7, 2**31 - 1], [-1, 1, 3**19, 3**19, 11]])


def reciprocal(n, one=None):
    """1 / n in integers, which Paddle 3 gives only if asked to truncate."""
    one = paddle.ones([1], n.dtype) if one is None else one
    return paddle.divide(one, n, rounding_mode="trunc") if PADDLE == 3 else paddle.divide(one, n)


def reciprocal_in_branch(n, m):
    return paddle.static.nn.cond(m.max() > 0, lambda: reciprocal(n) * m, lambda: m * reciprocal(m))


def over_axes(function):
    return lambda x: [function(x, axis, keepdim=keep) for axis in (None, 0, 1) for keep in (False, True)]


CASES = [
    Case("roll_by_one", lambda x: [paddle.roll(x, 1), paddle.roll(x, 1, 1)], x=Dynamic[2, 3].then(1, 1)),
    Case("reciprocal_times", lambda n, m: reciprocal(n) * m, n=DIVISORS, m=FACTORS),
    Case(
        "times_reciprocal",
        lambda n, m: m * reciprocal(n),
        n=Values([3, -1], "int32"),
        m=Values([7, 7], "int32"),
    ),
    Case("reciprocal_in_branch", reciprocal_in_branch, n=DIVISORS.then([2] * 4), m=FACTORS.then([-3] * 4)),
    Case(
        "reciprocal_once_folded",
        lambda n, m: reciprocal(n, paddle.arange(2).max()) * m,
        n=DIVISORS,
        m=FACTORS,
    ),
    Case("sum", over_axes(paddle.sum), x=LARGE),
    Case("sum_free", over_axes(paddle.sum), x=LARGE.then(1, 1).then(9, 2)),
    Case("sum_of_nothing", over_axes(paddle.sum), only=3, x=LARGE.then(0, 2).then(2, 0)),
    Case("sum_by_running", lambda x: x.sum(1, keepdim=True), becomes="CumSum Gather", x=LARGE),
    Case("count_stays_a_sum", lambda x: (x > 0).sum(1), becomes="Greater Cast ReduceSum", x=Dynamic[2, 9]),
    Case("sum_wraps", lambda x: x.sum(1, "int32"), x=Values([[2**31 - 1] * 5], "int32")),
    Case("dot", paddle.dot, x=Values([2**60 + 1, 3, 5]), y=Values([1, 7, 9])),
    Case("trace", paddle.trace, x=LARGE),
    Case("product", over_axes(paddle.prod), x=ODD),
    Case("product_int32", over_axes(paddle.prod), x=Values([[2**20 + 1] * 3, [-7, 5, 2**30 + 1]], "int32")),
    Case("product_free", over_axes(paddle.prod), x=ODD.then([[3]]).then([[3, 5]] * 7)),
    Case("product_of_nothing", over_axes(paddle.prod), only=3, x=Dynamic[2, 3].astype("int64").then(0, 2)),
    Case(
        "computed_axes",
        lambda x, axis: [
            f(x, axis, keepdim=keep) for f in (paddle.sum, paddle.prod) for keep in (False, True)
        ],
        min_opset=13,
        x=ODD,
        axis=Values([0]).then([-1]),
    ),
]
