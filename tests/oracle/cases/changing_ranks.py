"""Branches and loops that give a variable several ranks, and the warnings that they must not get."""

import paddle
import paddle.nn.functional as F
from paddle import nn
from paddle.static.nn import cond, while_loop

from harness import IS_PIR, Case, Fixed, Values, Weight

EACH_SIGN = Values([[1.0, 2.0, 0.5], [3.0, -1.0, 0.0]]).then([[-1.0, -2.0, 0.5], [0.0, 1.0, -3.0]])
TRIPS = Values([3]).then([0]).then([1])
VARIES = ["OUTPUT_RANK_VARIES"]


def rows_or_row(x):
    return cond(x.mean() > 0, lambda: x, lambda: x[0])


def masks_or_marker(x, w):
    """As a mask head, which gives -1 for an image without boxes."""
    return cond(
        x.mean() > 0,
        lambda: F.sigmoid(F.conv2d(x.reshape([2, 3, 1, 1]), w)),
        lambda: paddle.full([1, 1], -1.0),
    )


def read_at_each_rank(x):
    y = rows_or_row(x)
    return (
        F.softmax(y, 0).reshape([-1]),
        paddle.concat([y, y * 2], -1).reshape([-1]).cumsum(0),
        paddle.shape(y)[-1],
    )


def output_and_read(x):
    y = rows_or_row(x)
    return y, y.cumsum(0), y.reshape([-1])[:2]


def two_operands(x, y):
    return (rows_or_row(x) * rows_or_row(y)).reshape([-1])


def cache_without_axes(x, trips):
    """The cache is [0] until the first pass."""

    def step(i, cache):
        is_first = paddle.shape(cache)[0] == 0
        return i + 1, cond(is_first, lambda: x * 2, lambda: cache.cumsum(0).reshape([-1, 3]) + x)

    start = [paddle.zeros([1], "int64"), paddle.zeros([0])]
    return while_loop(lambda i, _: i < trips, step, start)[1].reshape([-1])


def attention_history(x, trips):
    """As Tacotron 2, whose list of weights starts with a vector and goes on with rows."""
    first = paddle.zeros([1], "int64")
    history = paddle.tensor.array_write(paddle.zeros([3]), first)

    def step(i, total):
        last = paddle.tensor.array_read(history, i)
        weights = F.softmax(x + last.reshape([1, 3]) * last.sum())
        total = cond(total.sum() != 0, lambda: total + weights, lambda: weights)
        paddle.tensor.array_write(total, i + 1, history)
        return i + 1, total

    return while_loop(lambda i, _: i < trips, step, [first, paddle.zeros([3])])[1].reshape([-1])


def best_so_far(x):
    best = paddle.zeros([])
    for i in range(paddle.shape(x)[0]):
        if x[i].mean() > 0:
            best = x[i]
    return best


def attend(scores, ratios):
    batch = paddle.shape(scores)[0]
    for i, ratio in enumerate(ratios):
        valid = int(4 * ratio + 0.5)
        if valid < 4:
            scores[i, :, valid:] = float("-inf")
    return F.softmax(scores.reshape([batch, 12]))


def masked_attention(x, ratios):
    """As SAR and RobustScanner. From the second round Paddle 2 reads its placeholder in the other branch."""
    return [attend(x * scale, ratios) for scale in (1.0, 2.0, 3.0)]


def filled_rows(x):
    rows = paddle.zeros_like(x)
    for i in range(paddle.shape(x)[0]):
        rows[i] = x[i] * 2
    return rows


def filled_selection(x):
    rows = paddle.zeros_like(x)
    for i in paddle.nonzero(x[:, 0] > 0)[:, 0]:
        rows[i] = x[i] * 2
    return rows


def sum_that_is_broadcast(x, trips):
    total = paddle.zeros([1])
    for _ in range(trips):
        total = total + x
    return total * x


def unread_start(x, trips):
    last = x * 3
    for _ in range(trips):
        last = x + 1
        x = x * 2
    return last


def streaming_layers(x, caches):
    """As a streaming Conformer, whose first chunk comes with caches of shape [0, 0, 0, 0]."""
    kept = []
    for i in range(2):
        cache = caches[i : i + 1].squeeze(0)
        if paddle.shape(cache)[2] == 0:
            padded = F.pad(x, [2, 0], data_format="NCL")
        else:
            padded = paddle.concat([cache, x], 2)
        kept.append(padded[:, :, -2:])
        x = padded[:, :, 2:] + padded[:, :, :-2]
    return x, paddle.stack(kept)


def boxes_of_each_image(boxes):
    """As RetinaNet, where an image with a single box would make the stack fail further on."""
    kept = []
    for i in range(paddle.shape(boxes)[0]):
        kept.append(boxes[i].squeeze() * 2)
    return paddle.stack(kept).transpose([0, 2, 1])


def cache_or_all(x, caches):
    """As earlier streaming models, which hand each layer all the caches while they are empty."""
    cache = caches[0] if paddle.shape(caches)[0] > 0 else caches
    if paddle.shape(cache)[2] == 0:
        return F.pad(x, [2, 0], data_format="NCL")
    return paddle.concat([cache.reshape([1, 3, 2]), x], 2)


class KeepsAttention(nn.Layer):
    """As TableMaster, whose last attention an eager pass has left as a buffer of another shape."""

    def __init__(self):
        super().__init__()
        self.register_buffer("attention", paddle.ones([1, 9, 9]))

    def attend(self, x):
        weights = F.softmax(x)
        self.attention = weights
        return x + weights

    def forward(self, x, trips):
        for _ in range(trips):
            x = self.attend(x)
        return x


def stale_buffer(graph):
    """Declares the buffer with another shape than the stored one."""
    if IS_PIR:
        (buffer,) = [op for op in graph["program"]["regions"][0]["blocks"][0]["ops"] if op["#"] == "p"]
        buffer["O"]["TT"]["D"][1] = [2, 1, 3]


CASES = [
    Case("output", lambda x: rows_or_row(x) * 2, only=2, warns=VARIES, x=EACH_SIGN),
    Case("masks_or_marker", masks_or_marker, only=2, warns=VARIES, x=EACH_SIGN, w=Weight[4, 3, 1, 1]),
    Case("read_at_each_rank", read_at_each_rank, only=2, x=EACH_SIGN),
    Case("output_and_read", output_and_read, only=2, warns=VARIES, x=EACH_SIGN),
    Case("one_rank_fits", lambda x: rows_or_row(x).transpose([1, 0]), only=2, x=Values([[1.0, 2.0, 0.5]])),
    Case("two_operands", two_operands, only=2, x=EACH_SIGN, y=Values([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])),
    Case("cache_without_axes", cache_without_axes, only=2, x=Fixed[2, 3], trips=TRIPS),
    Case("attention_history", attention_history, only=2, x=Fixed[1, 3], trips=TRIPS),
    Case("best_so_far", best_so_far, jit=True, only=2, warns=VARIES, x=EACH_SIGN),
    Case(
        "placeholder_in_branch",
        masked_attention,
        jit=True,
        x=Fixed[1, 3, 4].then(2, 3, 4),
        ratios=Values([0.6]).then([0.3, 1.0]),
    ),
    Case("placeholder_over_a_batch", filled_rows, jit=True, x=Fixed[2, 3].then(4, 3)),
    Case(
        "other_rank_stops_paddle_later", boxes_of_each_image, jit=True, x=Fixed[2, 3, 1, 4].then(1, 5, 1, 4)
    ),
    Case(
        "placeholder_over_a_selection",
        filled_selection,
        jit=True,
        only=2,
        warns=["LOOP_RANK_RAISED"],
        x=Values([[1.0, 2.0], [-1.0, 3.0]]),
    ),
    Case("unread_start", unread_start, jit=True, x=Fixed[2, 3], trips=TRIPS),
    Case("raised_rank_is_broadcast", sum_that_is_broadcast, jit=True, x=Fixed[2, 3], trips=TRIPS),
    Case(
        "streaming_caches",
        streaming_layers,
        jit=True,
        x=Fixed[1, 3, 5].then(1, 3, 4),
        caches=Fixed[2, 1, 3, 2].then(0, 0, 0, 0),
    ),
    Case(
        "cache_or_all",
        cache_or_all,
        jit=True,
        only=2,
        x=Fixed[1, 3, 5],
        caches=Fixed[2, 1, 3, 2].then(0, 0, 0, 0),
    ),
    Case(
        "other_rank_stops_paddle",
        lambda x: paddle.squeeze(x).transpose([1, 0]),
        becomes="Squeeze Transpose",
        x=Fixed[2, 1, 3].then(4, 1, 3),
    ),
    Case(
        "if_on_a_vector",
        lambda x: cond(x > 1, lambda: x + 1, lambda: x - 1),
        only=3,
        x=Values([2.0, 0.0, 0.0]).then([0.0, 3.0]),
    ),
    Case("overwritten_buffer", KeepsAttention(), edit=stale_buffer, x=Fixed[2, 1, 3], trips=TRIPS),
]
