"""Tensors that have elements in one run and none in the next."""

import paddle
import paddle.nn.functional as F
from paddle import nn
from paddle.tensor.manipulation import tensor_array_to_tensor

from harness import Case, Dynamic, Fixed, Values, Weight

BATCH = Fixed[2, 4, 2, 6].then(0, 4, 4, 2)
FIXED_MAPS = Fixed[2, 4, 2, 2].then(0, 4, 2, 2)
SCORES = Values([0.9, 0.1, 0.7]).then([0.1, 0.2, 0.3])
EACH_AXIS = Fixed[2, 4, 6].then(0, 4, 6).then(2, 0, 6).then(2, 4, 0)
STEPS = Fixed[2, 5, 3].then(0, 5, 3).then(1, 2, 3)
TRIPS = Values([2]).then([0])


def kept(x, scores):
    return paddle.gather(x, paddle.nonzero(scores > 0.5)[:, 0])


def detection_head(x, w):
    maps = F.conv2d(x, w)
    return (
        maps.flatten(2),
        maps.reshape([0, 4, -1]),
        maps.transpose([0, 2, 3, 1]).reshape([0, -1, 2]),
        maps.reshape([paddle.shape(x)[0], 2, -1]),
    )


def lengths_elsewhere(x):
    a, b, c = (paddle.shape(x)[i] for i in range(3))
    return x.reshape([c, b, a]), x.reshape([2, a, b * c // 2]), x.reshape([1, a * b, c])


def counted_rows(x, scores):
    count = (scores > 0.5).astype("int64").sum()
    return kept(x, scores).reshape([count, -1])


def box_head(x, boxes, scores, w):
    boxes = kept(boxes, scores)
    count = paddle.shape(boxes)[:1].astype("int32")
    regions = paddle.vision.ops.roi_align(x, boxes, count, 2, sampling_ratio=2)
    return F.softmax(F.group_norm(F.conv2d(regions, w), 2).flatten(1))


def filled(items, x, trips):
    def step(i, items):
        paddle.tensor.array_write(x * i.astype("float32"), paddle.tensor.array_length(items), items)
        return i + 1, items

    return paddle.static.nn.while_loop(lambda i, _: i < trips, step, [paddle.zeros([1], "int64"), items])[1]


def appended_after_loop(x, trips):
    items = filled(paddle.tensor.create_array("float32"), x, trips)
    paddle.tensor.array_write(x, paddle.tensor.array_length(items), items)
    return tensor_array_to_tensor(items, 0)[0], tensor_array_to_tensor(items, 0, use_stack=True)[0]


def widened_in_loop(x, trips):
    items = [paddle.concat([x, x], 1)]
    for i in range(trips):
        items.append(paddle.concat([x, x + i.astype("float32")], 1))
    return paddle.stack(items)


CASES = [
    Case(
        "group_norm_of_none_kept",
        lambda x, s: nn.GroupNorm(2, 4)(kept(x, s)),
        x=Fixed[3, 4, 2, 2],
        s=SCORES,
    ),
    Case("group_norm", nn.GroupNorm(2, 4), only=3, x=BATCH),
    Case("group_norm_of_no_points", nn.GroupNorm(2, 4), only=3, x=Fixed[2, 4, 5].then(2, 4, 0)),
    Case("group_norm_after_conv", nn.Sequential(nn.Conv2D(4, 4, 1), nn.GroupNorm(2, 4)), only=3, x=BATCH),
    Case("flatten_of_none_kept", lambda x, s: kept(x, s).flatten(2), x=Dynamic[3, 2, 3, 4], s=SCORES),
    Case(
        "flatten",
        lambda x: [x.flatten(first, last) for first, last in [(0, 1), (1, 2), (2, 3), (1, 3), (0, 2)]],
        only=3,
        x=Fixed[2, 3, 4, 5].then(0, 3, 4, 5).then(2, 0, 4, 5).then(2, 3, 0, 5).then(2, 3, 4, 0),
    ),
    Case("detection_head", detection_head, only=3, x=BATCH, w=Weight[4, 4, 1, 1]),
    Case("rest_is_a_number", lambda x: x.reshape([0, 2, -1]), only=3, becomes="Reshape", x=FIXED_MAPS),
    Case(
        "zeros_are_lengths",
        lambda x: (x.reshape([0, 0, 2, 3]), x.reshape([0, 24])),
        only=3,
        x=Fixed[2, 4, 6].then(0, 4, 6).then(2, 0, 6),
    ),
    Case("rest_beside_a_zero", lambda x: (x.reshape([0, -1]), x.reshape([-1, 0, 2])), only=3, x=EACH_AXIS),
    Case(
        "zeros_copy",
        lambda x, s: paddle.shape(kept(x, s).reshape([0, 0, 2, 3])),
        only=2,
        x=Dynamic[3, 4, 6],
        s=SCORES,
    ),
    Case("lengths_elsewhere", lengths_elsewhere, only=3, x=EACH_AXIS),
    Case(
        "target_is_an_input",
        paddle.reshape,
        only=3,
        x=Fixed[2, 4, 3].then(0, 4, 3).then(0, 4, 3).then(0, 4, 3),
        target=Values([0, -1, 2]).then([4, 0, -1]).then([0, 0, 3]).then([-1, 3, 4]),
    ),
    Case("counted_rows", counted_rows, only=3, x=Dynamic[3, 2, 4], scores=SCORES),
    Case("pixel_shuffle", lambda x: (F.pixel_shuffle(x, 2), F.pixel_unshuffle(x, 2)), only=3, x=FIXED_MAPS),
    Case("channel_shuffle", lambda x: F.channel_shuffle(x, 2), only=3, x=BATCH),
    Case("unfold", lambda x: F.unfold(x, 2), only=3, x=BATCH),
    Case(
        "einsum",
        lambda x, y: paddle.einsum("bijk,bjkl->bil", x, y),
        only=3,
        x=Fixed[2, 3, 4, 5].then(0, 2, 3, 2),
        y=Fixed[2, 4, 5, 2].then(0, 3, 2, 3),
    ),
    Case("kron", paddle.kron, only=3, x=Fixed[2, 3].then(0, 3), y=Fixed[2, 2, 2]),
    Case(
        "box_head",
        box_head,
        only=3,
        min_opset=16,
        x=Fixed[1, 4, 6, 6],
        boxes=Values([[0.0, 0.0, 4.0, 4.0], [1.0, 1.0, 3.0, 5.0], [2.0, 0.5, 5.0, 3.0]]),
        scores=SCORES,
        w=Weight[4, 4, 1, 1],
    ),
    Case("lstm", nn.LSTM(3, 4, 2), only=3, x=STEPS),
    Case("gru", nn.GRU(3, 4), only=3, x=STEPS),
    Case(
        "gru_with_state",
        lambda x, state: nn.GRU(3, 4)(x, state),
        only=3,
        x=STEPS,
        state=Fixed[1, 2, 4].then(1, 0, 4).then(1, 1, 4),
    ),
    Case("no_passes_then_append", appended_after_loop, x=Dynamic[2, 3], trips=TRIPS),
    Case("no_passes_of_derived_lengths", widened_in_loop, jit=True, x=Dynamic[2, 3], trips=TRIPS),
]
