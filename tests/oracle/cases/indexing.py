import paddle
import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values, Weight

IDS = Values([[0, 1, 4], [2, 1, 3]]).then([[4, 0]])


def with_block_set(x):
    return paddle.static.setitem(x * 2, (slice(None), slice(1, 3), slice(-2, None)), 5.0)


CASES = [
    Case("slice", lambda x: paddle.slice(x, [1, 2], [1, -3], [100, -1]), x=Dynamic[2, 3, 4].then(1, 5, 6)),
    Case("slice_drops_axis", lambda x: x[:, -1], x=Dynamic[2, 3, 4].then(1, 5, 2)),
    Case("slice_to_0d", lambda x: x[1], x=Dynamic[3]),
    Case(
        "slice_computed_end", lambda x, y: x[:, : paddle.shape(y)[0]], x=Dynamic[2, 6], y=Dynamic[3].then(5)
    ),
    Case("strided_slice", lambda x: x[:, 1::2, ::2], x=Dynamic[2, 5, 4].then(1, 4, 7)),
    Case("strided_slice_backwards", lambda x: x[:, ::-1], x=Dynamic[2, 5]),
    Case("index_select", lambda x, i: paddle.index_select(x, i, 1), x=Dynamic[2, 4], i=Values([3, 0, 0])),
    Case("embedding", F.embedding, ids=IDS, table=Weight[5, 3]),
    Case("embedding_padding", lambda ids, table: F.embedding(ids, table, 1), ids=IDS, table=Weight[5, 3]),
    Case("set_value", with_block_set, x=Fixed[2, 4, 5]),
]
