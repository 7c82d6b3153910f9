"""Operators on tensors that Paddle 2 renamed, changed or dropped."""

from paddle import fluid
from paddle.fluid import layers

from harness import Case, Dynamic, Fixed, Values, legacy_op

IMAGE = Fixed[2, 3, 4, 5].then(1, 3, 4, 5)
COLUMN = Values([[0], [3], [1]])


def pad2d_in_every_mode(x, paddings=(1, 0, 2, 1)):
    return [
        layers.pad2d(x, paddings, mode, 1.5, layout)
        for mode in ["constant", "reflect", "edge"]
        for layout in ["NCHW", "NHWC"]
    ]


def without_xshape(x):
    return [
        legacy_op("flatten", X=x, axis=2),
        legacy_op("transpose", X=x, axis=[2, 0, 1]),
        legacy_op("squeeze", X=x, axes=[1]),
        legacy_op("unsqueeze", X=x, axes=[0, -1]),
    ]


CASES = [
    Case("without_xshape", without_xshape, x=Fixed[2, 1, 3]),
    Case("flatten", lambda x: [layers.flatten(x, axis) for axis in [0, 1, 4]], x=IMAGE),
    Case(
        "reshape_actual_shape",
        lambda x, shape: layers.reshape(x, [-1, 6], shape),
        x=Fixed[2, 6],
        shape=Values([3, 4], "int32"),
    ),
    Case("expand", lambda x: layers.expand(x, [2, 1, 1, 3]), x=IMAGE),
    Case(
        "expand_computed",
        lambda x, n: [layers.expand(x, n), layers.expand(x, [n[1], 2])],
        x=Fixed[2, 3],
        n=Values([2, 3], "int32"),
    ),
    Case("expand_as", layers.expand_as, x=Fixed[2, 3], y=Fixed[4, 9]),
    Case("eye", lambda x: x + layers.eye(2, 3, [4]), x=Fixed[3]),
    Case("diag", layers.diag, x=Fixed[3]),
    Case(
        "ranges",
        lambda x: [x + layers.range(1, 7, 2, "float32"), x + layers.linspace(0, 1, 3, "float32")],
        x=Fixed[3],
    ),
    Case("zeros_like", lambda x: [layers.zeros_like(x), layers.ones_like(x)], x=IMAGE),
    Case("size", lambda x: [legacy_op("size", Input=x), layers.shape(x)], x=IMAGE),
    Case(
        "one_hot", lambda x: [layers.one_hot(x, 4), layers.one_hot(x, 3, True), fluid.one_hot(x, 4)], x=COLUMN
    ),
    Case(
        "embedding",
        lambda x: [layers.embedding(x, [4, 2], padding_idx=-1), fluid.embedding(x, [4, 2], True)],
        x=COLUMN,
    ),
    Case("gather", lambda x, i: layers.gather(x, i, overwrite=False), x=Fixed[4, 2], i=COLUMN),
    Case(
        "scatter",
        lambda x, i, y: layers.scatter(x, i, y, overwrite=False),
        x=Fixed[4, 2],
        i=Values([1, 3, 1]),
        y=Fixed[3, 2],
    ),
    Case("where", layers.where, x=Values([[True, False], [True, True]])),
    Case("index_to_one_element", lambda x: [x[1], x[-1], x[::-1]], x=Fixed[3]),
    Case("roll", lambda x: legacy_op("roll", X=x, shifts=[1, -2], dims=[1, 3]), x=IMAGE),
    Case("flip", lambda x: [legacy_op("flip", X=x, dims=[1, -1]), layers.reverse(x, 2)], x=IMAGE),
    Case("unstack", lambda x: layers.unstack(x, 1), x=IMAGE),
    Case(
        "crop",
        lambda x: [
            layers.crop(x, [-1, 2, 2, 3], [0, 1, 2, 0]),
            layers.crop_tensor(x, [1, 2, -1, 3], [0, 1, 2, 0]),
        ],
        x=IMAGE,
    ),
    Case("pad2d", pad2d_in_every_mode, x=IMAGE),
    Case(
        "pad2d_by_tensor",
        pad2d_in_every_mode,
        x=IMAGE,
        paddings=Values([1, 0, 2, 1], "int32").then([0, 2, 0, 1]),
    ),
    Case(
        "pad_constant_like",
        lambda x, y: layers.pad_constant_like(x, y, 1.5),
        x=Dynamic[3, 4],
        y=Dynamic[2, 4].then(3, 1),
    ),
]
