"""What TensorRT, RKNN and WebGL get in the place of what they lack must compute the same."""

import paddle
import paddle.nn.functional as F

from harness import Case, Fixed, Values

TENSORRT = "backend: BACKEND_TENSORRT"
TENSORRT_8_0 = "backend: BACKEND_TENSORRT tensorrt_version: '8.0'"
ROWS = Fixed[4, 3].then(1, 3).then(7, 3)


def counted(x):
    i = paddle.full([], 1, "int64")
    rows = [x[0] * 1]
    while i <= paddle.shape(x)[0]:
        rows.append(x[i - 1] * paddle.cast(i, "float32"))
        i += 2
    return paddle.stack(rows), i


def counted_down(x, n):
    while n > 2:
        x = x * 0.5 + paddle.cast(n, "float32")
        n -= 3
    return x, n


def bounded_and_broken(x, limit):
    i = paddle.full([], 0, "int64")
    rows = [x * 1]
    while paddle.logical_and(i < 5, x.sum() < limit):
        x = x + 1
        rows.append(x)
        i += 1
    return paddle.stack(rows)


def early_operators(x, places, updates):
    written = x * 1
    written[1] = 7.0
    return (
        paddle.gather_nd(x, places),
        paddle.scatter(x, places[:, 0] % 4, updates),
        written,
        paddle.round(x * 2),
        paddle.sign(x),
        paddle.logical_xor(x > 0, x < 1),
        paddle.isnan(x.log()),
        paddle.isinf(1 / x),
        places % -3,
    )


CASES = [
    Case("counted", counted, jit=True, options=TENSORRT, x=ROWS),
    Case(
        "counted_down",
        counted_down,
        jit=True,
        options=TENSORRT,
        x=Fixed[2, 3],
        n=Values(11).then(2).then(3).then(-4).then(12),
    ),
    Case(
        "bounded_and_broken",
        bounded_and_broken,
        jit=True,
        options=TENSORRT,
        x=Values([0.0, 1.0]),
        limit=Values(6.0).then(100.0).then(0.0),
    ),
    Case(
        "scatter_that_adds",
        paddle.scatter_nd_add,
        options=TENSORRT,
        x=Fixed[4, 3],
        places=Values([[1], [3], [1], [1]]),
        updates=Fixed[4, 3],
    ),
    Case(
        "early_operators",
        early_operators,
        only=3,
        options=TENSORRT_8_0,
        x=Values([[0.0, 0.25, -0.75], [1.25, -2, 3], [0.5, 0.75, 1], [-1, 2, 4]]),
        places=Values([[3, -1], [0, 2], [-2, 0]]),
        updates=Fixed[3, 3],
    ),
    Case(
        "rknn",
        lambda x: (
            F.interpolate(x, size=[4, 3, 7], mode="trilinear", data_format="NCDHW"),
            (x > 0).astype("int64").cumsum(-1),
        ),
        options="backend: BACKEND_RKNN",
        x=Fixed[1, 2, 3, 4, 5],
    ),
    Case(
        "webgl",
        lambda x: (F.hardswish(x), F.hardsigmoid(x)),
        options="backend: BACKEND_OTHERS",
        x=Fixed[4, 9].between(-5, 5),
    ),
]
