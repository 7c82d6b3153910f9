"""Axes that are inputs of the model."""

import paddle

from harness import Case, Dynamic, Fixed, Values, legacy_op, pir_op

AXIS = Values([1], "int32").then([0]).then([-1])
# The kernels of split, and of gather in Paddle 2, misread an axis that counts from the end.
FORWARD = Values([1], "int32").then([0])
AXES = Values([0, 2], "int32").then([-1, 0])
INDEX = Values([1, 0, 1])


def reverse(x, axes):
    result = legacy_op("reverse", X=x, axis=[0])
    result.op.desc.set_var_attr("axis", axes.desc)
    return result


CASES = [
    Case("concat", lambda x, axis: paddle.concat([x, x + 1], axis), x=Dynamic[2, 3, 4], axis=AXIS),
    Case(
        "concat_on_the_one_axis_that_fits",
        lambda x, y, axis: paddle.concat([x, y], axis),
        x=Fixed[2, 3],
        y=Fixed[2, 4],
        axis=Values([1], "int32").then([-1]),
    ),
    Case("split", lambda x, axis: paddle.split(x, 2, axis), x=Dynamic[2, 4, 6], axis=FORWARD),
    Case("split_fixed", lambda x, axis: paddle.split(x, 2, axis), x=Fixed[2, 4, 3, 6], axis=FORWARD),
    Case("split_sections", lambda x, axis: paddle.split(x, [2, -1], axis), x=Fixed[3, 4, 1, 6], axis=FORWARD),
    Case("gather", paddle.gather, x=Dynamic[2, 3, 4], index=INDEX, axis=FORWARD),
    Case("gather_from_the_end", paddle.gather, only=3, x=Dynamic[2, 3, 4], index=INDEX, axis=AXIS),
    Case("gather_constant", paddle.gather, x=Fixed[2, 3, 1, 4], index=INDEX.as_weight(), axis=FORWARD),
    Case("unsqueeze", paddle.unsqueeze, x=Dynamic[2, 4], axis=AXIS),
    Case("unsqueeze_twice", paddle.unsqueeze, x=Fixed[2, 4], axes=AXES),
    Case("squeeze", paddle.squeeze, warns=["RANK_ASSUMED"], x=Fixed[1, 1, 3, 1], axis=AXIS),
    Case("squeeze_twice", paddle.squeeze, warns=["RANK_ASSUMED"], x=Dynamic[1, 3, 1, 1], axes=AXES),
    Case("reverse", reverse, only=2, x=Fixed[2, 3, 4, 2], axes=AXES),
    Case("reverse_pir", lambda x, axes: pir_op("reverse", x, axes), only=3, x=Fixed[2, 3, 4, 2], axes=AXES),
]
