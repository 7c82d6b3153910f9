import paddle

from cases._numbers import INF, NAN
from harness import Case, Dynamic, Fixed, Values, legacy_op, pir_op

BLOCK = Dynamic[2, 3, 4].then(1, 5, 2)
WITH_NAN = Values([[1.0, NAN, 3.0, 0.0], [NAN, 1.0, 2.0, 2.0], [2.0, 5.0, 2.0, -1.0]])
EXTREMES = [paddle.max, paddle.min, paddle.amax, paddle.amin]
ARITHMETIC = [paddle.sum, paddle.mean, paddle.prod, paddle.logsumexp, *EXTREMES]


def over(functions, *axes):
    return lambda x: [
        f(x, axis=axis, keepdim=keep) for f in functions for axis in axes for keep in (False, True)
    ]


CASES = [
    Case("mean", lambda x: paddle.mean(x, 1), x=Dynamic[2, 3, 4].then(1, 5, 2)),
    Case("mean_keepdim", lambda x: paddle.mean(x, [2, 3], keepdim=True), x=Dynamic[2, 3, 4, 5]),
    Case("mean_of_all", paddle.mean, x=Dynamic[2, 3]),
    Case("sum", lambda x: paddle.sum(x, -1), x=Dynamic[2, 3]),
    Case("max", lambda x: paddle.max(x, -1), x=Dynamic[2, 3, 4]),
    Case("max_keepdim", lambda x: paddle.max(x, [0, 2], keepdim=True), x=Dynamic[2, 3, 4]),
    Case("argmax", lambda x: paddle.argmax(x, 1), x=Dynamic[2, 5, 3]),
    Case("argmax_int32_keepdim", lambda x: paddle.argmax(x, -1, True, "int32"), x=Dynamic[2, 5]),
    Case("argmax_of_all", paddle.argmax, x=Dynamic[3, 5]),
    Case("argmax_ties", lambda x: paddle.argmax(x, 1), x=Values([[1.0, 3.0, 3.0], [2.0, 2.0, 2.0]])),
    Case("arithmetic", over(ARITHMETIC, None, 1, [0, -1], []), x=BLOCK),
    Case("arithmetic_float64", over(ARITHMETIC, 1), x=BLOCK.astype("float64")),
    *[
        Case(dtype, over([paddle.sum, paddle.prod, *EXTREMES], None, 1), x=BLOCK.astype(dtype).between(-2, 4))
        for dtype in ("int32", "int64")
    ],
    Case(
        "large_integers",
        over([paddle.sum, *EXTREMES], None, 0, 1),
        x=Values(
            [
                [2**60 + 1, 3, -(2**31) - 5, 2**31 + 5, 2**32 + 1] * 3,
                [2**31 + 7, 1, 2**32 + 9, 2**32 - 1, 2] * 3,
            ]
        ),
    ),
    Case("large_product", paddle.prod, x=Values([3**19, 3**20])),
    Case("scalar", over([*ARITHMETIC, paddle.argmax, paddle.argmin], None, 0, -1), x=Fixed[()]),
    Case(
        "empty",
        over([paddle.sum, paddle.prod, paddle.mean, paddle.logsumexp], None, 0, 1),
        only=3,
        x=Fixed[0, 3],
    ),
    Case(
        "empty_at_run_time",
        over([paddle.sum, paddle.prod, paddle.mean, paddle.logsumexp, paddle.all, paddle.any], None, 0, -1),
        only=3,
        x=Dynamic[2, 3].then(0, 3),
    ),
    Case("empty_extremes", over(EXTREMES, 1), only=3, x=Dynamic[0, 3]),
    Case("nan", over(ARITHMETIC, None, 0, 1), only=3, x=WITH_NAN),
    Case(
        "logsumexp_extremes",
        over([paddle.logsumexp], 1),
        x=Values([[1e3, 1e3], [-1e3, -INF], [-INF, -INF], [INF, 1.0]]),
    ),
    Case(
        "sum_dtype",
        lambda x: [
            paddle.sum(x, 1, "float64"),
            paddle.sum(x, 1, "int32"),
            paddle.prod(x, 1, dtype="float64"),
        ],
        x=BLOCK,
    ),
    Case("sum_bool", over([paddle.sum], None, 1), x=BLOCK.astype("bool")),
    Case("sum_int16", over([paddle.sum], 1), x=BLOCK.astype("int16")),
    Case("mean_integers", over([paddle.mean], 1), only=3, x=BLOCK.astype("int64")),
    Case("mean_operator", lambda x: legacy_op("mean", X=x), only=2, x=BLOCK),
    Case("mean_all", lambda x: pir_op("mean_all", x), only=3, x=BLOCK),
    Case(
        "reduce_all_overrides_axes",
        lambda x: legacy_op("reduce_sum", X=x, dim=[1], reduce_all=True, keep_dim=True),
        only=2,
        x=BLOCK,
    ),
    Case(
        "truth",
        over([paddle.all, paddle.any], None, 0, -1, [0, 1]),
        x=Values([[True, False, False], [True, True, False]]).then([[True] * 3]).then([[False] * 3]),
    ),
    Case(
        "truth_of_numbers",
        over([paddle.all, paddle.any], 1),
        only=3,
        x=Values([[0.5, NAN], [0.0, -1.0], [0.0, 0.0]]),
    ),
    Case(
        "sum_axis_tensor",
        lambda x, axis: [paddle.sum(x, axis), paddle.sum(x, axis, keepdim=True)],
        min_opset=13,
        x=Dynamic[2, 3, 4],
        axis=Values([1]).then([-1]),
    ),
    Case(
        "axis_tensor",
        lambda x, axis: [f(x, axis) for f in (paddle.max, paddle.min, paddle.prod)],
        min_opset=18,
        x=Dynamic[2, 3, 4],
        axis=Values([0, 1]).then([-1, 0]),
    ),
    Case(
        "argmax_axis_tensor",
        lambda x, axis: [paddle.argmax(x, axis), paddle.argmin(x, axis, True)],
        x=Dynamic[2, 3, 4],
        axis=Values([1]).then([-1]).then([0]),
    ),
    Case("argmin", over([paddle.argmin, paddle.argmax], None, 0, -1), x=BLOCK.astype("int64").between(0, 3)),
    Case("spread", over([paddle.var, paddle.std], None, 1, [0, 2]), x=Dynamic[2, 3, 4]),
    Case("spread_biased", lambda x: [paddle.var(x, 1, False), paddle.std(x, 1, False)], x=BLOCK),
    Case("skipping_nan", over([paddle.nansum, paddle.nanmean], None, 1), x=WITH_NAN),
    Case("count_nonzero", over([paddle.count_nonzero], None, 1), x=BLOCK.astype("int64").between(0, 2)),
    Case("reduce_as", lambda x, y: paddle.reduce_as(x, y), only=3, x=Fixed[2, 3, 4], target=Fixed[3, 1]),
    Case(
        "reduce_as_free",
        lambda x, y: paddle.reduce_as(x, y),
        only=3,
        x=Dynamic[2, 3, 4],
        target=Dynamic[3, 1].then(1, 4),
    ),
    Case(
        "trapezoid",
        lambda y, x: [
            paddle.trapezoid(y),
            paddle.trapezoid(y, x),
            paddle.cumulative_trapezoid(y, dx=0.5, axis=0),
        ],
        y=Fixed[3, 5],
        x=Fixed[3, 5],
    ),
    Case("diff", lambda x: [paddle.diff(x), paddle.diff(x, axis=0, prepend=x)], x=Fixed[3, 5]),
]
