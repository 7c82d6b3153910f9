import paddle
from numpy import s_
from paddle.static import setitem

from harness import Case, Dynamic, Fixed, Values

ROWS = Values([2, 0, 2, 2]).then([1, 3, 0, 2])
MASK = Values([[True, False, True], [False, False, True]]).then([[False] * 3] * 2)
PLACES = Values([[0, 0, 3, 0], [2, 1, 2, 3]])


def reductions(x, places, values):
    return [
        paddle.put_along_axis(x, places, values, 1, reduce, include_self)
        for reduce in ["assign", "add", "mul", "multiply", "mean", "amax", "amin"]
        for include_self in [True, False]
    ]


def scatter_both_ways(x, rows, updates):
    return [paddle.scatter(x, rows, updates), paddle.scatter(x, rows, updates, overwrite=False)]


def put_both_ways(x, value, *indices):
    return [paddle.index_put(x, indices, value), paddle.index_put(x, indices, value, accumulate=True)]


CASES = [
    Case("scatter", scatter_both_ways, x=Dynamic[4, 3], rows=ROWS, updates=Fixed[4, 3].free(1)),
    Case(
        "scatter_sums_to_zero",
        scatter_both_ways,
        x=Fixed[3],
        rows=Values([1, 1], "int32"),
        updates=Values([2.0, -2.0]),
    ),
    Case("scatter_by_scalar", scatter_both_ways, x=Fixed[3, 2], rows=Values(1), updates=Fixed[2]),
    Case(
        "scatter_by_column",
        scatter_both_ways,
        x=Fixed[3, 2].astype("int64"),
        rows=Values([[1], [0]]),
        updates=Fixed[2, 2].astype("int64"),
    ),
    Case(
        "scatter_surplus_rows",
        scatter_both_ways,
        only=3,
        x=Fixed[3, 2],
        rows=Values([-1]),
        updates=Fixed[2, 2],
    ),
    Case(
        "scatter_nothing",
        scatter_both_ways,
        only=3,
        x=Fixed[3, 2],
        rows=Dynamic[0].astype("int64"),
        updates=Dynamic[0, 2],
    ),
    Case(
        "scatter_nd_add",
        paddle.scatter_nd_add,
        x=Fixed[3, 4, 2].free(0, 1),
        i=Values([[[1, 2], [0, 3]], [[1, 2], [2, 0]]], "int32"),
        updates=Fixed[2, 2, 2],
    ),
    Case(
        "scatter_nd_add_crowded",
        paddle.scatter_nd_add,
        x=Fixed[50, 64].astype("int32"),
        i=Fixed[4000, 1].astype("int64").between(0, 50),
        updates=Fixed[4000, 64].astype("int32"),
    ),
    Case(
        "scatter_nd_add_without_coordinates",
        paddle.scatter_nd_add,
        x=Fixed[2, 3],
        i=Fixed[2, 0].astype("int64"),
        updates=Fixed[2, 2, 3],
    ),
    Case(
        "scatter_nd",
        lambda i, updates: paddle.scatter_nd(i, updates, [3, 2]),
        i=Values([[1], [1], [0]]),
        updates=Fixed[3, 2],
    ),
    Case(
        "index_add",
        lambda x, i, y: [paddle.index_add(x, i, axis, y) for axis in [0, -1]],
        x=Fixed[4, 2, 4],
        i=ROWS,
        y=Fixed[4, 2, 4],
    ),
    Case(
        "index_add_float16",
        lambda x, i, y: paddle.index_add(x, i, 0, y),
        x=Fixed[4].astype("float16"),
        i=Values([3, 1]),
        y=Fixed[2].astype("float16"),
    ),
    Case("index_fill", lambda x, i: paddle.index_fill(x, i, 1, -1.5), x=Fixed[2, 4, 3], i=ROWS),
    Case("put_along_axis", reductions, x=Fixed[2, 5], places=PLACES, values=Fixed[2, 4]),
    Case(
        "put_along_axis_int64",
        reductions,
        x=Fixed[2, 5].astype("int64"),
        places=PLACES,
        values=Fixed[2, 4].astype("int64"),
    ),
    Case(
        "put_along_axis_broadcasts",
        lambda x, i: paddle.put_along_axis(x, i, paddle.full([1], 9.0), -2),
        x=Fixed[2, 3, 4],
        i=Values([[[2]], [[0]]]),
    ),
    Case(
        "put_along_axis_of_part",
        lambda x, i, y: paddle.put_along_axis(x, i, y, 0, "add", True, False),
        x=Fixed[4, 5],
        i=PLACES,
        y=Fixed[3, 5],
    ),
    Case(
        "scatter_along_axis",
        lambda x, i, y: [
            paddle.scatter_add(x, 1, i, y),
            paddle.scatter_reduce(x, 1, i, y, "prod"),
            paddle.scatter(x, 1, i, y),
        ],
        only=3,
        x=Fixed[2, 5],
        i=PLACES,
        y=Fixed[2, 4],
    ),
    Case(
        "index_put", put_both_ways, x=Fixed[4, 5], value=Fixed[3], i=Values([0, 3, -1]), j=Values([1, 4, 0])
    ),
    Case(
        "index_put_broadcasts",
        put_both_ways,
        x=Dynamic[4, 5, 2],
        value=Fixed[3, 1],
        i=Values([[0], [2]], "int32"),
        j=Values([1, 4, 0], "int32"),
    ),
    Case(
        "index_put_repeats",
        lambda x, i, y: paddle.index_put(x, (i,), y, True),
        x=Fixed[4, 2],
        i=ROWS,
        y=Fixed[4, 2],
    ),
    Case("index_put_mask_scalar", put_both_ways, x=Fixed[2, 3, 4], value=Fixed[1], mask=MASK),
    Case("index_put_mask_row", put_both_ways, x=Fixed[2, 3, 4], value=Fixed[4], mask=MASK),
    Case(
        "index_put_mask_values",
        put_both_ways,
        x=Fixed[2, 3],
        value=Fixed[3],
        mask=Values([[True, False, True], [False, False, True]]),
    ),
    Case(
        "index_put_mask_and_indices",
        put_both_ways,
        x=Fixed[3, 4],
        value=Fixed[2],
        mask=Values([True, False, True]),
        j=Values([3, 1]),
    ),
    Case(
        "assign_by_tensors",
        lambda x, i, y: [
            setitem(x * 2, index, y) for index in [s_[i], s_[:, i], s_[1:, i, 0], s_[i, :2, [1, 0]]]
        ],
        x=Fixed[3, 4, 2],
        i=Values([2, 0]),
        y=Fixed[2],
    ),
    Case(
        "assign_by_mask",
        lambda x, mask: [setitem(x * 2, mask, 9.0), setitem(x * 3, s_[:, mask[0]], 7.0)],
        x=Fixed[2, 3],
        mask=MASK,
    ),
    Case(
        "masked_fill",
        lambda x, mask, y: [paddle.masked_fill(x, mask, float("-inf")), paddle.masked_fill(x, mask, y)],
        x=Fixed[2, 3],
        mask=MASK,
        y=Fixed[()],
    ),
    Case(
        "masked_fill_broadcasts",
        lambda x, mask: paddle.masked_fill(x, mask, 4),
        x=Dynamic[4, 2, 3].astype("int64"),
        mask=MASK,
    ),
    Case(
        "masked_scatter",
        lambda *xs: paddle.masked_scatter(*xs),
        only=3,
        x=Fixed[2, 3],
        mask=MASK,
        values=Fixed[2, 4],
    ),
]
