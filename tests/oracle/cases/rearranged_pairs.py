"""Quantized activations that are rearranged before their use, which a runtime's optimiser looks through."""

import paddle
import paddle.nn.functional as F

from cases.quantization import fake, ranges
from harness import Case, Fixed


def rearranged(x, scale):
    x = fake(x, scale)
    return [
        x @ x.transpose([0, 1, 3, 2]),
        paddle.exp(x.reshape([-1, 5])),
        paddle.exp(x[:, 1:]),
        paddle.exp(x.unsqueeze(0)),
        F.max_pool2d(x, 2),
    ]


# The fault begins at opset 21, where `becomes` has the case run too.
CASES = [Case("int8", rearranged, becomes="21: DequantizeLinear", x=Fixed[2, 3, 4, 5], scale=ranges(2.0))]
