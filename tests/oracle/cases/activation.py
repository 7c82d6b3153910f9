import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, Values, Weight, drop_attributes, legacy_op, pir_op

# Both sides of every knee.
WIDE = Dynamic[4, 9].between(-8, 8)

CASES = [
    Case("relu", F.relu, x=Dynamic[2, 5].then(3, 1)),
    Case("relu_0d", F.relu, x=Fixed[()]),
    Case("relu_empty", F.relu, x=Dynamic[0, 3]),
    Case("relu6", F.relu6, x=WIDE),
    Case("relu6_threshold_attribute", lambda x: legacy_op("relu6", X=x, threshold=6.0), only=2, x=WIDE),
    Case("leaky_relu", lambda x: F.leaky_relu(x, 0.2), x=WIDE),
    Case("prelu_shared", F.prelu, x=Dynamic[2, 3, 4], alpha=Weight[1]),
    Case("prelu_per_channel", nn.PReLU(3), x=Fixed[2, 3, 4, 3].then(1, 3, 2, 5)),
    Case("sigmoid", F.sigmoid, x=WIDE),
    Case("sigmoid_saturated", F.sigmoid, x=Values([-1e4, -90.0, 0.0, 90.0, 1e4])),
    Case("hardsigmoid", F.hardsigmoid, x=WIDE),
    Case("hardsigmoid_slope", lambda x: F.hardsigmoid(x, slope=0.2, offset=0.4), x=WIDE),
    Case("hardswish", F.hardswish, x=WIDE),
    Case(
        "hardswish_attributes",
        lambda x: legacy_op("hard_swish", X=x, threshold=6.0, scale=6.0, offset=3.0),
        only=2,
        x=WIDE,
    ),
    Case("swish", F.swish, x=WIDE),
    Case("swish_operator", lambda x: pir_op("swish", x), only=3, x=WIDE),
    Case("silu", F.silu, x=WIDE),
    Case("tanh", paddle.tanh, x=WIDE),
    Case("gelu", F.gelu, x=WIDE),
    Case("gelu_tanh", lambda x: F.gelu(x, approximate=True), x=WIDE),
    Case("softmax", F.softmax, x=Dynamic[2, 3, 4].then(1, 2, 7)),
    Case("softmax_inner_axis", lambda x: F.softmax(x, axis=1), x=Dynamic[2, 3, 4]),
    Case("softmax_absent_axis", F.softmax, only=2, edit=drop_attributes("softmax", "axis"), x=Fixed[2, 3, 4]),
    Case("dropout_upscale", lambda x: F.dropout(x, 0.3, training=False), x=Dynamic[2, 5]),
    Case("dropout_downscale", nn.Dropout(0.3, mode="downscale_in_infer"), x=Dynamic[2, 5]),
]
