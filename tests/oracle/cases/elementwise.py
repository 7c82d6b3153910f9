import paddle

from harness import Case, Dynamic, Fixed, Values, Weight, legacy_op

ARITHMETIC = {"add": paddle.add, "subtract": paddle.subtract, "multiply": paddle.multiply}
INTEGERS = Dynamic[3, 4].astype("int64")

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
]
