from functools import partial

import paddle.nn.functional as F

from cases._images import FORMATS, images, numbers
from harness import Case, draws

MODES = [
    ("nearest", 2),
    ("nearest", 2),
    ("nearest", 3),
    ("linear", 1),
    ("bilinear", 2),
    ("bicubic", 2),
    ("trilinear", 3),
]
FACTORS = [0.25, 0.3, 0.5, 0.7, 0.75, 1, 1.1, 1.25, 1.5, 2, 2, 2.3, 3]


def interpolation(random):
    mode, axes = random.choice(MODES)
    arguments = {"mode": mode, "data_format": random.choice(FORMATS[axes]).replace("L", "W")}
    if mode != "nearest":
        arguments.update(align_corners=random.random() < 0.3, align_mode=random.randint(0, 1))
    spare = 8 if axes == 3 else 26
    if random.random() < 0.5:
        least = [1] * axes
        arguments["size"] = [random.choice([1, *numbers(random, 5, 2, 2 * spare)]) for _ in range(axes)]
    else:
        least = [4] * axes
        arguments["scale_factor"] = [random.choice(FACTORS) for _ in range(axes)]
    x = images(random, 2, least, spare, arguments["data_format"].endswith("C"))
    return Case("interpolation", partial(F.interpolate, **arguments), x=x)


CASES = [*draws(interpolation)]
