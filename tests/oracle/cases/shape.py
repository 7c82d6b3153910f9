import paddle
import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values, legacy_op, pir_op

EAGER_ONLY = "in dynamic graph mode"

CASES = [
    Case("shape", paddle.shape, x=Dynamic[2, 3].then(4, 1)),
    Case("reshape", lambda x: x.reshape([-1, 6]), x=Dynamic[2, 3, 4].then(1, 6, 1)),
    Case("reshape_keeps_axis", lambda x: x.reshape([0, -1, 2]), x=Dynamic[2, 3, 4].then(3, 1, 2)),
    Case("reshape_computed", lambda x: x.reshape([paddle.shape(x)[1], -1]), x=Dynamic[2, 3, 4].then(1, 5, 2)),
    Case("reshape_by_tensor", paddle.reshape, x=Dynamic[2, 6], shape=Values([3, 4], "int32").then([-1, 2])),
    Case("flatten", lambda x: paddle.flatten(x, 1), x=Dynamic[2, 3, 4].then(1, 2, 2)),
    Case("flatten_middle", lambda x: paddle.flatten(x, 1, 2), x=Dynamic[2, 3, 4, 5].then(1, 2, 2, 3)),
    Case("flatten_to_matrix", lambda x: legacy_op("flatten2", X=x, axis=2), only=2, x=Dynamic[2, 3, 4, 5]),
    Case("squeeze", lambda x: paddle.squeeze(x, [1, -1]), x=Fixed[2, 1, 3, 1].then(1, 1, 2, 1)),
    Case("squeeze_leaves_longer_axis", lambda x: paddle.squeeze(x, [0, 1]), x=Fixed[2, 1, 3]),
    Case("unsqueeze", lambda x: paddle.unsqueeze(x, [1, 2]), x=Dynamic[2, 3]),
    Case("unsqueeze_last", lambda x: paddle.unsqueeze(x, -1), x=Dynamic[2, 3]),
    Case("transpose", lambda x: x.transpose([0, 2, 3, 1]), x=Dynamic[2, 3, 4, 5]),
    Case("concat", lambda x, y: paddle.concat([x, y, x], -1), x=Dynamic[2, 3], y=Dynamic[2, 1].then(2, 4)),
    Case("stack", lambda x, y: paddle.stack([x, y], -2), x=Dynamic[2, 3], y=Dynamic[2, 3]),
    Case("split_evenly", lambda x: paddle.split(x, 3, 1), x=Dynamic[2, 6].then(1, 3)),
    Case("split_sections", lambda x: paddle.split(x, [1, -1, 2], 1), x=Fixed[2, 7].then(3, 7)),
    Case("expand", lambda x: paddle.expand(x, [2, -1, 4]), x=Fixed[3, 1].then(2, 1)),
    Case(
        "expand_computed",
        lambda x, y: paddle.expand(x, [paddle.shape(y)[0], 3]),
        x=Fixed[1, 3],
        y=Dynamic[4].then(2),
    ),
    Case("roll", lambda x: paddle.roll(x, [-1, 2], [1, 2]), x=Fixed[2, 4, 5].then(1, 4, 5)),
    Case("temporal_shift", lambda x: F.temporal_shift(x, 3, 0.125), x=Fixed[6, 16, 2, 2].then(3, 16, 2, 2)),
    Case(
        "reshape_0d",
        lambda x: [x.reshape([1, 1]), x.reshape([-1]).reshape([]), paddle.flatten(x)],
        x=Fixed[()],
    ),
    Case(
        "reshape_empty_batch",
        lambda x: [x.reshape([-1, 6]), x.reshape([0, 12]), paddle.flatten(x, 1)],
        only=3,
        x=Fixed[2, 3, 4].then(0, 3, 4),
    ),
    Case(
        "reshape_empty",
        lambda x: [x.reshape([0, 0, 5]), x.reshape([0, -1]), paddle.flatten(x, 0, 1)],
        only=3,
        x=Fixed[2, 0, 4],
    ),
    Case(
        "flatten_empty_axis",
        lambda x: [paddle.flatten(x, 0, 1), paddle.flatten(x, 0, 2), paddle.flatten(x)],
        only=3,
        x=Fixed[2, 3, 4, 2].then(2, 0, 4, 2),
    ),
    Case("ravel", lambda x: paddle.ravel(x), only=3, x=Dynamic[2, 3]),
    Case("unflatten", lambda x: paddle.unflatten(x, 1, [2, 3]), x=Fixed[2, 6].then(1, 6)),
    Case("squeeze_all", paddle.squeeze, x=Fixed[1, 3, 1]),
    Case(
        "squeeze_to_0d",
        lambda x: paddle.unsqueeze(paddle.squeeze(x, 0), [0, 0]),
        warns=["RANK_ASSUMED"],
        x=Dynamic[1],
    ),
    Case("unsqueeze_by_tensor", lambda x: paddle.unsqueeze(x, paddle.full([1], 1, "int32")), x=Dynamic[2, 3]),
    Case(
        "atleast",
        lambda x, y: [paddle.atleast_1d(x, y), paddle.atleast_2d(x, y), paddle.atleast_3d(x, y)],
        x=Fixed[()],
        y=Dynamic[3],
    ),
    Case(
        "sizes", lambda x: [paddle.numel(x), paddle.rank(x), paddle.is_empty(x)], x=Dynamic[2, 3].then(0, 4)
    ),
    Case(
        "moveaxis",
        lambda x: [paddle.moveaxis(x, [0, 1], [-1, 0]), paddle.transpose(x, [2, 0, 1]), paddle.t(x[0])],
        x=Dynamic[2, 3, 4],
    ),
    Case(
        "swapaxes",
        lambda x: [
            paddle.swapaxes(x, 0, 2),
            paddle.swapdims(x, 0, -2),
            paddle.permute(x, [1, 2, 0]),
            paddle.matrix_transpose(x),
        ],
        only=3,
        x=Dynamic[2, 3, 4],
    ),
    Case("concat_with_empty", lambda x, y: paddle.concat([x, y]), x=Fixed[2, 3], y=Fixed[1, 3].then(0, 3)),
    Case(
        "concat_aliases",
        lambda x: [paddle.cat([x, x], 1), paddle.concatenate([x, x])],
        only=3,
        x=Dynamic[2, 3],
    ),
    Case("stack_0d", lambda x, y: paddle.stack([x, y]), x=Fixed[()], y=Fixed[()]),
    Case(
        "named_stacks",
        lambda x, y: [
            paddle.hstack([x, y]),
            paddle.vstack([x, y]),
            paddle.dstack([x, y]),
            paddle.column_stack([x, y]),
            paddle.row_stack([x, y]),
        ],
        only=3,
        x=Fixed[2, 3],
        y=Fixed[2, 3],
    ),
    Case(
        "split_computed_sections",
        lambda x, n: paddle.split(x, [n, -1, 1], -1),
        x=Dynamic[2, 7],
        n=Values([2], "int32").then([4]),
    ),
    Case("chunk", lambda x: paddle.chunk(x, 2, -1), x=Fixed[2, 6].then(1, 6)),
    Case("vsplit", lambda x: paddle.vsplit(x, 2), x=Fixed[4, 3]),
    Case(
        "named_splits",
        lambda x: [paddle.tensor_split(x, 3, 1), paddle.hsplit(x, [1, 3]), paddle.dsplit(x, 2)],
        only=3,
        x=Fixed[2, 5, 4],
    ),
    Case(
        "unbind", lambda x: [paddle.unbind(x, -1), paddle.unbind(x[0, 0])[1]], x=Fixed[2, 4, 3].then(1, 2, 3)
    ),
    Case("unstack", lambda x: paddle.unstack(x, 1), x=Fixed[2, 3].then(1, 3)),
    Case(
        "partial_concat",
        lambda x, y: [
            legacy_op("partial_concat", X=[x, y], start_index=s, length=n)
            for s, n in [(1, 2), (-2, 2), (-3, -1)]
        ],
        only=2,
        x=Fixed[2, 5],
        y=Fixed[2, 5],
    ),
    Case(
        "partial_sum",
        lambda x, y: [legacy_op("partial_sum", X=[x, y, x], start_index=1, length=n) for n in [2, -1]],
        only=2,
        x=Fixed[2, 5],
        y=Fixed[2, 5],
    ),
    Case(
        "expand_by_tensor", paddle.expand, x=Dynamic[3, 1], shape=Values([2, -1, 4], "int32").then([1, 3, 2])
    ),
    Case(
        "expand_as",
        lambda x, y: paddle.expand_as(x, y),
        x=Fixed[3, 1].astype("bool"),
        y=Fixed[2, 3, 4].then(1, 3, 4),
    ),
    Case(
        "expand_as_declared",
        lambda x: legacy_op("expand_as_v2", X=x, target_shape=[2, 3, 4]),
        only=2,
        x=Fixed[3, 1],
    ),
    Case("broadcast_to", lambda x: paddle.broadcast_to(x, [2, 3]), x=Fixed[()]),
    Case(
        "broadcast_tensors",
        lambda *xs: paddle.broadcast_tensors(xs),
        x=Fixed[3, 1].then(1, 1),
        y=Fixed[2, 1, 4],
        z=Fixed[1],
    ),
    Case(
        "tile",
        lambda x: [paddle.tile(x, [2]), paddle.tile(x, [2, 1, 3]), paddle.tile(x, [1, 1])],
        x=Dynamic[2, 3].then(1, 2),
    ),
    Case(
        "tile_computed",
        lambda x, n: [paddle.tile(x, [n[0], 2]), paddle.tile(x, n)],
        x=Fixed[2, 3].astype("bool"),
        n=Values([2, 1], "int32").then([1, 3]),
    ),
    Case("tile_0d", lambda x: [paddle.tile(x, []), paddle.tile(x, [2, 3])], x=Fixed[()]),
    Case("meshgrid", paddle.meshgrid, x=Dynamic[2].then(1), y=Fixed[3], z=Dynamic[4]),
    Case("cartesian_prod", lambda x, y: paddle.cartesian_prod([x, y]), only=3, x=Fixed[2], y=Fixed[3]),
    Case(
        "repeat_interleave",
        lambda x: [paddle.repeat_interleave(x, 2, axis) for axis in [None, 0, 1]],
        x=Dynamic[2, 3].then(1, 2),
    ),
    Case(
        "repeat_interleave_by_tensor",
        lambda x, n: paddle.repeat_interleave(x, n, 1),
        x=Fixed[2, 4],
        n=Values([2, 1, 3, 1], "int32").then([0, 2, 0, 0]),
    ),
    Case(
        "flip",
        lambda x: [paddle.flip(x, 0), paddle.flip(x, [2, -2, 1]), paddle.reverse(x, [-1])],
        x=Dynamic[2, 3, 4].then(1, 2, 5),
    ),
    Case("reverse", lambda x: legacy_op("reverse", X=x, axis=[0, -1]), only=2, x=Dynamic[2, 3, 4]),
    Case("reverse_operator", lambda x: pir_op("reverse", x, [0, -1]), only=3, x=Dynamic[2, 3, 4]),
    Case("rot90", lambda x: [paddle.rot90(x, turns, [1, 2]) for turns in [1, 2, 3]], x=Dynamic[2, 3, 4]),
    Case("roll_flat", lambda x: [paddle.roll(x, 7), paddle.roll(x, -1)], x=Dynamic[2, 3].then(1, 4)),
    Case("roll_empty", lambda x: paddle.roll(x, 2), only=3, x=Dynamic[2, 3].then(3, 0).then(0, 2)),
    Case(
        "roll_by_tensor",
        lambda x, n: paddle.roll(x, n, [0, -1]),
        x=Dynamic[3, 4],
        n=Values([1, -6]).then([0, 4]),
    ),
    Case(
        "temporal_shift_channels_last",
        lambda x: F.temporal_shift(x, 2, 0.3, data_format="NHWC"),
        x=Fixed[4, 2, 2, 7].then(2, 2, 2, 10),
    ),
    Case("as_strided", lambda x: paddle.as_strided(x, [2, 2], [1, 2]), unsavable=EAGER_ONLY, x=Fixed[2, 3]),
    Case("view", lambda x: paddle.view(x, [6]), unsavable=EAGER_ONLY, x=Fixed[2, 3]),
    Case("view_as", lambda x: paddle.view_as(x, x), unsavable=EAGER_ONLY, x=Fixed[2, 3]),
    Case("unfold", lambda x: paddle.unfold(x, 1, 2, 1), unsavable=EAGER_ONLY, x=Fixed[2, 3]),
    Case("narrow", lambda x: paddle.narrow(x, 1, 1, 2), only=3, unsavable="strides", x=Fixed[2, 3]),
    Case("repeat_interleave_last_axis", lambda x: paddle.repeat_interleave(x, 3, -1), only=3, x=Fixed[2, 3]),
]
