import paddle
from paddle import nn

from harness import Case, Dynamic, Fixed, Weight, legacy_op

CASES = [
    Case("matmul", paddle.matmul, x=Dynamic[2, 3, 4], y=Dynamic[4, 5]),
    Case(
        "matmul_transposed", lambda x, y: paddle.matmul(x, y, True, True), x=Dynamic[2, 4, 3], y=Weight[5, 4]
    ),
    Case("matmul_by_vector", paddle.matmul, x=Dynamic[2, 3, 4], y=Dynamic[4]),
    Case(
        "matmul_with_alpha",
        lambda x, y: legacy_op("matmul", X=x, Y=y, transpose_Y=True, alpha=0.25),
        only=2,
        x=Dynamic[2, 3, 4],
        y=Dynamic[2, 5, 4],
    ),
    Case("linear", nn.Linear(4, 3), x=Fixed[2, 4].then(5, 4)),
    Case("linear_on_sequence", nn.Linear(4, 3), x=Fixed[2, 3, 4].then(1, 5, 4)),
    Case("mul", lambda x, w: legacy_op("mul", X=x, Y=w), only=2, x=Fixed[2, 3, 4].free(0), w=Weight[12, 5]),
    Case(
        "mul_keeps_two_axes",
        lambda x, w: legacy_op("mul", X=x, Y=w, x_num_col_dims=2),
        only=2,
        x=Fixed[2, 3, 4].then(1, 5, 4),
        w=Weight[4, 5],
    ),
]
