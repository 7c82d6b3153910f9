import itertools

import numpy as np
import paddle

from cases._numbers import INF, NAN, SPECIAL, pairs
from harness import Case, Dynamic, Fixed, Port, Values, legacy_op

FEW_VALUES = Dynamic[4, 5].astype("int64").between(0, 3)
INTEGER_TYPES = ["uint8", "int8", "int16", "int32", "int64"]


def compare(x, y):
    return [
        paddle.equal(x, y),
        paddle.not_equal(x, y),
        paddle.less_than(x, y),
        paddle.less_equal(x, y),
        paddle.greater_than(x, y),
        paddle.greater_equal(x, y),
    ]


def closeness(x, y):
    settings = [{}, {"rtol": 0.1, "atol": 0.0, "equal_nan": True}, {"rtol": 0.0, "atol": 0.5}]
    return [[paddle.isclose(x, y, **each), paddle.allclose(x, y, **each)] for each in settings]


def all_close(x, y):
    settings = [{}, {"rtol": 0.0, "atol": 0.5}, {"rtol": 0.0, "atol": 1.0}, {"rtol": 0.6, "atol": 0.0}]
    return [paddle.allclose(x, y, **each) for each in settings]


def one_pair_in_each_run(numbers, dtype):
    x, y = Values(numbers[:1], dtype), Values(numbers[:1], dtype)
    for left, right in itertools.product(numbers, repeat=2):
        x, y = x.then([left]), y.then([right])
    return {"x": x, "y": y}


def classify(x):
    return [paddle.isnan(x), paddle.isinf(x), paddle.isfinite(x)]


def logical(x, y):
    return [
        paddle.logical_and(x, y),
        paddle.logical_or(x, y),
        paddle.logical_xor(x, y),
        paddle.logical_not(x),
    ]


def bitwise(x, y):
    return [
        paddle.bitwise_and(x, y),
        paddle.bitwise_or(x, y),
        paddle.bitwise_xor(x, y),
        paddle.bitwise_not(x),
    ]


def shifts(x, y):
    return [
        [paddle.bitwise_left_shift(x, y, is_arithmetic), paddle.bitwise_right_shift(x, y, is_arithmetic)]
        for is_arithmetic in (True, False)
    ]


def bit_patterns(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return [low, low // 3, low + high, 0, 1, 6, high // 5, high]


CASES = [
    Case("equal", paddle.equal, x=FEW_VALUES, y=FEW_VALUES),
    Case("equal_broadcast", paddle.equal, x=FEW_VALUES, y=Values([1])),
    Case("equal_float", paddle.equal, x=Values([1.0, 1.5, -2.0]), y=Values([1.0, 1.25, -2.0])),
    Case("not_equal", paddle.not_equal, x=FEW_VALUES, y=FEW_VALUES),
    Case("greater_than", paddle.greater_than, x=FEW_VALUES, y=FEW_VALUES),
    Case("less_than", paddle.less_than, x=Dynamic[4, 5], y=Dynamic[5]),
    Case("logical_not", paddle.logical_not, x=Values([True, False])),
    Case("where", paddle.where, mask=Dynamic[4, 5].astype("bool"), x=Dynamic[4, 5], y=Dynamic[4, 5]),
    Case("special", compare, **pairs(SPECIAL)),
    Case("nearly_equal", compare, **pairs([0.0, 1e-16, 1e-9, 1e-8, 1.1e-8, 0.01, 0.010000001])),
    Case("nearly_equal_float64", compare, **pairs([0.0, 1e-16, 1e-9, 1.0, 1 + 1e-9, 1 + 2e-16], "float64")),
    Case(
        "equal_to_constants",
        lambda x: [x == 0, x != 0.01, x == 1, x == INF],
        x=Values([1e-16, 1e-9, 0.010000001, *SPECIAL]),
    ),
    Case("large_integers", compare, **pairs([-(2**62), 2**24, 2**24 + 1, 2**53, 2**53 + 1])),
    *[
        Case(dtype, compare, only=3, **pairs([0, 1, 100], dtype))
        for dtype in ("bool", "uint8", "int8", "int16", "int32", "float16")
    ],
    Case(
        "aliases",
        lambda x, y: [
            paddle.eq(x, y),
            paddle.ne(x, y),
            paddle.lt(x, y),
            paddle.le(x, y),
            paddle.gt(x, y),
            paddle.ge(x, y),
            paddle.less(x, y),
            paddle.greater(x, y),
        ],
        only=3,
        x=FEW_VALUES,
        y=FEW_VALUES,
    ),
    Case(
        "at_axis",
        lambda x, y: legacy_op("less_than", Port("Out", dtype="bool"), X=x, Y=y, axis=0),
        only=2,
        x=Fixed[3, 3],
        y=Fixed[3],
    ),
    Case(
        "equal_all",
        paddle.equal_all,
        x=Values([[1, 2]]).then([[1, 2]]).then([[1, 2]]).then([[1], [2]]),
        y=Values([[1, 2]]).then([[1, 3]]).then([[1, 2, 3]]).then([[1, 2]]),
    ),
    Case(
        "equal_all_floats",
        lambda x: [paddle.equal_all(x, x), paddle.equal_all(x, x * 2)],
        x=Values([1e-9, INF]).then([1.0, NAN]),
    ),
    Case("closeness", closeness, **pairs([1.00001, 1.0001, 1.05, 1e-9, *SPECIAL])),
    Case(
        "closeness_float64",
        closeness,
        x=Values([1.0, NAN], "float64").then([1.0, 2.0]),
        y=Values([1.05, NAN], "float64").then([1.000001, 2.0]),
    ),
    *[
        Case(f"closeness_{dtype}", all_close, only=3, **one_pair_in_each_run(numbers, dtype))
        for dtype, numbers in [
            ("bool", [False, True]),
            ("int32", [-(2**31), 2, 3, 2**31 - 1]),
            ("int64", [-(2**63), 2, 3, 2**60, 2**60 + 1]),
        ]
    ],
    Case(
        "booleans",
        lambda x, y: [compare(x, y), paddle.equal_all(x, y)],
        **one_pair_in_each_run([False, True], "bool"),
    ),
    Case("classify", classify, x=Values(SPECIAL)),
    Case("classify_float64", classify, x=Values([1e300, *SPECIAL], "float64")),
    Case("classify_float16", classify, only=3, x=Values(SPECIAL, "float16")),
    Case("classify_integers", classify, x=FEW_VALUES),
    Case(
        "classify_by_sign",
        lambda x: [paddle.isposinf(x), paddle.isneginf(x), paddle.isreal(x)],
        only=3,
        x=Values(SPECIAL),
    ),
    Case("where_is_nan", lambda x: paddle.where(paddle.isnan(x), paddle.zeros_like(x), x), x=Values(SPECIAL)),
    Case(
        "where_broadcasts",
        paddle.where,
        mask=Fixed[4, 1].astype("bool"),
        x=Fixed[5].astype("int32"),
        y=Fixed[4, 5].astype("int32"),
    ),
    Case(
        "isin",
        lambda x, y: [paddle.isin(x, y), paddle.isin(x, y, invert=True)],
        only=3,
        x=Fixed[4, 5].astype("int64"),
        y=Values([1, -2, 7]),
    ),
    Case(
        "isin_many",
        lambda x, y: [paddle.isin(x, y)],
        only=3,
        x=Fixed[2, 3].astype("int64"),
        y=Values([*range(0, 80, 2)]),
    ),
    Case("logical", logical, **pairs([False, True])),
    Case("logical_of_numbers", logical, **pairs([0.0, -0.5, 2.0, NAN])),
    Case("bitwise_bool", bitwise, **pairs([False, True])),
    *[Case(f"bitwise_{dtype}", bitwise, **pairs(bit_patterns(dtype), dtype)) for dtype in INTEGER_TYPES],
    Case(
        "bitwise_broadcasts",
        bitwise,
        x=Dynamic[3, 1].astype("int32").then(0, 1),
        y=Dynamic[4].astype("int32"),
        only=3,
    ),
    Case("bitwise_invert", lambda x: paddle.bitwise_invert(x), only=3, x=FEW_VALUES),
    *[
        Case(
            f"shifts_{dtype}",
            shifts,
            only=3,
            **pairs(bit_patterns(dtype), dtype, [0, 1, 7, 8, 15, 31, 32, 62, 63, 64, 100]),
        )
        for dtype in INTEGER_TYPES
    ],
    Case("shifts_by_negative_counts", shifts, only=3, **pairs([-8, -1, 5], "int32")),
]
