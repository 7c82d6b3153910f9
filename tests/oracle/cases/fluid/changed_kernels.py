"""Operators that Paddle 2 kept, and computes in another way."""

from paddle.fluid import layers

from cases._boxes import boxes, scores
from cases._numbers import pairs
from harness import Case, Fixed, Values, legacy_op

NUMBERS = Values([-6.0, -2.5, -1.0, -0.5, -0.25, 0.0, 0.25, 0.5, 1.0, 2.5, 6.0])
DIVISORS = [2, -2, 3, -7]
ROW_AND_MATRIX = {"x": Values([7, -7, 5]), "y": Values([[2, 30, 12], [3, 2, 4]])}
BOUNDS = [(-1, -9), (9, -6), (4, 0), (3, -1), (-2, -5), (2, -(2**31) + 1)]
SIZES = Values([[100, 160], [90, 70]], "int32")


def divisions(x, y):
    return [layers.elementwise_floordiv(x, y), layers.elementwise_mod(x, y)]


def with_each(operator, attribute, *values):
    return lambda x: [legacy_op(operator, X=x, **{attribute: value}) for value in values]


def backward(x):
    return [layers.strided_slice(x, [0], [a], [z], [step]) for a, z in BOUNDS for step in (-1, -2, -3)]


def backward_computed(x, starts, ends, steps):
    return layers.strided_slice(x, [0, 1], starts, ends, steps)


def yolo(x, sizes):
    return layers.yolo_box(x, sizes, [10, 13, 16, 30], 2, 0.3, 32)


def proposals(scores, deltas, info, anchors):
    """The second image is too small for any."""
    variances = layers.ones([3, 3, 2, 4], "float32")
    return layers.generate_proposals(scores, deltas, info, anchors, variances, 20, 10, 0.5, 6.0)


def from_source(program):
    program.version.version = 0


def as_before_1_6(program):
    from_source(program)
    program.ClearField("op_compatible_map")
    for op in program.blocks[0].ops:
        kept = [each for each in op.attrs if each.name != "op_device"]
        del op.attrs[:]
        op.attrs.extend(kept)


CASES = [
    Case("from_source", divisions, edit=from_source, **pairs([-7, 7], right=DIVISORS)),
    Case("before_1_6", divisions, edit=as_before_1_6, **pairs([-7, 7], right=DIVISORS)),
    Case("divisions", divisions, **pairs([-7, 7, 6, 0, -(2**60) - 1], right=DIVISORS)),
    Case("divisions_int32", divisions, **pairs([-7, 7, 6, 0, 2**31 - 1], "int32", DIVISORS)),
    Case("real_remainder", layers.elementwise_mod, **pairs([-7.5, 7.5, -1e-9, 0.0], right=[2.0, -2.0])),
    Case("lower_rank_first", divisions, **ROW_AND_MATRIX),
    Case(
        "power_of_lower_rank",
        layers.elementwise_pow,
        x=Fixed[3].between(0.5, 2),
        y=Fixed[2, 3].between(0.5, 2),
    ),
    Case("mean_of_integers", lambda x: layers.reduce_mean(x, 1), x=Values([[2**60 + 1, 3, 6], [-7, 2, 1]])),
    Case("leaky_relu", with_each("leaky_relu", "alpha", 2.0, 1.0, 0.1, -0.5), x=NUMBERS),
    Case("elu", with_each("elu", "alpha", 2.0, -0.5), x=NUMBERS),
    Case("hard_shrink", with_each("hard_shrink", "threshold", 0.5, -0.5), x=NUMBERS),
    Case("mish", with_each("mish", "threshold", 20.0, 1.0, -1.0), x=NUMBERS),
    Case("backward_slice", backward, x=Fixed[5, 2]),
    Case("backward_slice_free", backward, x=Fixed[5, 2].then(6, 2)),
    Case(
        "backward_slice_computed",
        backward_computed,
        x=Fixed[5, 6],
        starts=Values([4, 0], "int32").then([1, -1]),
        ends=Values([0, 5], "int32").then([4, -9]),
        steps=Values([-2, 2], "int32").then([2, -2]),
    ),
    Case("yolo_box", yolo, x=Fixed[2, 14, 3, 5].then(2, 14, 5, 3), sizes=SIZES),
    Case(
        "image_without_proposals",
        proposals,
        scores=scores((2, 2, 3, 3)),
        deltas=Fixed[2, 8, 3, 3].between(-0.3, 0.3),
        info=Values([[30.0, 30, 1], [3, 3, 1]]),
        anchors=boxes((3, 3, 2)),
    ),
]
