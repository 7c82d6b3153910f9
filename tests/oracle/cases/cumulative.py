import paddle

from cases._numbers import INF, NAN
from harness import Case, Dynamic, Fixed, Values, legacy_op, pir_op

FREE = Dynamic[2, 9, 3].then(3, 1, 4)
FLAGS = [(False, True), (True, False), (True, True)]


def along(axis):
    def program(x):
        extremes = [paddle.cummax(x, axis), paddle.cummin(x, axis, "int32")]
        return [paddle.cumsum(x, axis), paddle.cumprod(x, axis), *extremes]

    return program


def legacy_flags(x):
    names = ["cumsum", "logcumsumexp"]
    return [legacy_op(name, X=x, axis=1, exclusive=e, reverse=r) for name in names for e, r in FLAGS]


def pir_flags(x):
    sums = [pir_op(name, x, 1, False, *flags) for name in ["cumsum", "logcumsumexp"] for flags in FLAGS]
    return sums + [pir_op("cumprod", x, 1, *flags) for flags in FLAGS]


CASES = [
    Case("cumsum_negative_axis", lambda x: paddle.cumsum(x, axis=-1), x=Dynamic[2, 5]),
    Case("cumsum_int64", lambda x: paddle.cumsum(x, axis=1), x=Dynamic[2, 5].astype("int64")),
    Case("cumsum_of_all", paddle.cumsum, x=Dynamic[2, 5]),
    Case("cumsum_dtype", lambda x: paddle.cumsum(x, 0, "float64"), x=FREE),
    Case("cumsum_axis_tensor", paddle.cumsum, x=Dynamic[2, 3], axis=Values([0]).then([-1])),
    Case("free", along(1), x=FREE),
    Case("fixed", along(-1), x=Fixed[2, 8]),
    Case("float64", along(0), x=Fixed[5, 2].astype("float64")),
    Case("ties_int32", along(1), x=FREE.astype("int32").between(1, 4)),
    Case("scalar", lambda x: [along(0)(x), paddle.logcumsumexp(x, 0), paddle.cumsum(x)], x=Fixed[()]),
    Case("empty", along(1), only=3, x=Dynamic[2, 3].then(2, 0)),
    Case("nan", along(1), x=Values([[1.0, NAN, 3.0, NAN, 0.0], [2.0, INF, 2.0, -INF, NAN]])),
    Case("flattened", lambda x: [paddle.cummax(x), paddle.cummin(x), paddle.logcumsumexp(x)], x=Fixed[2, 3]),
    Case("cumprod_near_overflow", lambda x: paddle.cumprod(x, 0), x=Values([1e-30, 1e30, 1e30, 0.0, 1e30])),
    Case("logcumsumexp", lambda x: paddle.logcumsumexp(x, 1), x=FREE),
    Case(
        "logcumsumexp_extremes",
        lambda x: paddle.logcumsumexp(x, 1),
        x=Values([[-1e3, 1e3, 0.0], [-INF, -INF, 1.0]]),
    ),
    Case("exclusive_and_reverse", legacy_flags, only=2, x=FREE),
    Case("exclusive_and_reverse_pir", pir_flags, only=3, x=FREE),
]
