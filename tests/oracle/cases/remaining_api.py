"""Public names that belong to no family of operators, for the census of Paddle's API."""

import numpy as np
import paddle
import paddle.nn.functional as F

from harness import Case, Fixed, Values

NO_KERNEL = "expected_dtype:  (at"  # The CPU has a kernel for no type.
ROUTES = Values([[0], [1]], "int32")


def gradient(x):
    x.stop_gradient = False
    return paddle.grad(paddle.tanh(x), x)


def float8_product(x, y):
    return paddle.linalg.fp8_fp8_half_gemm_fused(x.astype("float8_e4m3fn"), y.astype("float8_e4m3fn"))


CASES = [
    Case("from_numpy", lambda x: x + paddle.from_numpy(np.arange(3, dtype="float32")), only=3, x=Fixed[2, 3]),
    Case("grad", gradient, jit=True, only=3, refused="tanh_grad", x=Fixed[2, 3]),
    Case(
        "class_center_sample",
        lambda labels: F.class_center_sample(labels, 20, 6),
        only=3,
        refused="class_center_sample",
        labels=Values([2, 0, 11]),
    ),
    Case("tolist", lambda x: paddle.tolist(x), only=3, unsavable="in dynamic graph mode", x=Fixed[2, 3]),
    Case("fp8_gemm", float8_product, only=3, unsavable=NO_KERNEL, x=Fixed[16, 16], y=Fixed[16, 16]),
    Case(
        "moe_permute",
        lambda x, routes, weights: F.moe_permute(x, None, routes, weights, 2, [1, 1], 1)[0],
        only=3,
        unsavable=NO_KERNEL,
        x=Fixed[2, 128].astype("bfloat16"),
        routes=ROUTES,
        weights=Fixed[2, 1],
    ),
    Case(
        "moe_unpermute",
        lambda x, rows, routes, weights: F.moe_unpermute(x, rows, routes, weights, 2, 2)[0],
        only=3,
        unsavable=NO_KERNEL,
        x=Fixed[2, 128].astype("bfloat16"),
        rows=Values([[0, -1], [-1, 1]], "int32"),
        routes=ROUTES,
        weights=Fixed[2, 1],
    ),
]
