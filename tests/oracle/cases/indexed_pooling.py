import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import PADDLE, Case, Dynamic, Fixed, legacy_op

LINE = Fixed[1, 2, 7].then(2, 2, 10)
IMAGE = Fixed[1, 2, 7, 10].then(2, 2, 8, 5)
VOLUME = Fixed[1, 2, 5, 6, 7].then(2, 2, 4, 7, 5)


def with_ties(pool, *args, **kwargs):
    return lambda x: pool(paddle.floor(x), *args, return_mask=True, **kwargs)


def round_trip(pool, unpool, layer, size):
    def program(x):
        values, indices = pool(x, 2, return_mask=True)
        return [unpool(values, indices, 2), layer(2, output_size=size)(values, indices)]

    return program


def fractional(pool, layer, size):
    return lambda x: [
        *with_ties(pool, size, random_u=0.3)(x),
        *with_ties(pool, size, kernel_size=2, random_u=0.8)(x),
        layer(size, random_u=0.6)(x),
    ]


CASES = [
    Case("max_pool1d", with_ties(F.max_pool1d, 3, 2, 1), x=LINE),
    Case("max_pool2d", with_ties(F.max_pool2d, 3, 2, 1), x=IMAGE),
    Case("max_pool2d_ceil", with_ties(F.max_pool2d, 2, ceil_mode=True), x=IMAGE),
    Case("max_pool2d_empty_windows", with_ties(F.max_pool2d, 2, 3, 2, ceil_mode=True), x=IMAGE),
    Case("max_pool2d_float64", nn.MaxPool2D(2, return_mask=True), x=IMAGE.astype("float64")),
    Case("max_pool3d", with_ties(F.max_pool3d, [2, 3, 2], [1, 2, 2], 1), x=VOLUME),
    Case(
        "max_pool2d_global",
        lambda x: legacy_op("max_pool2d_with_index", "Out", "Mask", X=x, ksize=[2, 2], global_pooling=True)[
            0
        ],
        only=2,
        x=IMAGE,
    ),
    Case(
        "adaptive_max_pool1d",
        lambda x: [*with_ties(F.adaptive_max_pool1d, 3)(x), nn.AdaptiveMaxPool1D(4)(x)],
        x=LINE,
    ),
    Case(
        "adaptive_max_pool2d",
        lambda x: [*with_ties(F.adaptive_max_pool2d, [3, 6])(x), nn.AdaptiveMaxPool2D(1)(x)],
        x=IMAGE,
    ),
    Case("adaptive_max_pool2d_even", with_ties(F.adaptive_max_pool2d, [2, 3]), x=Fixed[2, 2, 8, 9]),
    Case("adaptive_max_pool2d_one", with_ties(F.adaptive_max_pool2d, 1), x=IMAGE),
    Case(
        "adaptive_max_pool3d",
        lambda x: [*with_ties(F.adaptive_max_pool3d, 3)(x), nn.AdaptiveMaxPool3D(2)(x)],
        x=VOLUME,
    ),
    Case(
        "adaptive_max_pool_aliases",
        lambda x, y, z: [nn.AdaptiveMaxPool1d(2)(x), nn.AdaptiveMaxPool2d(2)(y), nn.AdaptiveMaxPool3d(2)(z)],
        only=3,
        x=Fixed[1, 2, 6],
        y=Fixed[1, 2, 4, 5],
        z=Fixed[1, 2, 3, 4, 5],
    ),
    Case(
        "max_unpool1d",
        round_trip(F.max_pool1d, F.max_unpool1d, nn.MaxUnPool1D, [1, 7] if PADDLE == 2 else [1, 2, 7]),
        x=Fixed[1, 2, 6],
    ),
    Case(
        "max_unpool2d",
        round_trip(F.max_pool2d, F.max_unpool2d, nn.MaxUnPool2D, [5, 7]),
        x=Fixed[2, 2, 4, 6].free(0),
    ),
    Case(
        "max_unpool3d",
        round_trip(F.max_pool3d, F.max_unpool3d, nn.MaxUnPool3D, [4, 5, 3]),
        x=Fixed[2, 2, 4, 4, 2],
    ),
    Case(
        "max_unpool2d_size_tensor",
        lambda x: F.max_unpool2d(
            *F.max_pool2d(x, 2, return_mask=True), 2, output_size=[paddle.shape(x)[2], paddle.shape(x)[3]]
        ),
        x=Dynamic[1, 2, 5, 6].then(2, 1, 4, 7),
    ),
    Case(
        "fractional_max_pool2d",
        lambda x: fractional(F.fractional_max_pool2d, nn.FractionalMaxPool2D, [5, 3])(x),
        only=3,
        x=IMAGE,
    ),
    Case(
        "fractional_max_pool3d",
        lambda x: fractional(F.fractional_max_pool3d, nn.FractionalMaxPool3D, 3)(x),
        only=3,
        x=Fixed[1, 2, 5, 6, 7],
    ),
    Case(
        "fractional_max_pool2d_random",
        lambda x: F.fractional_max_pool2d(x, 3),
        only=3,
        refused="random_u",
        x=IMAGE,
    ),
]
