"""The narrow element types, for most of which ONNX Runtime has no kernels."""

import paddle

from harness import Case, Fixed, Values

X = Fixed[3, 4]
NARROW = ["float16", "bfloat16", "uint8", "int8", "int16"]


def what_paddle_runs(dtype):
    def program(x, y):
        results = [paddle.floor(x), x * 3 + 1, x.sum(1), x // y, x == y, paddle.copysign(x, y)]
        if dtype in ["uint8", "int8", "int16"]:
            results += [paddle.sign(x), x.cumsum(1), x + y, paddle.divide(x, y)]
        if dtype == "float16":
            results += [paddle.exp(x), paddle.expm1(x), paddle.topk(x, 2)[0], paddle.atan2(x, y)]
        if dtype in ["float16", "bfloat16"]:
            results += [paddle.log2(x), paddle.log1p(x), paddle.isnan(x), paddle.add_n([x, y])]
        if dtype in ["uint8", "int16"]:
            results += [x.argmax(1)]
        if dtype in ["float16", "bfloat16", "uint8", "int16"]:
            results += [paddle.sort(x)]
        if dtype == "bfloat16":
            results += [x**2, x * y, paddle.maximum(x, y), paddle.pow(x, y)]
        if dtype in ["bfloat16", "int16"]:
            results += [x - y]
        if dtype in ["int8", "int16"]:
            results += [paddle.logical_and(x, y)]
        return results

    return program


CASES = [
    *[
        Case(
            dtype,
            what_paddle_runs(dtype),
            only=3,
            min_opset=13 if dtype == "bfloat16" else 11,
            x=X.astype(dtype),
            y=X.astype(dtype).between(1, 4),
        )
        for dtype in NARROW
    ],
    Case(
        "bool",
        lambda x, y: [x * 3 + 1, paddle.copysign(x, y), paddle.where(x > y, x, y)],
        only=3,
        x=Values([True, False, True]),
        y=Values([True, True, False]),
    ),
    Case("mean_of_bool", lambda x: x.mean(1), only=3, refused="booleans have no mean", x=X.astype("bool")),
    Case("negative_power", lambda x: paddle.pow(x, -1), refused="no negative powers", x=X.astype("int64")),
    Case(
        "two_floats",
        lambda x, y: [paddle.maximum(x, y), paddle.where(x > 0, x, y)],
        only=3,
        x=X,
        y=X.astype("float64"),
    ),
    Case("clip_integers_by_fractions", lambda x: paddle.clip(x, -1.5, 2.5), x=X.astype("int64")),
]
