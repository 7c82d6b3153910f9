import numpy as np
import paddle
from numpy import s_
from paddle.static import setitem

from harness import PADDLE, Case, Dynamic, Fixed, Values, legacy_op

CUBE = Dynamic[3, 4, 5].then(2, 6, 4)
# Starts and ends for a step of -2. Paddle 2 and 3 differ on those that end at -1 or before the first element.
BACKWARD = [(3, 0), (3, -1), (9, -9), (-1, -4), (2, -6), (-2, -(2**31) + 1)]


def backward_slices(x):
    return [paddle.strided_slice(x, [1], [start], [end], [-2]) for start, end in BACKWARD]


def backward_assignments(x):
    return [setitem(x * 2, s_[:, start:end:-2], 9.0) for start, end in BACKWARD]


def assignments(*indices):
    return lambda x, value: [setitem(x * 2, index, value) for index in indices]


def filled_in_loop(x, n):
    x = x * 2
    for i in range(n):
        x[:, i] = x[:, i + 1] + 1
    return x


CASES = [
    Case(
        "slice_names_an_axis_twice",
        lambda x: [
            paddle.slice(x, [1, 1], [0, 1], [3, 2]),
            paddle.strided_slice(x, [2, 2], [0, 1], [2, 4], [1, 2]),
        ],
        x=Fixed[2, 3, 4],
    ),
    Case("slice", lambda x: paddle.slice(x, [1, 2], [1, -3], [100, -1]), x=Dynamic[2, 3, 4].then(1, 5, 6)),
    Case("slice_drops_axis", lambda x: x[:, -1], x=Dynamic[2, 3, 4].then(1, 5, 2)),
    Case("slice_to_0d", lambda x: x[1], x=Dynamic[3]),
    Case(
        "slice_computed_end", lambda x, y: x[:, : paddle.shape(y)[0]], x=Dynamic[2, 6], y=Dynamic[3].then(5)
    ),
    Case(
        "slice_by_tensors",
        lambda x, starts, ends: paddle.slice(x, [0, -1], starts, ends),
        x=CUBE,
        starts=Values([1, -9], "int32").then([0, 2]),
        ends=Values([9, -1], "int32"),
    ),
    Case("slice_to_nothing", lambda x: [x[:, 3:1], x[9:]], only=3, x=CUBE),
    Case("index_by_scalar_tensor", lambda x, i: [x[i], x[:, i:], x[:, :, i]], x=CUBE, i=Values(1).then(-2)),
    Case(
        "index_with_none",
        lambda x: [x[None, 1, ..., None, ::2], x[..., None], x[-1, ::-1, 0]],
        warns=["OUTPUT_RANK_VARIES", "RANK_ASSUMED"] if PADDLE == 3 else [],
        x=CUBE,
    ),
    Case("strided_slice", lambda x: x[:, 1::2, ::2], x=Dynamic[2, 5, 4].then(1, 4, 7)),
    Case("strided_slice_backwards", lambda x: [x[:, ::-1], x[::-2, 3:0:-1]], x=Dynamic[2, 5].then(3, 4)),
    Case("strided_slice_backward_bounds", backward_slices, x=Dynamic[2, 5].then(1, 8)),
    Case("strided_slice_backward_bounds_fixed", backward_slices, x=Fixed[2, 5]),
    Case(
        "strided_slice_backwards_to_nothing",
        lambda x: [x[-9::-1], paddle.strided_slice(x, [0], [2], [2**31 - 1], [-1])],
        only=3,
        x=Dynamic[5],
    ),
    Case(
        "strided_slice_by_tensors",
        lambda x, *bounds: paddle.strided_slice(x, [1], *bounds),
        x=Dynamic[2, 6],
        starts=Values([1], "int32").then([4]).then([5]),
        ends=Values([5], "int32").then([-1]).then([-9]),
        steps=Values([2], "int32").then([-1]).then([-1]),
    ),
    Case(
        "crop", lambda x: [paddle.crop(x, [2, -1, 2], [0, 1, 2]), paddle.crop(x, [1, 2, 3])], x=Fixed[3, 4, 5]
    ),
    Case(
        "crop_by_tensors",
        paddle.crop,
        x=Fixed[4, 5],
        shape=Values([2, 3], "int32").then([1, -1]),
        offsets=Values([1, 2], "int32").then([3, 1]),
    ),
    Case(
        "crop_like",
        lambda x, y: legacy_op("crop", X=x, Y=y, offsets=[1, 2]),
        only=2,
        x=Fixed[4, 5],
        y=Fixed[2, 3],
    ),
    Case("set_value", lambda x: setitem(x * 2, s_[:, 1:3, -2:], 5.0), x=Fixed[2, 4, 5]),
    Case(
        "set_value_array",
        lambda x: [setitem(x * 2, index, np.array([1, 2, 3], "int32")) for index in [s_[0], s_[...]]],
        x=Fixed[2, 3].astype("int32"),
    ),
    Case(
        "set_value_bool",
        lambda x: setitem(paddle.logical_not(x), s_[1:, ::2], True),
        x=Dynamic[3, 4].astype("bool"),
    ),
    Case(
        "set_value_tensor",
        assignments(s_[0, :2], s_[:2, -1], s_[:, 3:1:-1], s_[..., 1:4:2, :]),
        x=Fixed[3, 4, 5].then(2, 6, 5),
        value=Fixed[2, 1],
    ),
    Case(
        "set_value_with_none",
        assignments(s_[:2, None, 1], s_[None, 1:3, None, 0], s_[1, :2, None, :]),
        x=Fixed[3, 4, 5],
        value=Fixed[2, 1, 5],
    ),
    Case("set_value_surplus_axes", assignments(s_[0, 1]), x=Fixed[3, 4, 5], value=Fixed[1, 1, 5]),
    Case("set_value_backward_bounds", backward_assignments, x=Dynamic[2, 5].then(1, 8)),
    Case(
        "set_value_nowhere",
        lambda x, i: setitem(x * 2, s_[:, i:2], 9.0),
        x=Dynamic[2, 5],
        i=Values(2).then(0),
    ),
    Case(
        "set_value_computed_index",
        lambda x, i, y: setitem(x * 2, s_[:, i], y),
        x=Dynamic[2, 5],
        i=Values(3).then(-2),
        y=Dynamic[2],
    ),
    Case(
        "set_value_at_computed_index",
        lambda x, y, i: [
            paddle.static.setitem(x * 1, index, y) for index in [(slice(None), i), (i, slice(1, 3)), (i, i)]
        ],
        x=Fixed[2, 3, 4].free(1),
        y=Fixed[4],
        i=Values(1).then(-2).then(3).then(-4).then(-5).then(7),
    ),
    Case(
        "set_value_in_loop",
        filled_in_loop,
        jit=True,
        warns=["LOOP_RANK_RAISED"] if PADDLE == 2 else [],
        x=Fixed[2, 5],
        n=Values(3).then(1),
    ),
    Case("select_scatter", lambda x, y: paddle.select_scatter(x, y, 1, 2), x=Fixed[2, 3, 4], y=Fixed[2, 4]),
    Case(
        "slice_scatter",
        lambda x, y: paddle.slice_scatter(x, y, [0, 1], [0, 1], [2, 6], [1, 2]),
        only=3,
        x=Fixed[3, 6],
        y=Fixed[2, 3],
    ),
    # Paddle 3 writes this end in the old format too. Paddle 2 would run it without the first element.
    Case(
        "backwards_in_old_format",
        lambda x: paddle.strided_slice(x, [1], [2**31 - 1], [-(2**31)], [-1]),
        only=2,
        cpu_twin=lambda x: x[:, ::-1],
        x=Dynamic[2, 5],
    ),
]
