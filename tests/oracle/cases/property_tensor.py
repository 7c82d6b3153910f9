"""Drawn slices, assignments, paddings and indices."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle.static import setitem

from harness import Case, Fixed, Values, draws

TYPES = ["float32", "float32", "float64", "int32", "int64"]


def draw_shape(random):
    return tuple(random.randint(1, 5) for _ in range(random.randint(1, 4)))


def draw_input(random, shape, dtype):
    """Some of its axes are free."""
    free = [axis for axis in range(len(shape)) if random.random() < 0.4]
    tensor = Fixed[shape].astype(dtype)
    return tensor.free(*free) if free else tensor


def draw_slice(random, length):
    """It selects something in Python. Paddle 2 rejects most slices that do not."""
    while True:
        start, end = (random.choice([None, random.randint(-length - 2, length + 2)]) for _ in range(2))
        part = slice(start, end, random.choice([None, 1, 2, 3, -1, -2]))
        if range(length)[part]:
            return part


def draw_index(random, shape):
    index = []
    for length in shape[: random.randint(1, len(shape))]:
        if random.random() < 0.15:
            index.append(None)
        index.append(
            random.randrange(-length, length) if random.random() < 0.3 else draw_slice(random, length)
        )
    return tuple(index)


def slicing(random):
    shape = draw_shape(random)
    index = draw_index(random, shape)
    return Case("slicing", lambda x: x[index] + 1, x=draw_input(random, shape, random.choice(TYPES)))


def assignment(random):
    shape, dtype = draw_shape(random), random.choice(TYPES)
    index = draw_index(random, shape)
    region = np.empty(shape)[index].shape
    value_shape = tuple(random.choice([1, n, n]) for n in region[random.randint(0, len(region)) :])
    return Case(
        "assignment",
        lambda x, value: setitem(x + 1, index, value),
        x=draw_input(random, shape, dtype),
        value=draw_input(random, value_shape, dtype),
    )


def padding(random):
    layout = random.choice(["NCL", "NLC", "NCHW", "NHWC", "NCDHW", "NDHWC"])
    shape = tuple(random.randint(1, 5) for _ in layout)
    mode = random.choice(["constant", "reflect", "replicate", "circular"])
    pads = []
    for length in reversed(shape[2:] if layout[1] == "C" else shape[1:-1]):
        most = length - 1 if mode == "reflect" else 7
        pads += [random.randint(-((length - 1) // 2), most) for _ in range(2)]
    value = random.choice([0.0, -2.0])
    x = draw_input(random, shape, random.choice(TYPES))
    return Case("padding", lambda x: F.pad(x, pads, mode, value, layout), x=x)


def draw_indices(random, shape, length):
    values = [random.randrange(length) for _ in range(int(np.prod(shape)))]
    return Values(np.reshape(values, shape), random.choice(["int32", "int64"]))


def gathering(random):
    shape = draw_shape(random)
    axis = random.randrange(len(shape))
    count = random.randint(1, 6)
    depth = random.randint(1, len(shape))
    program, index = random.choice(
        [
            (lambda x, i: paddle.gather(x, i, axis), draw_indices(random, (count,), shape[axis])),
            (
                lambda x, i: paddle.index_select(x, i, axis - len(shape)),
                draw_indices(random, (count,), shape[axis]),
            ),
            (lambda x, i: x[(slice(None),) * axis + (i,)], draw_indices(random, (count, 2), shape[axis])),
            (paddle.gather_nd, draw_indices(random, (count, depth), min(shape[:depth]))),
            (
                lambda x, i: paddle.take_along_axis(x, i, axis, False),
                draw_indices(random, (*shape[:axis], count, *shape[axis + 1 :]), shape[axis]),
            ),
        ]
    )
    return Case("gathering", program, x=draw_input(random, shape, random.choice(TYPES)), i=index)


def scattering(random):
    shape, dtype = draw_shape(random), random.choice(TYPES)
    axis = random.randrange(len(shape))
    count = random.randint(1, 6)
    depth = random.randint(1, len(shape))
    along = (*shape[:axis], count, *shape[axis + 1 :])
    reduce = random.choice(["assign", "add", "mul", "mean", "amax", "amin"])
    flag = random.random() < 0.5
    program, index, updates = random.choice(
        [
            (
                lambda x, i, y: paddle.scatter(x, i, y, flag),
                draw_indices(random, (count,), shape[0]),
                (count, *shape[1:]),
            ),
            (
                lambda x, i, y: paddle.index_add(x, i, axis, y),
                draw_indices(random, (count,), shape[axis]),
                along,
            ),
            (
                paddle.scatter_nd_add,
                draw_indices(random, (count, depth), min(shape[:depth])),
                (count, *shape[depth:]),
            ),
            (
                lambda x, i, y: paddle.put_along_axis(x, i, y, axis, reduce, flag),
                draw_indices(random, along, shape[axis]),
                along,
            ),
        ]
    )
    return Case("scattering", program, x=Fixed[shape].astype(dtype), i=index, y=Fixed[updates].astype(dtype))


CASES = [*draws(slicing), *draws(assignment), *draws(padding), *draws(gathering), *draws(scattering)]
