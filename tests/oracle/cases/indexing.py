import paddle
import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values, Weight, legacy_op

IDS = Values([[0, 1, 4], [2, 1, 3]]).then([[4, 0]])
CUBE = Fixed[3, 4, 5].then(3, 4, 2)
MASK = Values([[True, False, True], [False, False, True]]).then([[False, True, False], [True, True, True]])

CASES = [
    Case("index_select", lambda x, i: paddle.index_select(x, i, 1), x=Dynamic[2, 4], i=Values([3, 0, 0])),
    Case("embedding", F.embedding, ids=IDS, table=Weight[5, 3]),
    Case("embedding_padding", lambda ids, table: F.embedding(ids, table, 1), ids=IDS, table=Weight[5, 3]),
    Case("embedding_layer", paddle.nn.Embedding(5, 3, padding_idx=-1, sparse=True), ids=IDS.astype("int32")),
    Case(
        "lookup_table",
        lambda ids, table: legacy_op("lookup_table", W=table, Ids=ids, padding_idx=1),
        only=2,
        ids=Values([[[1], [4]]]),
        table=Weight[5, 3],
    ),
    Case(
        "gather",
        lambda x, i: [paddle.gather(x, i), paddle.gather(x, i, 2)],
        x=CUBE,
        i=Values([1, 0, 1]).then([0]),
    ),
    Case(
        "gather_by_scalar",
        lambda x, i: [paddle.gather(x, i), paddle.gather(x, i, 1)],
        x=CUBE,
        i=Values(2, "int32"),
    ),
    Case("gather_by_column", paddle.gather, x=CUBE, i=Values([[2], [0]])),
    Case(
        "gather_from_end",
        lambda x, i: [paddle.gather(x, i, -2), x[:, i]],
        only=3,
        x=CUBE,
        i=Values([-1, 0, -4]),
    ),
    Case(
        "gather_axis_tensor",
        lambda x, i: paddle.gather(x, i, paddle.full([1], 1, "int32")),
        x=CUBE,
        i=Values([3, 0]),
    ),
    Case("gather_nd", paddle.gather_nd, x=CUBE, i=Values([[[2, 3], [0, 1]]], "int32").then([[[1, 1]]])),
    Case("gather_nd_to_0d", paddle.gather_nd, x=Dynamic[2, 3], i=Values([1, 2])),
    Case("gather_nd_without_coordinates", paddle.gather_nd, x=Fixed[2, 3], i=Fixed[2, 0].astype("int64")),
    Case("index_sample", paddle.index_sample, x=Dynamic[2, 4], i=Values([[3, 0, 0], [1, 2, 3]], "int32")),
    Case(
        "take",
        lambda x, i: [paddle.take(x, i, mode) for mode in ["raise", "wrap", "clip"]],
        x=Fixed[2, 3],
        i=Values([[5, -2], [0, 1]]),
    ),
    Case(
        "take_along_axis",
        lambda x, i: [paddle.take_along_axis(x, i, axis) for axis in [0, -2]],
        x=Fixed[3, 4, 5],
        i=Fixed[3, 4, 1].astype("int64").between(0, 3),
    ),
    Case(
        "take_along_axis_of_part",
        lambda x, i: paddle.take_along_axis(x, i, 1, False),
        x=Fixed[3, 4, 5],
        i=Fixed[2, 6, 3].astype("int32").between(0, 4),
    ),
    Case(
        "take_along_dim",
        lambda x, i: paddle.take_along_dim(x, i, 1),
        only=3,
        x=Fixed[2, 4],
        i=Values([[3, -1], [0, 2]]),
    ),
    Case("nonzero", lambda x: [paddle.nonzero(x), paddle.nonzero(x, True), paddle.where(x)], x=MASK),
    Case(
        "nonzero_of_tiny_reals", paddle.nonzero, x=Values([1e-300, 0.0, -2.0, float("nan")]).astype("float64")
    ),
    Case("nonzero_of_nothing", paddle.nonzero, x=Values([[0, 1]]).then([[0, 0]])),
    Case("argwhere", lambda x: paddle.argwhere(x), only=3, x=MASK),
    Case("masked_select", paddle.masked_select, x=Dynamic[2, 3], mask=MASK.then([[False] * 3] * 2)),
    Case("masked_select_broadcasts", paddle.masked_select, x=Fixed[4, 1, 3], mask=MASK),
    Case("combinations", lambda x: paddle.combinations(x, 3), x=Fixed[5]),
    Case(
        "multiplex",
        lambda x, y, i: paddle.multiplex([x, y], i),
        x=Fixed[3, 2],
        y=Fixed[3, 2],
        i=Values([[1], [0], [1]], "int32"),
    ),
    Case("shard_index", lambda x: paddle.shard_index(x, 20, 3, 1, -5), x=Values([[6], [7], [13], [14]])),
    Case(
        "by_tensors",
        lambda x, i: [x[i], x[:, i], x[i, :, i], x[1:, i, i], x[0, i, None]],
        x=CUBE,
        i=Values([1, 0, 1]),
    ),
    Case("by_lists", lambda x: [x[[2, 0]], x[[[0], [2]], [1, 3]], x[[True, False, True]], x[True]], x=CUBE),
    Case("by_mask", lambda x, mask: [x[mask], x[..., 0][mask], x[:, mask[0]]], x=Fixed[2, 3, 4], mask=MASK),
]
