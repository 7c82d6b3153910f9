import paddle
import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values, legacy_op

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
]
