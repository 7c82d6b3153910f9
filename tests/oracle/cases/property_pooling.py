from functools import partial

import paddle.nn.functional as F

from cases._images import FORMATS, images, numbers, padding
from harness import Case, draws


def windows(random):
    axes = random.choice([1, 2, 2, 3])
    kind = random.choice(["max", "avg", "avg", "indices"])
    kernel = numbers(random, axes, 1, 4)
    arguments = {
        "kernel_size": kernel,
        "stride": numbers(random, axes, 1, 4),
        "padding": padding(random, axes, 2),
    }
    # With free lengths, ceil_mode and SAME together may be refused.
    arguments["ceil_mode"] = not isinstance(arguments["padding"], str) and random.random() < 0.5
    if kind == "indices":
        arguments.update(return_mask=True, padding=numbers(random, axes, 0, 2))
    elif axes > 1:
        arguments["data_format"] = random.choice(FORMATS[axes])
    if kind == "avg":
        arguments["exclusive"] = random.random() < 0.5
    pool = getattr(F, f"{'avg' if kind == 'avg' else 'max'}_pool{axes}d")
    x = images(random, 2, kernel, 6, arguments.get("data_format", "").endswith("C"))
    return Case("windows", partial(pool, **arguments), x=x)


def adaptive(random):
    axes = random.choice([1, 2, 2, 3])
    kind = random.choice(["avg", "max"])
    size = numbers(random, axes, 1, 5)
    arguments = {"output_size": size if axes > 1 else size[0]}
    if kind == "max":
        arguments["return_mask"] = random.random() < 0.5
    pool = getattr(F, f"adaptive_{kind}_pool{axes}d")
    x = images(random, 2, [1] * axes, 11).astype(random.choice(["float32", "float32", "float64"]))
    return Case("adaptive", partial(pool, **arguments), x=x)


CASES = [*draws(windows), *draws(adaptive)]
