"""The unfused formulas that the twins of GPU operators share.

They avoid `paddle.matmul`, `sum` and the like, which Paddle 3 cannot save in the old format.
"""

import paddle
import paddle.nn.functional as F

HIDDEN = -1e30


def front(x):
    return x.transpose([0, 2, 1, 3])


def count(flags):
    """Along the last axis."""
    return flags.astype("int64").cumsum(-1)[..., -1]


def scores_of(q, k, bias=None, visible=None, scale=None, cap=0):
    k = k.repeat_interleave(q.shape[2] // k.shape[2], 2)
    scores = front(q) @ k.transpose([0, 2, 3, 1]) * (scale or q.shape[3] ** -0.5)
    scores = paddle.tanh(scores / cap) * cap if cap else scores
    scores = scores if bias is None else scores + bias
    return scores if visible is None else scores + (1 - visible.astype("float32")) * HIDDEN


def attend(q, k, v, *masks, **options):
    """On [batch, tokens, heads, width]. A query that sees nothing gives zeros."""
    scores = scores_of(q, k, *masks, **options).clip(HIDDEN)
    weights = F.softmax(scores) * (scores > HIDDEN / 2).astype("float32")
    return front(weights @ front(v.repeat_interleave(q.shape[2] // v.shape[2], 2)))


def places(x, axis=1):
    return paddle.arange(paddle.shape(x)[axis].astype("int64"))


def distances(q, k):
    """How far each key lies after each query."""
    return places(k) - places(q).unsqueeze(1)


def causal(q, k, v, **options):
    return attend(q, k, v, visible=distances(q, k) <= 0, **options)


def rotated(x, cos, sin, interleaved):
    if interleaved:
        turned = paddle.stack([-x[..., 1::2], x[..., 0::2]], -1).flatten(-2)
    else:
        first, second = x.chunk(2, -1)
        turned = paddle.concat([-second, first], -1)
    return x * cos + turned * sin


def rms_norm(x, scale, epsilon, axes=-1):
    return x * ((x * x).mean(axes, keepdim=True) + epsilon) ** -0.5 * scale


def layer_norm(x, scale, bias, epsilon):
    return F.layer_norm(x, x.shape[-1:], scale, bias, epsilon)


def glu(x, activation):
    gate, other = x.chunk(2, -1)
    return activation(gate) * other


def rounded_away(x):
    return paddle.floor(x.abs() + 0.5) * x.sign()


def as_int8(x, scale):
    return rounded_away(x * (127 * scale)).clip(-127, 127).astype("int8")
