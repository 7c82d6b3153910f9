"""Integer arithmetic beyond what a float holds, other than the plain sums and products of exact_integers."""

import paddle

from harness import Case, Values

LARGE = [[2**62 + 1, 2**62 + 3, -5, 2**57 + 7], [-(2**62) - 1, -(2**62) - 9, -(2**62) + 77, 3]]
FACTORS = [[3, -7, 2**53 + 1, 11], [5, 2**60 + 1, -3, 1000003]]
PAIRS = {
    "int64": {"x": Values(LARGE), "y": Values(FACTORS)},
    "int32": {
        "x": Values([[2**30 + 1, 2**30 + 3, -5, 2**25 + 7], [-(2**30) - 1, -(2**30) - 9, -77, 3]], "int32"),
        "y": Values([[3, -7, 2**21 + 1, 11], [5, 2**28 + 1, -3, 1000003]], "int32"),
    },
}


def running(x, y):
    return [paddle.cumsum(x, 1), paddle.cumprod(y, 1), paddle.add_n([x, y, x])]


def products(x, y):
    return [paddle.dot(x, y), paddle.kron(x, y), paddle.square(x), paddle.cross(x[:, :3], y[:, :3], 1)]


def hashed(x, y):
    return [(x * y).sum(1) % 1000003, x % y, x // y]


def scattered(x, y):
    return paddle.scatter_nd_add(x, paddle.zeros([2, 1], "int64"), y)


CASES = [
    *[
        Case(f"{function.__name__}_{dtype}", function, **pair)
        for function in (running, products, hashed, scattered)
        for dtype, pair in PAIRS.items()
    ],
    Case("power_of_constant", lambda x: paddle.pow(x, 3), x=Values([1000003, -2000001, 0])),
    Case("power", paddle.pow, x=Values([3, -3, 7, 2, 11, 1, -1]), y=Values([39, 35, 22, 62, 18, 999, 999])),
    Case("mean", lambda x: x.mean(1), only=3, x=Values([[2**25 + 1, 2**25 + 3, 2**25 + 6], [-7, 2, 1]])),
]
