"""What a backend says in other operators must still be what Paddle computes."""

import paddle
import paddle.nn.functional as F

from harness import Case, Fixed, Values

RKNN = {"options": "backend: BACKEND_RKNN", "min_opset": 12}
NUMBERS = Values([-2.5, -1.5, -0.5, -0.3, 0.0, 0.49999997, 0.5, 1.0, 1.5, 2.5, 3.7, 8388609.0])
FLAGS = Fixed[4, 5].astype("bool")


def matrix_nms(boxes, scores):
    """So many boxes that the other backends compare them class by class, in a Loop."""
    corners = paddle.concat([boxes, boxes + 0.3], 2)
    return paddle.vision.ops.matrix_nms(corners, scores, 0.98, 0.5, -1, 20, return_index=True)


CASES = [
    Case(
        "rknn_signs",
        lambda x: [paddle.abs(x), paddle.sign(x), paddle.ceil(x), paddle.round(x)],
        x=NUMBERS,
        **RKNN,
    ),
    Case(
        "rknn_functions",
        lambda x: [
            paddle.reciprocal(x),
            paddle.tan(x),
            paddle.add_n([x, x * x, x]),
            paddle.norm(x, 2, 1),
            paddle.norm(x, 1, 0),
        ],
        x=Fixed[4, 5],
        **RKNN,
    ),
    Case(
        "rknn_activations",
        lambda x: [F.selu(x), F.celu(x, 0.7), F.softsign(x), F.thresholded_relu(x, 0.4), F.gelu(x)],
        x=Fixed[4, 5],
        **RKNN,
    ),
    Case(
        "rknn_logic",
        lambda x, y: [paddle.logical_not(x), paddle.logical_or(x, y), paddle.logical_xor(x, y)],
        x=FLAGS,
        y=FLAGS,
        **RKNN,
    ),
    Case(
        "rknn_nan_and_products",
        lambda x: [paddle.isnan(paddle.sqrt(x)), paddle.prod(x, 1), paddle.prod(x, 0, True)],
        x=Fixed[4, 5],
        **RKNN,
    ),
    Case(
        "rknn_sampling",
        lambda x, grid: [F.grid_sample(x, grid), F.grid_sample(x, grid, "nearest"), paddle.tril(x)],
        x=Fixed[1, 2, 4, 5],
        grid=Fixed[1, 3, 3, 2].between(-1.2, 1.2),
        **RKNN,
    ),
    Case(
        "tensorrt_matrix_nms",
        matrix_nms,
        options="backend: BACKEND_TENSORRT",
        boxes=Fixed[2, 1500, 2].between(0, 1),
        scores=Fixed[2, 3, 1500].between(0, 1),
    ),
]
