"""Operands that are absent, broadcast or far out, and results that nothing reads, in ONNX Runtime."""

import paddle
import paddle.nn.functional as F
from paddle.static.nn import while_loop

from harness import Case, Dynamic, Fixed, Values, Weight

EMPTY_BATCH = Fixed[2, 3, 4].then(0, 3, 4)


def unread_counter(x, trips):
    y = F.interpolate(x.abs(), size=[1, 1])
    return while_loop(lambda i, _: i < trips, lambda i, z: (i + 1, z + z), [paddle.zeros([1], "int64"), y])[1]


def rows_of_diagonals(x):
    y = x.diagonal(-1, 0, -1)
    return y.reshape([-1, paddle.shape(y)[2]])


def divided_by_itself(x):
    y = F.layer_norm(x, 5)
    return y / y


CASES = [
    # The runtime plans its memory in the first run, and follows the plan when the shapes repeat.
    Case("unread_values", lambda x: F.selu(x).argsort(1, True), x=Fixed[2, 3].then(2, 3).then(2, 3)),
    Case(
        "unread_counter",
        unread_counter,
        x=Fixed[1, 1, 2, 2].free(0, 2),
        trips=Values([2]).then([3]).then([0]),
    ),
    Case("layer_norm_without_bias", divided_by_itself, x=Fixed[2, 3, 5]),
    Case(
        "empty_batch_on_the_right",
        lambda w, v, x: [w @ x, v @ x],
        only=3,
        w=Weight[2, 3],
        v=Fixed[3],
        x=EMPTY_BATCH,
    ),
    Case(
        "empty_batch_on_the_left",
        paddle.matmul,
        only=3,
        x=Fixed[2, 2, 3, 4].then(0, 2, 3, 4),
        w=Weight[2, 4, 2],
    ),
    Case("empty_batch_times_vector", paddle.matmul, only=3, x=EMPTY_BATCH, v=Weight[4]),
    Case("computed_zero_copies", rows_of_diagonals, only=2, x=Dynamic[3, 2, 2, 3].then(1, 2, 3, 1)),
    Case(
        "softmax_is_never_zero",
        lambda x, y, z: [F.softmax(x).astype("bool"), F.softmax(y) > 0, (1 / F.softmax(z)).clip(0, 1e30)],
        x=Values([[0.0, -255.0]]),
        y=Values([[0.0, -255.0]]),
        z=Values([[0.0, -255.0]]),
    ),
    Case(
        "rest_of_an_empty_batch",
        lambda x: x.reshape([paddle.shape(x)[0] * 3, -1, 2]),
        only=3,
        x=Fixed[2, 3, 4, 2].then(0, 3, 5, 2),
    ),
    Case("mask_of_no_lengths", F.sequence_mask, only=3, x=Dynamic[3].astype("int64").between(1, 5).then(0)),
    Case("log_of_softmax_of_nothing", lambda x: F.softmax(x).log(), only=3, x=Dynamic[2, 3].then(2, 0)),
    Case(
        "gammas_just_below_zero", lambda x: [x.digamma(), paddle.polygamma(x, 1)], x=Values([-1e-12, -1e-18])
    ),
    Case("log_softmax_of_nothing", F.log_softmax, only=3, x=Dynamic[2, 3].then(2, 0)),
    Case(
        "far_samples",
        lambda x, grid: [F.grid_sample(x, grid, align_corners=flag) for flag in (False, True)],
        x=Fixed[1, 1, 2, 2],
        grid=Values([[[[-1.0, 5e18], [-1.5, -5e29], [1e19, 0.5], [1.2, -2.5]]]]),
    ),
]
