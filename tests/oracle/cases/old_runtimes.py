"""What only some versions of ONNX Runtime lack or get wrong. Most show in 1.17."""

import numpy as np
import paddle

from harness import Case, Dynamic, Fixed, Values

NAN = float("nan")
BIG = 2**62


def places(x):
    return [
        find(x, axis, keep)
        for find in (paddle.argmax, paddle.argmin)
        for axis, keep in [(0, True), (1, False)]
    ]


CASES = [
    Case(
        "places_int64", places, x=Values([[BIG, BIG + 1, BIG + 1], [BIG, -BIG, -BIG]]).then([[1, 1], [2, 0]])
    ),
    Case(
        "places_in_no_rows", lambda x: paddle.argmax(x, 1), only=3, x=Dynamic[2, 3].astype("int64").then(0, 3)
    ),
    Case(
        "places_float64", places, min_opset=7, x=Values(np.array([[1, 1 + 1e-12, 1 + 1e-12], [1, 0.5, 0.5]]))
    ),
    Case("places_uint8", places, x=Fixed[4, 9].astype("uint8")),
    Case(
        "product_float64",
        lambda x: [paddle.prod(x), paddle.prod(x, 0), paddle.prod(x, 1, True)],
        only=3,
        x=Dynamic[3, 5].astype("float64").then(0, 2).then(1, 1),
    ),
    Case(
        "extremes_broadcast_nan",
        lambda x, y: [paddle.maximum(x, y), paddle.minimum(y, x)],
        only=3,
        x=Values([[NAN], [1.0]]).then([[NAN]]),
        y=Values([0.0, NAN, 2.0]).then([0.0]),
    ),
    Case(
        "rsqrt_in_vector_lanes",
        paddle.rsqrt,
        min_opset=7,
        x=Values([float("inf"), -0.0, 0.0, 3e38, -1.0, NAN, -float("inf"), 4.0] * 4),
    ),
]
