"""The older quantized form as Paddle 1 ran it, with neither round_type nor quant_axis."""

import numpy as np
from paddle.fluid import layers

from harness import Case, Fixed, Values, Weight, legacy_op

SCALE = Values([2.0]).as_weight()
MATRIX = Values(np.random.RandomState(0).randint(-127, 128, (20, 3)), "float32").as_weight()


def frozen_mul(x, w, scale):
    whole = legacy_op("fake_quantize_moving_average_abs_max", X=x, InScale=scale, is_test=True)
    return legacy_op("fake_dequantize_max_abs", X=layers.mul(whole, w), Scale=scale, max_range=50000.0)


def channel_wise(x, w):
    whole, scale = legacy_op("fake_channel_wise_quantize_abs_max", "Out", "OutScale", X=w)
    return x * legacy_op("fake_channel_wise_dequantize_max_abs", X=whole, Scales=[scale])


CASES = [
    Case("frozen_mul", frozen_mul, x=Fixed[2, 4, 5].free(0), w=MATRIX, scale=SCALE),
    Case("channel_wise", channel_wise, x=Fixed[3, 20], w=Weight[3, 20]),
    Case(
        "moving_average",
        lambda x, s: legacy_op(
            "fake_quantize_dequantize_moving_average_abs_max", X=x, InScale=s, is_test=True
        ),
        x=Fixed[3, 20],
        scale=SCALE,
    ),
]
