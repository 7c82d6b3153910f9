"""Lengths that are read after a `squeeze` of a dynamic axis, which Paddle keeps unless its length is 1."""

import paddle

from harness import Case, Fixed

X = Fixed[2, 1, 4].then(2, 3, 4)


def lengths(x):
    return paddle.shape(x)[1], paddle.shape(x)[-1], paddle.numel(x)


def with_cache(x, cache):
    """As a streaming Conformer, whose first chunk comes with a cache of shape [0, 0, 0]."""
    cache = cache[0:1].squeeze(0)
    return paddle.static.nn.cond(
        paddle.shape(cache)[1] == 0,
        lambda: paddle.concat([x * 0, x], 1),
        lambda: paddle.concat([cache, x], 1),
    )


CASES = [
    Case(
        "decides_a_branch",
        with_cache,
        x=Fixed[2, 3],
        cache=Fixed[2, 2, 3].then(0, 0, 0),
    ),
    Case("one_axis", lambda x: lengths(x.squeeze(1)), x=X),
    Case("after_activation", lambda x: paddle.shape(paddle.tanh(x.squeeze(1) * 2))[1], x=X),
    Case("every_axis", lambda x: paddle.shape(x.squeeze())[1], x=X),
    Case(
        "two_axes", lambda x: paddle.shape(x.squeeze([0, 1]))[0], x=Fixed[1, 1, 4].then(1, 3, 4).then(2, 1, 4)
    ),
    Case("as_a_scale", lambda x: x * paddle.shape(x.squeeze(1))[1].astype("float32"), x=X),
    # These fail for another rank, which the engine's tests check.
    Case(
        "filled_like",
        lambda x: paddle.ones_like(x.squeeze(1)) + x.sum(),
        warns=["RANK_ASSUMED"],
        x=Fixed[2, 1, 4].free(1),
    ),
    Case(
        "as_repeats",
        lambda x, y: [
            paddle.tile(y, paddle.shape(x.squeeze(1))),
            paddle.tile(y, paddle.shape(x.squeeze(1))[:1]),
        ],
        warns=["RANK_ASSUMED"],
        x=Fixed[2, 1, 4].free(0, 1),
        y=Fixed[2, 3],
    ),
    Case(
        "whole_shape",
        lambda x: paddle.ones(paddle.shape(x.squeeze(1))),
        warns=["RANK_ASSUMED"],
        x=Fixed[2, 1, 4].free(1),
    ),
]
