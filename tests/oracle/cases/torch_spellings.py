"""paddle.compat and paddle.special, which spell Paddle 3's functions as PyTorch does."""

import paddle

from harness import PADDLE, Case, Dynamic, Fixed, Values, Weight

if PADDLE == 3:
    from paddle import compat

X = Dynamic[3, 5]
HEADS = Fixed[2, 2, 3, 4]


def layer(name, *arguments, x):
    return Case(name, lambda x: getattr(compat.nn, name)(*arguments)(x), only=3, x=x)


CASES = [
    Case("equal", lambda x, y: compat.equal(x, y), only=3, x=X, y=X),
    Case("extremes", lambda x: [compat.min(x), compat.max(x), compat.min(x, x * 2)], only=3, x=X),
    Case(
        "median",
        lambda x: [compat.median(x), compat.median(x, 1), compat.nanmedian(x, 0)],
        only=3,
        x=Fixed[4, 5],
    ),
    Case("slogdet", lambda x: compat.slogdet(x), only=3, x=Fixed[2, 3, 3]),
    Case("sort", lambda x: compat.sort(x, 0, True), only=3, x=X),
    Case("split", lambda x: compat.split(x, 2, 1), only=3, x=Fixed[3, 5]),
    Case("unique", lambda x: compat.unique(x, True, True, True), only=3, x=Values([3, 1, 3, 2])),
    Case("special", lambda x: [paddle.special.logsumexp(x, 1), paddle.special.expm1(x)], only=3, x=X),
    Case("pad", lambda x: compat.nn.functional.pad(x, [1, 2], "reflect"), only=3, x=Fixed[2, 3, 5]),
    Case("unfold", lambda x: compat.nn.functional.unfold(x, 2, stride=2), only=3, x=Fixed[1, 2, 4, 5]),
    Case(
        "linear",
        lambda x, w, b: compat.nn.functional.linear(x, w, b),
        only=3,
        x=X,
        w=Weight[4, 5],
        b=Weight[4],
    ),
    Case(
        "attention",
        lambda q, k, v: compat.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True),
        only=3,
        q=HEADS,
        k=HEADS,
        v=HEADS,
    ),
    Case(
        "MultiheadAttention", lambda x: compat.nn.MultiheadAttention(4, 2)(x, x, x), only=3, x=Fixed[3, 2, 4]
    ),
    layer("AvgPool1D", 3, 2, 1, x=Fixed[2, 3, 7]),
    layer("AvgPool2D", 3, 2, 1, x=Fixed[1, 2, 5, 6]),
    layer("AvgPool3D", 2, x=Fixed[1, 2, 4, 5, 4]),
    layer("Linear", 5, 4, x=Fixed[2, 5]),
    layer("Softmax", 0, x=X),
    layer("Unfold", 2, x=Fixed[1, 2, 4, 5]),
]
