"""The warnings that excuse a difference, each beside a program that must not get it."""

import paddle

from harness import Case, Dynamic, Fixed, Values


def sum_from_zero(x, count):
    total = paddle.zeros([1])
    for _ in range(count):
        total = total + x
    return total


def sum_from_zeros(x, count):
    total = paddle.zeros_like(x)
    for _ in range(count):
        total = total + x
    return total


def recurrent(x):
    paddle.set_default_dtype("float64")
    try:
        return paddle.nn.GRU(3, 4)(x)[0]
    finally:
        paddle.set_default_dtype("float32")


CASES = [
    Case("precision_reduced", recurrent, precision="float32", x=Fixed[2, 5, 3].astype("float64")),
    Case("precision_kept", lambda x: paddle.exp(x) @ x, x=Fixed[3, 3].astype("float64")),
    Case("output_rank_varies", paddle.squeeze, warns=["OUTPUT_RANK_VARIES"], x=Fixed[2, 1, 3].then(1, 1, 3)),
    Case(
        "rank_assumed",
        lambda x: paddle.squeeze(x).cumsum(0),
        warns=["RANK_ASSUMED"],
        x=Fixed[2, 1, 3].then(4, 1, 3),
    ),
    Case("rank_known", lambda x: paddle.squeeze(x, 1).cumsum(0), x=Fixed[2, 1, 3].then(1, 1, 3)),
    Case(
        "loop_rank_raised",
        sum_from_zero,
        jit=True,
        warns=["LOOP_RANK_RAISED"],
        x=Fixed[2, 3],
        count=Values(2).then(1),
    ),
    Case("loop_rank_kept", sum_from_zeros, jit=True, x=Dynamic[2, 3], count=Values(2).then(0)),
]
