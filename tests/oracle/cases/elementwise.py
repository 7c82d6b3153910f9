import paddle

from cases._numbers import SPECIAL, each, pairs
from harness import Case, Dynamic, Fixed, Values, Weight, legacy_op

ARITHMETIC = {"add": paddle.add, "subtract": paddle.subtract, "multiply": paddle.multiply}
INTEGERS = Dynamic[3, 4].astype("int64")
FLOATS = Dynamic[3, 4]


def floored(x, y):
    return [paddle.floor_divide(x, y), paddle.remainder(x, y)]


def rounding_modes(x, y):
    return [paddle.divide(x, y, rounding_mode=mode) for mode in ("trunc", "floor")]


def extremes(x, y):
    return [paddle.maximum(x, y), paddle.minimum(x, y), paddle.fmax(x, y), paddle.fmin(x, y)]


def steps_to_next(x, y):
    """Divides by the step, so that no tolerance hides a wrong last bit."""
    step = paddle.nextafter(x, y) - x
    return [step > 0, step < 0, x / step]


CASES = [
    *[Case(name, op, x=Dynamic[2, 3, 4], y=Dynamic[3, 1].then(1, 4)) for name, op in ARITHMETIC.items()],
    *[Case(f"{name}_int64", op, x=INTEGERS, y=INTEGERS) for name, op in ARITHMETIC.items()],
    Case("add_weight", paddle.add, x=Dynamic[2, 3], bias=Weight[3]),
    Case("add_0d", paddle.add, x=Dynamic[2, 3], y=Fixed[()]),
    Case("divide", paddle.divide, x=Dynamic[2, 3], y=Dynamic[3].between(0.5, 2)),
    Case("divide_by_zero", paddle.divide, x=Values([1.0, -1.0, 0.0]), y=Values([0.0, 0.0, 0.0])),
    *[
        Case(
            f"{name}_at_axis",
            lambda x, y, name=name: legacy_op(f"elementwise_{name}", X=x, Y=y, axis=1),
            only=2,
            x=Dynamic[2, 3, 4, 3],
            y=Fixed[3].between(0.5, 2),
        )
        for name in ["add", "sub", "mul", "div"]
    ],
    Case("floor_divide", paddle.floor_divide, x=INTEGERS.between(0, 50), y=INTEGERS.between(1, 7)),
    Case(
        "floor_divide_signs", paddle.floor_divide, x=Values([7, -7, 7, -7, -6]), y=Values([2, 2, -2, -2, 3])
    ),
    Case("scale", lambda x: paddle.scale(x, 2.5, 1.0), x=Dynamic[2, 3]),
    Case("scale_bias_first", lambda x: paddle.scale(x, 2.5, 1.0, bias_after_scale=False), x=Dynamic[2, 3]),
    Case("scale_int64", lambda x: paddle.scale(x, 3.0, -2.0), x=INTEGERS),
    Case("scale_twice_from_one_input", lambda x: [x + 1, x + 2], x=Dynamic[2, 3]),
    Case("abs", paddle.abs, x=Dynamic[2, 3]),
    Case("exp", paddle.exp, x=Dynamic[2, 3]),
    Case("reciprocal", paddle.reciprocal, x=Dynamic[2, 3].between(0.2, 3)),
    Case("clip", lambda x: paddle.clip(x, -1, 0.5), x=Dynamic[4, 5]),
    Case("clip_below", lambda x: paddle.clip(x, min=0.5), x=Dynamic[4, 5]),
    Case("clip_by_tensors", paddle.clip, x=Dynamic[4, 5], low=Values([-1.0]), high=Values([0.5])),
    Case("cast_truncates", lambda x: x.astype("int32"), x=Values([-2.7, -0.5, 0.0, 0.5, 2.7])),
    Case("cast_to_bool", lambda x: x.astype("bool"), x=Values([-0.5, 0.0, 3.0])),
    Case("cast_from_bool", lambda x: x.astype("int64"), x=Dynamic[2, 4].astype("bool")),
    Case("cast_to_float16", lambda x: x.astype("float16"), x=Dynamic[2, 4]),
    Case("cast_from_float64", lambda x: x.astype("float32"), x=Dynamic[2, 4].astype("float64")),
    Case("cast_from_bfloat16", lambda x: x.astype("float32"), min_opset=13, x=Fixed[4].astype("bfloat16")),
    Case(
        "cast_wraps",
        lambda x: [x.astype(to).astype("int64") for to in ("uint8", "int8", "int16", "int32")],
        x=Values([300, -1, 70000, 2**33 + 5]),
    ),
    Case("cast_by_function", lambda x: paddle.cast(x, "float64"), x=INTEGERS),
    Case(
        "clip_int32",
        lambda x: [paddle.clip(x, -2, 5), paddle.clip(x, min=1), paddle.clip(x, max=1)],
        x=INTEGERS.astype("int32"),
    ),
    Case(
        "clip_int64",
        lambda x: [paddle.clip(x, -2, 5), paddle.clip(x, min=1), paddle.clip(x, max=1)],
        x=Values([-(2**62), -(2**31) - 5, 0, 3, 2**31 + 5, 2**32 + 1, 2**62]),
    ),
    Case(
        "clip_float64",
        lambda x: [paddle.clip(x, -0.1, 0.7), paddle.clip(x, max=0.1)],
        x=Values(SPECIAL, "float64"),
    ),
    Case("clip_special", lambda x: paddle.clip(x, min=0.0), x=Values(SPECIAL)),
    Case("clamp", lambda x: paddle.clamp(x, -1.0, 1.0), only=3, x=FLOATS),
    Case("scale_by_tensor", lambda x, s: paddle.scale(x, s, 0.5), x=FLOATS, scale=Values([1.5])),
    Case("scale_drops_fractions", lambda x: paddle.scale(x, 2.5, 0.7), x=INTEGERS.astype("int32")),
    Case("scale_uint8", lambda x: paddle.scale(x, 40.0, 3.0), x=INTEGERS.astype("uint8")),
    Case("scale_float64", lambda x: [x * 0.1 + 0.3, x / 3, 1 - x], x=FLOATS.astype("float64")),
    Case("scale_large_integers", lambda x: [x + (2**40 + 1), x * 16777217], x=INTEGERS),
    Case(
        "add_n",
        lambda *terms: [paddle.add_n(list(terms)), paddle.add_n(terms[0])],
        x=FLOATS,
        y=FLOATS,
        z=FLOATS,
    ),
    Case("add_n_int64", lambda x, y: paddle.add_n([x, y, x]), x=INTEGERS, y=INTEGERS),
    Case(
        "aliases",
        lambda x, y: [paddle.sub(x, y), paddle.mul(x, y), paddle.div(x, y), paddle.true_divide(x, y)],
        only=3,
        x=FLOATS,
        y=FLOATS,
    ),
    Case("booleans", each(paddle.add, paddle.multiply), only=3, **pairs([False, True])),
    *[
        Case(f"wraps_{dtype}", paddle.add, only=3, **pairs([0, 3, 100, 127], dtype))
        for dtype in ("uint8", "int8")
    ],
    Case("promotes_floats", lambda x, y: [x + y, y * x, x / y, x > y], x=FLOATS, y=FLOATS.astype("float64")),
    Case("promotes_scalars", lambda x: [x * 1.5, x / 2, x + 0.5, 2 - x, x // 2, x % 3, x**2], x=INTEGERS),
    Case("promotes_0d", lambda x, y: [x + y, y * x], only=3, x=INTEGERS.astype("int32"), y=Values(3)),
    Case("divide_integers", paddle.divide, **pairs([7, -7, 2, -2])),
    Case("divide_rounding_modes", rounding_modes, only=3, **pairs([7.0, -7.5, 2.0, -0.3])),
    Case("divide_rounding_modes_int64", rounding_modes, only=3, **pairs([7, -7, 2, -2])),
    Case(
        "floored_int64",
        floored,
        **pairs(
            [-(2**63), -(2**53) - 1, -7, 0, 6, 2**24 + 1, 2**63 - 1], right=[-(2**62), -3, 1, 2, 2**24 + 3]
        ),
    ),
    Case("floored_int32", floored, **pairs([-(2**31), -7, 0, 6, 2**24 + 1, 2**31 - 1], "int32", [-3, 1, 2])),
    Case("floored_by_constant", lambda x: [x // 3, x // -3, x % 3, x % -3], x=INTEGERS),
    Case(
        "floored_lengths", lambda x: [paddle.shape(x) // 2 // 2, (paddle.shape(x) - 6) // 4], x=Dynamic[3, 9]
    ),
    Case("floor_divide_int8", paddle.floor_divide, only=3, **pairs([-128, -7, 3, 127], "int8")),
    Case("floor_divide_uint8", paddle.floor_divide, only=3, **pairs([255, 7, 3], "uint8")),
    *[
        Case(f"floored_{dtype}", floored, **pairs([1.0, 0.1, -7.5, 6.0, -3.0, 1e9, *SPECIAL], dtype))
        for dtype in ("float32", "float64")
    ],
    Case("remainder_aliases", lambda x, y: [paddle.mod(x, y), paddle.floor_mod(x, y)], x=FLOATS, y=FLOATS),
    Case("extremes", extremes, x=FLOATS, y=Dynamic[4]),
    Case("extremes_int32", extremes, x=INTEGERS.astype("int32"), y=INTEGERS.astype("int32")),
    Case("extremes_int64", extremes, **pairs([-(2**40), -(2**31) - 5, -1, 3, 2**31 + 5, 2**32 + 1])),
    Case("extremes_keep_nan", extremes, only=3, **pairs(SPECIAL)),
    Case("extremes_skip_nan", each(paddle.fmax, paddle.fmin), **pairs(SPECIAL)),
    Case("pow", paddle.pow, **pairs(SPECIAL)),
    Case("pow_integers", paddle.pow, **pairs([-3, -1, 1, 2, 7], right=[-2, -1, 0, 1, 2, 15])),
    Case("pow_of_zero", paddle.pow, only=3, **pairs([0, 2], "int32", [-1, 0, 2])),
    Case("atan2", paddle.atan2, **pairs(SPECIAL)),
    Case("atan2_integers", paddle.atan2, paddle_rounds=True, **pairs([-3, 0, 2])),
    Case("heaviside", paddle.heaviside, **pairs(SPECIAL)),
    Case("heaviside_lower_rank", paddle.heaviside, x=Values([-2.0, 0.0, 3.0]), y=Fixed[2, 3]),
    Case("heaviside_int64", paddle.heaviside, **pairs([-3, 0, 2])),
    Case("copysign", lambda x, y: 1 / paddle.copysign(x, y), only=3, **pairs(SPECIAL[:-1])),
    Case("copysign_int32", lambda x, y: paddle.copysign(x, y), only=3, **pairs([-3, 0, 2], "int32")),
    Case(
        "lerp",
        lambda x, y, w: [paddle.lerp(x, y, w), paddle.lerp(x, y, 0.3)],
        x=FLOATS,
        y=Dynamic[4],
        w=Dynamic[3, 1],
    ),
    Case(
        "hypot_and_logaddexp", lambda x, y: [paddle.hypot(x, y), paddle.logaddexp(x, y)], x=FLOATS, y=FLOATS
    ),
    Case("ldexp", paddle.ldexp, x=FLOATS, y=INTEGERS),
    Case("gcd_and_lcm", each(paddle.gcd, paddle.lcm), **pairs([0, 12, -18, 35, 1])),
    Case("nextafter", steps_to_next, **pairs([0.0, 1e-45, 2.0**-126, 3e-38, 4.1e-38, -1.0, 0.3, 2.0, 1e30])),
    Case(
        "nextafter_float64",
        steps_to_next,
        **pairs([0.0, 5e-324, 2.0**-1022, 5e-308, -1.0, 0.3, 1e300], "float64"),
    ),
    Case("nextafter_special", paddle.nextafter, **pairs([*SPECIAL, 3.4028234663852886e38])),
    Case(
        "axis_with_trailing_ones",
        lambda x, y: legacy_op("elementwise_add", X=x, Y=y, axis=1),
        only=2,
        x=Dynamic[2, 3, 4],
        y=Fixed[3, 1],
    ),
    Case(
        "axis_with_lower_x",
        lambda x, y: [
            legacy_op(f"elementwise_{name}", X=x, Y=y, axis=0)
            for name in ("sub", "div", "mod", "max", "min", "pow")
        ],
        only=2,
        x=Fixed[2].between(1, 3),
        y=Fixed[2, 3, 2].between(1, 3),
    ),
]
