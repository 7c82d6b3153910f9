"""Layers whose weights or activations pass through something else first: paddle.nn.utils and quant_layers."""

import paddle
from paddle import nn
from paddle.nn.quant import quant_layers as Q

from harness import Case, Dynamic, Fixed, Weight

ROWS = Fixed[2, 4]
IMAGE = Fixed[1, 2, 5, 4]


def without_weight_norm(x):
    return nn.utils.remove_weight_norm(nn.utils.weight_norm(nn.Linear(4, 3)))(x)


class SpectrallyNormalized(nn.Layer):
    """Only dynamic mode can wrap a layer so, and the harness first calls this method in that mode."""

    def parameters(self, *arguments):
        if not self.sublayers():
            self.linear = nn.utils.spectral_norm(nn.Linear(4, 3))
        return super().parameters(*arguments)

    def forward(self, x):
        return self.linear(x)


def refilled(x, vector):
    layer = nn.Linear(4, 3)
    nn.utils.vector_to_parameters(vector, layer.parameters())
    return layer(x)


def on_one_process():
    """What the quantized layers read of a parallel one, in a group of one."""
    layer = nn.Linear(4, 3)
    layer._name, layer.model_parallel_group = "linear", None
    layer.is_mp, layer.gather_output, layer.input_is_parallel = False, True, True
    return layer


def moving_average(x, scale):
    layer = Q.FakeQuantMovingAverageAbsMax()
    layer._scale = scale
    return layer(x)


def quantized(name, make, x=ROWS):
    return Case(name, lambda x: make()(x), translated=True, x=x)


class Doubling(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        return x * 2

    @staticmethod
    def backward(context, gradient):
        return gradient * 2


def doubled(x):
    return Doubling.apply(x)


CASES = [
    Case("weight_norm", lambda x: nn.utils.weight_norm(nn.Linear(4, 3))(x), only=3, x=ROWS),
    Case("remove_weight_norm", without_weight_norm, only=3, x=ROWS),
    Case("spectral_norm", SpectrallyNormalized(), only=3, x=ROWS),
    Case(
        "parameters_to_vector",
        lambda x: nn.utils.parameters_to_vector([x, x * 2]),
        only=3,
        unsavable="in dynamic graph mode",
        x=ROWS,
    ),
    Case(
        "vector_to_parameters", refilled, only=3, unsavable="in dynamic graph mode", x=ROWS, vector=Fixed[15]
    ),
    Case("python_layer", doubled, jit=True, x=Dynamic[2, 3]),
    Case("stub", lambda x: nn.quant.Stub()(x) * 2, x=ROWS),
    quantized("abs_max", lambda: Q.FakeQuantAbsMax()),
    quantized("channel_wise", lambda: Q.FakeQuantChannelWiseAbsMax(channel_num=2, quant_on_weight=True)),
    Case("moving_average", moving_average, translated=True, x=ROWS, scale=Weight[1].between(1, 2)),
    quantized("scale", lambda: Q.MovingAverageAbsMaxScale()),
    quantized("output_scale", lambda: Q.MAOutputScaleLayer(nn.ReLU())),
    quantized("quantized_output", lambda: Q.FakeQuantMAOutputScaleLayer(nn.ReLU())),
    quantized("linear", lambda: Q.QuantizedLinear(nn.Linear(4, 3))),
    quantized("column_parallel", lambda: Q.QuantizedColumnParallelLinear(on_one_process())),
    quantized("row_parallel", lambda: Q.QuantizedRowParallelLinear(on_one_process())),
    quantized("conv2d", lambda: Q.QuantizedConv2D(nn.Conv2D(2, 3, 2)), IMAGE),
    quantized("conv2d_transpose", lambda: Q.QuantizedConv2DTranspose(nn.Conv2DTranspose(2, 3, 2)), IMAGE),
    Case(
        "matmul", lambda x, y: Q.QuantizedMatmul(act_quant_layer=nn.Tanh)(x, y), only=3, x=ROWS, y=Fixed[4, 3]
    ),
]
