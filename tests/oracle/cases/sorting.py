import paddle

from cases._numbers import INF, NAN
from harness import Case, Dynamic, Fixed, Port, Values, legacy_op

BLOCK = Dynamic[3, 6, 4].then(4, 5, 3)
WITH_NAN = Values([[1.0, NAN, 3.0, INF, 0.0], [NAN, 1.0, 4.0, 2.0, -INF], [2.0, 7.0, 5.0, 1.0, 0.0]])
# Paddle's unstable sorts keep equal elements in order up to a length of 16.
TIES = Dynamic[5, 12].astype("int64").between(0, 4)
INDICES = Port("Indices", dtype="int64")


def sorts(x, axis=-1):
    return [[paddle.argsort(x, axis, down), paddle.sort(x, axis, down)] for down in (False, True)]


def medians(function, *axes, **options):
    return lambda x: [function(x, axis, keep, **options) for axis in axes for keep in (False, True)]


def uniques(axis, dtype="int64"):
    return lambda x: [
        paddle.unique(x, True, True, True, axis, dtype),
        paddle.unique_consecutive(x, True, True, axis, dtype),
    ]


def searches(sequence, values):
    return [paddle.searchsorted(sequence, values), paddle.searchsorted(sequence, values, True, True)]


CASES = [
    Case("sort", lambda x: [sorts(x), sorts(x, 0), sorts(x, 1)], x=BLOCK),
    Case("sort_float64", sorts, x=BLOCK.astype("float64")),
    Case("sort_ties", sorts, x=TIES),
    Case("sort_int32", sorts, x=TIES.astype("int32")),
    Case("sort_nan", sorts, x=WITH_NAN),
    Case(
        "sort_stable",
        lambda x: [paddle.argsort(x, -1, down, True) for down in (False, True)],
        only=3,
        x=Fixed[2, 90].astype("int64"),
    ),
    Case("sort_empty_axis", sorts, only=3, x=Dynamic[2, 3].then(2, 0)),
    Case("sort_empty_batch", sorts, only=3, x=Dynamic[2, 3].then(0, 3)),
    Case("sort_empty_tail", lambda x: sorts(x, 0), only=3, x=Dynamic[2, 3].then(2, 0)),
    Case("msort", lambda x: paddle.msort(x), only=3, x=BLOCK),
    Case(
        "scalar",
        lambda x: [sorts(x), paddle.topk(x, 1), paddle.kthvalue(x, 1), paddle.mode(x), paddle.nanmedian(x)],
        x=Fixed[()],
    ),
    Case("topk", lambda x: [paddle.topk(x, 2), paddle.topk(x, 3, 1, False), paddle.topk(x, 1, 0)], x=BLOCK),
    Case("topk_by_tensor", paddle.topk, x=BLOCK, k=Values([2], "int32").then([3])),
    Case("topk_unsorted", lambda x: paddle.topk(x, 3, sorted=False)[0].sort(), x=BLOCK),
    Case("topk_nan", lambda x: [paddle.topk(x, 3), paddle.topk(x, 3, largest=False)], x=WITH_NAN),
    # Which of equal elements Paddle picks is up to the C++ library.
    Case("topk_ties", lambda x: paddle.topk(x, 5)[0], x=TIES),
    Case(
        "topk_split_index", lambda x: [paddle.topk(x, 4)[1] // 3, paddle.topk(x, 4)[1] % 3], x=Dynamic[2, 12]
    ),
    Case("top_k", lambda x: legacy_op("top_k", "Out", INDICES, X=x, k=2), only=2, x=BLOCK),
    Case(
        "top_k_by_tensor",
        lambda x, k: legacy_op("top_k", "Out", INDICES, X=x, K=k),
        only=2,
        x=BLOCK,
        k=Values([2], "int32"),
    ),
    Case("kthvalue", lambda x: [paddle.kthvalue(x, 2), paddle.kthvalue(x, 4, 1, True)], x=BLOCK),
    Case("kthvalue_nan", lambda x: [paddle.kthvalue(x, 4), paddle.kthvalue(x, 5)], x=WITH_NAN),
    Case("mode", lambda x: [paddle.mode(x), paddle.mode(x, 0, True)], x=TIES),
    Case(
        "mode_floats",
        paddle.mode,
        x=Values([[1.0, 2.0, 2.0, 1.0], [3.0, 2.0, 1.0, 0.0], [4.0] * 4, [NAN, 5.0, NAN, 6.0]]),
    ),
    Case("median", medians(paddle.median, None, 0, -1), x=Fixed[3, 5, 4]),
    Case("median_nan", medians(paddle.median, 1), x=WITH_NAN),
    Case("median_integers", medians(paddle.median, 1), x=Fixed[3, 4].astype("int64")),
    Case("median_free", medians(paddle.median, None, 1), only=3, x=BLOCK),
    Case("median_lower", medians(paddle.median, None, 0, 1, mode="min"), only=3, x=BLOCK),
    Case("median_lower_nan", medians(paddle.median, 1, mode="min"), only=3, x=WITH_NAN),
    Case("nanmedian", medians(paddle.nanmedian, None, 1, [0, 2]), x=BLOCK),
    Case("nanmedian_nan", medians(paddle.nanmedian, None, 0, 1), x=WITH_NAN.then([[NAN] * 5])),
    Case(
        "median_empty",
        lambda x: [paddle.nanmedian(x, 1), paddle.nanmedian(x)],
        only=3,
        x=Dynamic[2, 3].then(2, 0),
    ),
    Case("nanmedian_lower", medians(paddle.nanmedian, 1, mode="min"), only=3, x=WITH_NAN),
    Case("nanmedian_integers", medians(paddle.nanmedian, 1), x=TIES),
    Case(
        "quantile",
        lambda x: [paddle.quantile(x, 0.3, 1), paddle.quantile(x, [0.0, 0.55, 1.0], [0, 2], True)],
        paddle_rounds=True,
        x=Fixed[3, 5, 4],
    ),
    Case(
        "quantile_nan",
        lambda x: [paddle.quantile(x, 0.4, 1), paddle.nanquantile(x, 0.4, 1)],
        paddle_rounds=True,
        x=WITH_NAN,
    ),
    Case(
        "quantile_methods",
        lambda x: [
            paddle.quantile(x, 0.375, 1, interpolation=method)
            for method in ("lower", "higher", "midpoint", "nearest")
        ],
        only=3,
        x=Fixed[3, 5],
    ),
    Case("unique", uniques(None), x=TIES.then(1, 3)),
    Case(
        "unique_values_only",
        lambda x: [paddle.unique(x), paddle.unique_consecutive(x)],
        x=Values([2.5, 2.5, -1.0, 0.0, 2.5]),
    ),
    Case("unique_int32", uniques(None, "int32"), x=TIES.astype("int32")),
    Case("unique_rows", uniques(0), x=Dynamic[12, 2].astype("int64").between(0, 2)),
    Case("unique_columns", uniques(1), x=Values([[2.0, 2.0, 1.0, 2.0], [0.0, 0.0, 5.0, -1.0]], "float64")),
    Case("unique_empty", uniques(None), only=3, x=Dynamic[3].then(0)),
    Case(
        "unique_unsorted",
        lambda x: legacy_op("unique", "Out", Port("Index", dtype="int32"), X=x, dtype=2),
        only=2,
        x=Values([5, 2, 5, 9, 2, 0]),
    ),
    Case(
        "unique_with_counts",
        lambda x: legacy_op("unique_with_counts", "Out", Port("Index"), Port("Count"), X=x, dtype=3),
        only=2,
        x=Values([5, 2, 5, 9, 2, 5]),
    ),
    Case(
        "searchsorted",
        searches,
        sequence=Values([1.0, 2.0, 2.0, 4.0, 7.0]).then([2.0]).then([0.0, 1.0, 2.0, 4.0]),
        values=Values([[0.0, 1.0, 2.0, 3.0], [4.0, 7.0, 8.0, 1.5], [NAN, INF, -INF, 5.0]]),
    ),
    Case(
        "searchsorted_rows",
        searches,
        sequence=Values([[1, 3, 3, 7], [-4, 0, 0, 0]]),
        values=Fixed[2, 30].free(1).astype("int64"),
    ),
    Case("searchsorted_mixed_types", searches, sequence=Values([1, 2, 3]), values=Values([1.5, 3.0, -0.5])),
    Case("searchsorted_in_nothing", searches, only=3, sequence=Values([1.0]).then([]), values=Fixed[3]),
    Case(
        "bucketize",
        lambda x, edges: [paddle.bucketize(x, edges), paddle.bucketize(x, edges, right=True)],
        x=TIES,
        edges=Values([0, 2, 3]),
    ),
    Case(
        "bincount",
        lambda x: [paddle.bincount(x), paddle.bincount(x, minlength=9)],
        x=Values([1, 4, 1, 0], "int32").then([12]),
    ),
    Case(
        "bincount_weights",
        lambda x, w: [paddle.bincount(x, w), paddle.bincount(x, w.astype("int32"))],
        x=Values([1, 4, 1, 0]),
        w=Fixed[4],
    ),
    Case("bincount_empty", lambda x: paddle.bincount(x, minlength=2), only=3, x=Values([3]).then([])),
    Case("histogram", lambda x: [paddle.histogram(x), paddle.histogram(x, 7, -1, 2)], x=BLOCK),
    Case(
        "histogram_integers",
        lambda x: [paddle.histogram(x, 4), paddle.histogram(x, 3, 1, 4)],
        x=Values([0, 1, 2, 3, 4, 5]).then([2, 2]),
    ),
    Case(
        "histogram_weights",
        lambda x, w: [paddle.histogram(x, 5, -1.5, 2.0, w, density) for density in (False, True)],
        only=3,
        x=BLOCK,
        w=BLOCK.between(0, 1),
    ),
    Case("histogram_density", lambda x: paddle.histogram(x, 5, density=True), only=3, x=BLOCK),
    Case(
        "histogramdd", lambda x: paddle.histogramdd(x, [3, 4], [-4.0, 4.0, -4.0, 4.0]), only=3, x=Fixed[20, 2]
    ),
]
