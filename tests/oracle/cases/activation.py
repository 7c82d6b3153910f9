import paddle
import paddle.nn.functional as F
from paddle import nn

from cases._numbers import INF, each
from harness import Case, Dynamic, Fixed, Values, Weight, drop_attributes, legacy_op, pir_op

# Both sides of every knee.
WIDE = Dynamic[4, 9].between(-8, 8)


def functions(x):
    exponential = [F.celu, F.elu, F.selu, F.softplus, F.mish, F.log_sigmoid, F.tanh, F.tanhshrink]
    return each(*exponential, F.hardshrink, F.hardtanh, F.softshrink, F.softsign, F.thresholded_relu)(x)


def with_attributes(x):
    return [
        F.celu(x, 0.4),
        F.celu(x, -2.0),
        F.elu(x, 0.3),
        F.elu(x, -0.5),
        F.selu(x, 1.5, 0.7),
        F.softplus(x, 2.0),
        F.softplus(x, 0.5, 1.0),
        F.softplus(x, -1.0, 3.0),
        F.hardshrink(x, 2.0),
        F.hardtanh(x, -3.0, 0.5),
        F.softshrink(x, 2.0),
        F.thresholded_relu(x, -2.0),
        F.leaky_relu(x, 1.5),
        F.leaky_relu(x, -0.5),
    ]


def layers(x):
    every = [
        nn.CELU(),
        nn.ELU(),
        nn.GELU(),
        nn.Hardshrink(),
        nn.Hardsigmoid(),
        nn.Hardswish(),
        nn.Hardtanh(),
        nn.LeakyReLU(),
        nn.LogSigmoid(),
        nn.LogSoftmax(),
        nn.Maxout(2),
        nn.Mish(),
        nn.ReLU(),
        nn.ReLU6(),
        nn.SELU(),
        nn.Sigmoid(),
        nn.Silu(),
        nn.Softmax(),
        nn.Softmax2D(),
        nn.Softplus(),
        nn.Softshrink(),
        nn.Softsign(),
        nn.Swish(),
        nn.Tanh(),
        nn.Tanhshrink(),
        nn.ThresholdedReLU(),
    ]
    return [layer(x) for layer in every]


def dropouts(x):
    x = F.alpha_dropout(F.dropout2d(x, training=False), training=False)
    return F.dropout3d(x.unsqueeze(0), training=False)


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
    Case("softmax_mask_fuse", paddle.incubate.softmax_mask_fuse, x=Fixed[2, 2, 3, 4], mask=Fixed[2, 1, 3, 4]),
    Case("softmax_absent_axis", F.softmax, only=2, edit=drop_attributes("softmax", "axis"), x=Fixed[2, 3, 4]),
    Case("dropout_upscale", lambda x: F.dropout(x, 0.3, training=False), x=Dynamic[2, 5]),
    Case("dropout_downscale", nn.Dropout(0.3, mode="downscale_in_infer"), x=Dynamic[2, 5]),
    Case(
        "dropout_absent_mode",
        lambda x: legacy_op("dropout", X=x, is_test=True),
        only=2,
        edit=drop_attributes("dropout", "dropout_implementation"),
        x=WIDE,
    ),
    Case(
        "dropout_rate_tensor",
        lambda x, p: F.dropout(x, p, training=False, mode="downscale_in_infer"),
        x=WIDE,
        p=Values([0.25]),
    ),
    Case("dropout_axis", lambda x: F.dropout(x, 0.3, 1, False, mode="downscale_in_infer"), x=WIDE),
    Case("dropout_functions", dropouts, x=Dynamic[2, 3, 4, 5]),
    Case(
        "dropout_layers", nn.Sequential(nn.Dropout2D(), nn.AlphaDropout(), nn.Tanh()), x=Dynamic[2, 3, 4, 5]
    ),
    Case("dropout3d_layer", nn.Sequential(nn.Dropout3D(), nn.Tanh()), x=Dynamic[2, 3, 4, 5, 2]),
    Case(
        "dropout_of_features",
        lambda x: [F.feature_alpha_dropout(x, training=False) + 1, F.dropout1d(x, training=False) + 1],
        only=3,
        x=Dynamic[2, 3, 4],
    ),
    Case(
        "dropout_of_features_layer",
        lambda x: nn.FeatureAlphaDropout().eval()(x) + 1,
        only=3,
        x=Dynamic[2, 3, 4],
    ),
    Case("functions", functions, x=WIDE),
    Case(
        "functions_at_knees", functions, x=Values([-30.0, -3.0, -1.0, -0.5, 0.0, 0.5, 1.0, 3.0, 30.0, 80.0])
    ),
    Case("functions_0d", functions, x=Fixed[()]),
    Case("functions_empty", functions, only=3, x=Dynamic[0, 3]),
    Case(
        "functions_float64",
        each(functions, F.gelu, F.hardswish, F.hardsigmoid, F.leaky_relu, F.relu6, F.silu),
        x=WIDE.astype("float64"),
    ),
    Case("attributes", with_attributes, x=WIDE),
    Case("layers", layers, x=Fixed[2, 4, 3, 6].between(-8, 8).free(0)),
    Case("aliases", lambda x: [F.logsigmoid(x), nn.SiLU()(x), paddle.softmax(x, 1)], only=3, x=WIDE),
    Case("thresholded_relu_value", lambda x: F.thresholded_relu(x, 0.5, -2.0), only=3, x=WIDE),
    Case("soft_relu", lambda x: legacy_op("soft_relu", X=x, threshold=4.0), only=2, x=WIDE),
    Case("mish_threshold", lambda x: legacy_op("mish", X=x, threshold=1.0), only=2, x=WIDE),
    Case("prelu_channels_last", lambda x, a: F.prelu(x, a, "NHWC"), x=Fixed[2, 3, 3, 3], alpha=Weight[3]),
    Case("prelu_matrix", F.prelu, x=Fixed[2, 3].free(0), alpha=Weight[3]),
    Case("prelu_0d", F.prelu, x=Values(-2.0), alpha=Weight[1]),
    Case(
        "prelu_per_element",
        lambda x, a: legacy_op("prelu", X=x, Alpha=a, mode="element"),
        only=2,
        x=Fixed[2, 3, 4].free(0),
        alpha=Weight[1, 3, 4],
    ),
    Case("rrelu", lambda x: F.rrelu(x, 0.1, 0.4, training=False), x=WIDE),
    Case("rrelu_layer", nn.RReLU(), only=3, x=WIDE),
    Case("maxout", lambda x: [F.maxout(x, 2), F.maxout(x, 3, -1)], x=Fixed[2, 6, 3, 6].then(1, 6, 2, 6)),
    Case("glu", lambda x: [F.glu(x), F.glu(x, 0)], x=Dynamic[4, 6]),
    Case("glu_layer", lambda x: nn.GLU(0)(x), only=3, x=Dynamic[4, 6]),
    Case(
        "swiglu",
        lambda x, y: [F.swiglu(x), F.swiglu(x, y)],
        only=3,
        x=Fixed[4, 6].free(0),
        y=Fixed[4, 6].free(0),
    ),
    Case("softmax_0d", each(F.softmax, F.log_softmax), x=Fixed[()]),
    Case("softmax_float64", lambda x: [F.softmax(x, 0, "float64"), F.log_softmax(x, 0, "float64")], x=WIDE),
    Case("log_softmax", lambda x: [F.log_softmax(x, axis) for axis in (0, 1, -1)], x=Dynamic[2, 3, 4]),
    Case(
        "log_softmax_masked",
        each(F.softmax, F.log_softmax),
        x=Values([[0.0, -100.0, 1.0], [5.0, -INF, -1e9]]),
    ),
    Case(
        "gumbel_softmax",
        lambda x: F.gumbel_softmax(x, 0.5)[:, 0],
        random=True,
        x=Values([[1.0, 0.0, -1.0]] * 4000),
    ),
    Case(
        "gumbel_softmax_hard",
        lambda x: F.gumbel_softmax(x, hard=True, axis=0)[0],
        random=True,
        x=Values([[1.0] * 4000, [0.0] * 4000]),
    ),
    Case(
        "cross_entropy",
        lambda x, label: F.softmax_with_cross_entropy(x, label, return_softmax=True),
        x=Dynamic[4, 5].between(-60, 60),
        label=Values([[1], [-100], [4], [0]]),
    ),
    Case(
        "cross_entropy_inner_axis",
        lambda x, label: F.softmax_with_cross_entropy(x, label, ignore_index=1, axis=1),
        x=Dynamic[2, 3, 4],
        label=Dynamic[2, 1, 4].astype("int32").between(0, 3),
    ),
    Case(
        "cross_entropy_soft",
        lambda x, label: F.softmax_with_cross_entropy(x, label, True, axis=1),
        x=Dynamic[2, 3, 4],
        label=Dynamic[2, 3, 4].between(0, 1),
    ),
    Case("cross_entropy_mean", F.cross_entropy, x=Dynamic[4, 5], label=Values([1, -100, 4, 0])),
    Case(
        "cross_entropy_of_probabilities",
        lambda x, label: F.cross_entropy(x, label, reduction="none", use_softmax=False),
        x=Values([[0.0, 1.0], [0.3, 0.7]]),
        label=Values([0, 1]),
    ),
]
