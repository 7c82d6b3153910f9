from functools import partial

import paddle.nn.functional as F

from cases._images import FORMATS, images, numbers, padding
from harness import Case, Weight, draws


def draw_geometry(random):
    axes = random.choice([1, 2, 2, 3])
    return numbers(random, axes, 1, 4 if axes < 3 else 3), {
        "stride": numbers(random, axes, 1, 3),
        "padding": padding(random, axes, 2),
        "dilation": numbers(random, axes, 1, 2),
        "groups": random.choice([1, 1, 2, 3]),
        "data_format": random.choice(FORMATS[axes]),
    }


def convolution(random):
    kernel, arguments = draw_geometry(random)
    groups, inputs, outputs = arguments["groups"], random.randint(1, 2), random.randint(1, 2)
    extents = [
        (length - 1) * dilation + 1 for length, dilation in zip(kernel, arguments["dilation"], strict=True)
    ]
    return Case(
        "convolution",
        partial(getattr(F, f"conv{len(kernel)}d"), **arguments),
        x=images(random, groups * inputs, extents, 5, arguments["data_format"].endswith("C")),
        w=Weight[(groups * outputs, inputs, *kernel)],
        bias=Weight[groups * outputs],
    )


def transposed(random):
    kernel, arguments = draw_geometry(random)
    groups, inputs, outputs = arguments["groups"], random.randint(1, 2), random.randint(1, 2)
    arguments["output_padding"] = [random.randrange(stride) for stride in arguments["stride"]]
    return Case(
        "transposed",
        partial(getattr(F, f"conv{len(kernel)}d_transpose"), **arguments),
        x=images(random, groups * inputs, [5] * len(kernel), 3, arguments["data_format"].endswith("C")),
        w=Weight[(groups * inputs, outputs, *kernel)],
        bias=Weight[groups * outputs],
    )


CASES = [*draws(convolution), *draws(transposed)]
