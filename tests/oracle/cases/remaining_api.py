"""Public names that belong to no family of operators, for the census of Paddle's API."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import nn

from cases._gpu import on_gpu
from harness import Case, Dynamic, Fixed, Values, Weight

NO_KERNEL = "expected_dtype:  (at"  # The CPU has a kernel for no type.
ROUTES = Values([[0], [1]], "int32")


def gradient(x):
    x.stop_gradient = False
    return paddle.grad(paddle.tanh(x), x)


def float8_product(x, y):
    return paddle.linalg.fp8_fp8_half_gemm_fused(x.astype("float8_e4m3fn"), y.astype("float8_e4m3fn"))


def with_parameter(x):
    return x * paddle.create_parameter([3], "float32")


CASES = [
    Case("create_parameter", with_parameter, x=Dynamic[2, 3]),
    Case("flatten_layer", nn.Flatten(1, 2), x=Dynamic[2, 3, 4, 2]),
    Case("unflatten_layer", nn.Unflatten(1, [2, -1]), x=Fixed[2, 6, 4]),
    Case("linalg_diagonal", lambda x: paddle.linalg.diagonal(x, 1, 1, 2), only=3, x=Fixed[2, 3, 4]),
    Case(
        "histogram_bin_edges",
        lambda x: paddle.histogram_bin_edges(x, 4),
        translated=True,
        only=3,
        x=Fixed[2, 5],
    ),
    # Paddle 3 repeats these functions of paddle.nn.functional.
    Case("conv1d", lambda x, w: paddle.conv1d(x, w, stride=2), only=3, x=Fixed[2, 3, 7], w=Weight[4, 3, 3]),
    Case(
        "conv2d",
        lambda x, w: paddle.conv2d(x, w, padding=1),
        only=3,
        x=Fixed[1, 3, 5, 4],
        w=Weight[4, 3, 3, 2],
    ),
    Case("conv3d", lambda x, w: paddle.conv3d(x, w), only=3, x=Fixed[1, 2, 4, 5, 3], w=Weight[3, 2, 2, 3, 2]),
    Case("adaptive_avg_pool1d", lambda x: paddle.adaptive_avg_pool1d(x, 3), only=3, x=Fixed[2, 3, 7]),
    Case(
        "group_norm",
        lambda x, w, b: paddle.group_norm(x, 2, weight=w, bias=b),
        only=3,
        x=Fixed[2, 4, 3, 3],
        w=Weight[4],
        b=Weight[4],
    ),
    Case(
        "layer_norm",
        lambda x, w, b: paddle.layer_norm(x, [4], w, b),
        only=3,
        x=Fixed[2, 3, 4],
        w=Weight[4],
        b=Weight[4],
    ),
    Case("from_numpy", lambda x: x + paddle.from_numpy(np.arange(3, dtype="float32")), only=3, x=Fixed[2, 3]),
    Case("grad", gradient, jit=True, only=3, x=Fixed[2, 3]),
    Case(
        "read_file",
        lambda x: x + paddle.vision.ops.read_file("picture.jpg").sum(),
        only=3,
        refused="read_file",
        x=Values([1]),
    ),
    Case(
        "decode_jpeg",
        on_gpu(paddle.vision.ops.decode_jpeg, "decode_jpeg"),
        only=3,
        refused="decode_jpeg",
        x=Dynamic[9].astype("uint8"),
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
