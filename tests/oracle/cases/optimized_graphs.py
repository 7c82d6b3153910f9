"""Graphs as Paddle Inference saves them after its passes. fused_operators.py has what those rarely reach."""

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import IS_PIR, Case, Fixed, Weight, legacy_op

IMAGES = Fixed[2, 3, 4, 4].then(1, 3, 4, 4).between(-1, 1)
TOKENS = Fixed[2, 4, 8].then(1, 4, 8).between(-1, 1)
ACTIVATIONS = [
    F.relu,
    F.relu6,
    F.swish,
    F.hardswish,
    F.hardsigmoid,
    F.sigmoid,
    F.tanh,
    F.gelu,
    F.mish,
    paddle.abs,
    lambda x: F.gelu(x, approximate=True),
    lambda x: F.leaky_relu(x, 0.2),
    lambda x: paddle.clip(x, -0.3, 0.4),
    lambda x: x * 2.0,
    lambda x: F.tanh(x) * 3.0,
]


def network(x):
    y = F.relu(nn.BatchNorm2D(4)(nn.Conv2D(3, 4, 3, padding=1)(x)))
    y = F.relu(nn.BatchNorm2D(4)(nn.Conv2D(4, 4, 1, bias_attr=False)(y)) + y)
    y = F.hardswish(nn.BatchNorm2D(4)(nn.Conv2D(4, 4, 3, padding=1, groups=4, bias_attr=False)(y)))
    y = y * F.hardsigmoid(nn.Conv2D(4, 4, 1)(F.adaptive_avg_pool2d(y, 1)))
    wide = F.relu(nn.BatchNorm2D(2)(nn.Conv2DTranspose(4, 2, 2, 2)(y)))
    y = F.relu(nn.BatchNorm2D(4)(y * y))
    y = y.reshape([-1, 2, 2, 4, 4]).transpose([0, 2, 1, 3, 4]).reshape([-1, 4, 4, 4])
    return F.sigmoid(nn.Conv2DTranspose(2, 1, 2, 2)(wide)), F.softmax(nn.Linear(64, 5)(y.flatten(1)))


def encoder(x):
    return nn.TransformerEncoderLayer(8, 2, 16, activation="gelu")(x)


def packed_attention(x):
    heads = nn.Linear(8, 24)(nn.LayerNorm(8)(x)).reshape([-1, 4, 3, 2, 4]).transpose([2, 0, 3, 1, 4])
    weights = F.softmax(heads[0].matmul(heads[1].transpose([0, 1, 3, 2])) * 0.5)
    return x + nn.Linear(8, 8)(weights.matmul(heads[2]).transpose([0, 2, 1, 3]).reshape([-1, 4, 8]))


def dense_chain(x):
    for features, outputs in [(8, 6), (6, 7), (7, 5)]:
        x = F.relu(nn.Linear(features, outputs)(x))
    return nn.Linear(5, 3)(x)


def padded_weights(x):
    """Paddle pads a matrix whose two lengths are multiples of 128."""
    return F.relu(nn.Linear(128, 128)(F.tanh(nn.Linear(8, 128)(x))))


def convolutions(x):
    return [activation(nn.Conv2D(3, 2, 3)(x)) for activation in ACTIVATIONS]


def dense_layers(x):
    return [activation(nn.Linear(8, 3)(x)) for activation in ACTIVATIONS]


def products(x, w):
    return [activation(paddle.matmul(x, w + i / 8)) for i, activation in enumerate(ACTIVATIONS)]


def arithmetic(x, w):
    operators = [paddle.add, paddle.subtract, paddle.multiply, paddle.divide]
    results = [activation(operators[i % 4](x, w + i / 8)) for i, activation in enumerate(ACTIVATIONS)]
    return results, paddle.sqrt(w + x.abs()), (x * w).unsqueeze(1), (x / w) * 2.0


def softplus(x, w):
    """oneDNN ignores the threshold, fused or not."""
    activations = [*ACTIVATIONS, F.elu]
    return [activation(F.softplus(x * w + i / 8, 2, 1)) for i, activation in enumerate(activations)]


def scaled_products(x, w):
    return paddle.matmul(x * 3.0, w) + x[:, :, :3], F.relu(paddle.matmul(x, w) * 2.0)


def transposed_convolution(x, w, bias):
    """As Paddle 1 adds the bias, which is the form that gets fused."""
    return legacy_op("elementwise_add", X=F.conv2d_transpose(x, w, stride=2), Y=bias, axis=1)


MODELS = [
    (network, {"x": IMAGES}),
    (encoder, {"x": TOKENS}),
    (packed_attention, {"x": TOKENS}),
    (dense_chain, {"x": Fixed[2, 8].then(3, 8)}),
    (padded_weights, {"x": TOKENS}),
]
FUSED_ONLY_BY_ONEDNN = [
    (convolutions, {"x": IMAGES}),
    (dense_layers, {"x": TOKENS}),
    (products, {"x": TOKENS, "w": Weight[1, 8, 3]}),
    (arithmetic, {"x": TOKENS, "w": Weight[4, 8].between(1, 2)}),
    (softplus, {"x": TOKENS, "w": Weight[8]}),
    (transposed_convolution, {"x": IMAGES, "w": Weight[3, 2, 2, 2], "bias": Weight[2]}),
    (scaled_products, {"x": TOKENS, "w": Weight[1, 8, 3]}),
]


def as_for_paddle_lite(graph):
    for op in graph.blocks[0].ops:
        op.attrs.add(name="__@kernel_type_attr@__", type=2, s=op.type + "/def/4/1/1")


CASES = [Case(model.__name__, model, optimized_for="cpu", **inputs) for model, inputs in MODELS]
if IS_PIR:
    CASES += [Case("onednn_dialect", encoder, optimized_for="onednn", refused="oneDNN", x=TOKENS)]
else:
    CASES += [Case("paddle_lite", dense_chain, edit=as_for_paddle_lite, refused="Paddle-Lite", x=Fixed[2, 8])]
    CASES += [
        Case(model.__name__ + "_onednn", model, optimized_for="onednn", **inputs)
        for model, inputs in MODELS + FUSED_ONLY_BY_ONEDNN
    ]
