"""Operators that only move elements, on rare element types and on empty and 0-D tensors."""

import paddle
from numpy import s_
from paddle.static import setitem

from harness import Case, Fixed, Values

ROWS = Values([2, 0, 2])


def rearranged(x):
    return [
        x.reshape([-1]),
        x.transpose([1, 0]),
        paddle.concat([x, x]),
        paddle.stack([x, x]),
        paddle.split(x, [1, 2]),
        x[1:, -1],
        paddle.expand(x, [2, 3, 4]),
        paddle.full_like(x, 1),
    ]


def indexed(x, rows):
    return [
        paddle.gather(x, rows),
        x[rows],
        paddle.index_put(x, (rows,), x[0]),
        paddle.masked_fill(x, rows[:, None] > 0, 1),
    ]


def moved(x):
    return [
        paddle.tile(x, [1, 2]),
        x[::-1, ::2],
        paddle.flip(x, 1),
        paddle.tril(x),
        setitem(x.clone(), s_[1:, 0], x[0, 0]),
    ]


CASES = [
    *[
        Case(f"rearranged_{t}", rearranged, only=3, x=Fixed[3, 4].free(1).astype(t))
        for t in ["bool", "int8", "int16", "float16"]
    ],
    *[
        Case(f"indexed_{t}", indexed, only=3, x=Fixed[3, 4].astype(t), rows=ROWS)
        for t in ["bool", "uint8", "int8", "int16"]
    ],
    *[Case(f"moved_{t}", moved, only=3, x=Fixed[3, 4].astype(t)) for t in ["bool", "float64"]],
    Case(
        "rearranged_bfloat16",
        lambda x: [
            y.astype("float32") for y in [x.astype("bfloat16").reshape([-1]), x.astype("bfloat16")[1:, -1]]
        ],
        only=3,
        min_opset=13,
        x=Fixed[3, 4],
    ),
    Case("to_host", lambda x: x.cpu() * 2, x=Fixed[3]),
    Case(
        "split_empty",
        lambda x: [paddle.split(x, 2, 1), paddle.split(x, 2, 0), paddle.split(x, [0, 4], 1)],
        only=3,
        x=Fixed[2, 4].then(0, 4),
    ),
    Case(
        "moved_empty",
        lambda x: [
            paddle.tile(x, [2, 2]),
            paddle.flip(x, 0),
            paddle.tril(x),
            paddle.repeat_interleave(x, 2, 0),
            paddle.nonzero(x),
            paddle.unbind(x, 1),
            paddle.nn.functional.pad(x, [1, 0, 1, 1]),
        ],
        only=3,
        x=Fixed[2, 3].then(0, 3),
    ),
    Case(
        "indexed_by_nothing",
        lambda x, i: [
            paddle.gather(x, i),
            x[i],
            x[:, i],
            paddle.index_put(x, (i,), x[0]),
            paddle.index_add(x, i, 0, x[i]),
        ],
        only=3,
        x=Fixed[2, 3],
        i=Fixed[1].then(0).astype("int64").between(0, 2),
    ),
    Case(
        "nothing_indexed",
        lambda x, i: [paddle.gather(x, i), x[i], paddle.masked_select(x, x > 0)],
        only=3,
        x=Fixed[2, 3].then(0, 3),
        i=Fixed[1].then(0).astype("int64").between(0, 2),
    ),
    Case(
        "along_0d",
        lambda x, i: [
            paddle.roll(x, 1),
            paddle.flip(x, []),
            paddle.masked_select(x, x > -9),
            paddle.transpose(x, []),
            paddle.repeat_interleave(x, 2),
            paddle.nn.functional.one_hot(i, 2),
            paddle.diagflat(x),
            paddle.squeeze(x, 0),
            paddle.numel(x),
        ],
        x=Fixed[()],
        i=Values(0),
    ),
]
