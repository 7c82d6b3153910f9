"""float64 layers, which are written out, on inputs that are shorter than their windows."""

import paddle.nn.functional as F

from harness import Case, Fixed, Weight

LOW = Fixed[1, 2, 5, 6].astype("float64")

CASES = [
    Case("average", lambda x: F.avg_pool2d(x, 2, 2), x=LOW.then(1, 2, 1, 6)),
    Case("inclusive_average", lambda x: F.avg_pool2d(x, 2, 2, exclusive=False), x=LOW.then(1, 2, 1, 6)),
    Case("maximum", lambda x: F.max_pool2d(x, 2, 2), x=LOW.then(1, 2, 1, 6)),
    Case(
        "convolution",
        lambda x, w: F.conv2d(x, w, stride=2),
        x=LOW.then(1, 2, 2, 6),
        w=Weight[3, 2, 3, 3].astype("float64"),
    ),
]
