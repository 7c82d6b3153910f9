"""Both of Paddle's quantized forms. Each range is so coarse or tight that the float result would fail."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle.quantization.quanters import FakeQuanterWithAbsMaxObserver

from harness import IS_PIR, Case, Dynamic, Fixed, Port, Values, Weight, legacy_op, pir_op

ROWS = Dynamic[3, 20]
IMAGE = Fixed[2, 4, 5, 5].free(0)
# With a range of 127 the step is 1.
TIES = Values([-200.0, -127.5, -126.5, -2.5, -1.5, -0.5, 0.0, 0.49, 0.5, 1.5, 2.5, 126.5, 127.5, 200.0])


def ranges(*numbers):
    return Values(list(numbers)).as_weight()


def integers(*shape, dtype="float32"):
    values = np.random.RandomState(0).randint(-127, 128, shape)
    return Values(values, dtype).as_weight()


def in_training(graph):
    """Saving sets every is_test."""
    if not IS_PIR:
        for flag in (a for op in graph.blocks[0].ops for a in op.attrs if a.name == "is_test"):
            flag.b = False
        return
    ops = graph["program"]["regions"][0]["blocks"][0]["ops"]
    for flag in (a for op in ops if "quantize" in op["#"] for a in op["A"] if a["N"] == "is_test"):
        flag["AT"]["D"] = False


def by_own_range(name, x, bits=8, round_type=1, axis=None):
    """The result and the range."""
    if IS_PIR:
        rest = [] if axis is None else [axis] if "dequantize" in name else [axis, False]
        return pir_op(name, x, bits, round_type, *rest)
    per_channel = {} if axis is None else {"quant_axis": axis}
    return legacy_op(name, "Out", "OutScale", X=x, bit_length=bits, round_type=round_type, **per_channel)


def by_stored_range(name, x, scale, bits=8, round_type=1):
    if not IS_PIR:
        return legacy_op(name, X=x, InScale=scale, bit_length=bits, round_type=round_type, is_test=True)
    training = [None, 10000] if "range" in name else [None, None, 0.9]
    return pir_op(name, x, scale, *training, bits, True, round_type)[0]


def fake(x, scale, **options):
    return by_stored_range("fake_quantize_dequantize_moving_average_abs_max", x, scale, **options)


def fake_weight(w, axis, **options):
    return by_own_range("fake_channel_wise_quantize_dequantize_abs_max", w, axis=axis, **options)[0]


def quantize(x, scale, **options):
    return by_stored_range("fake_quantize_range_abs_max", x, scale, **options)


def dequantize(x, scale, levels=127.0):
    if IS_PIR:
        return pir_op("fake_dequantize_max_abs", x, scale, levels)
    return legacy_op("fake_dequantize_max_abs", X=x, Scale=scale, max_range=levels)


def dequantize_channels(x, scales, axis=0, columns=1):
    name, bits = "fake_channel_wise_dequantize_max_abs", [8] * len(scales)
    if IS_PIR:
        return pir_op(name, x, scales, bits, axis, columns)
    return legacy_op(name, X=x, Scales=scales, quant_bits=bits, quant_axis=axis, x_num_col_dims=columns)


def linear_op(name, x, scale, axis=-1, bits=8, round_type=0, observes=False, levels=None):
    zero = paddle.zeros(scale.shape, "float32")
    levels = levels or 2 ** (bits - 1) - 1
    if IS_PIR and not paddle.in_dynamic_mode():
        state = paddle.zeros([1])
        bounds = [-levels - 1, levels]
        return pir_op(name, x, scale, zero, state, state, axis, bits, *bounds, round_type, True, observes)[0]
    options = {"quant_axis": axis, "bit_length": bits, "round_type": round_type, "only_observer": observes}
    if not IS_PIR:
        return legacy_op(name, Port("Y", dtype="float32"), X=x, Scale=scale, ZeroPoint=zero, **options)
    options.update(qmin=-levels - 1, qmax=levels)
    return getattr(paddle._legacy_C_ops, name)(x, scale, zero, *[a for pair in options.items() for a in pair])


def pair(x, scale, **options):
    return linear_op("dequantize_linear", linear_op("quantize_linear", x, scale, **options), scale, **options)


def linear_case(name, program, x, **weights):
    """Paddle 3 runs a saved quantize_linear wrongly, so there its eager mode gives the expected values."""
    if not IS_PIR:
        return Case(name, program, x=x, **weights)

    def run_eagerly(outputs):
        copy, result = outputs
        tensors = [outputs[copy], *(weight.draw(0, None) for weight in weights.values())]
        return {copy: outputs[copy], result: program(*map(paddle.to_tensor, tensors)).numpy()}

    def with_input(x, *rest):
        return [paddle.assign(x), program(x, *rest)]

    return Case(name, with_input, expect=run_eagerly, x=x, **weights)


def round_trip(name, x, **options):
    whole, scale = by_own_range(name, x, **options)
    return dequantize_channels(whole, [scale], options["axis"]) if options else dequantize(whole, scale)


def stored_channels(x, w, scale):
    """At inference, Paddle 2 reads the ranges from the operator's own output."""
    whole = legacy_op("fake_channel_wise_quantize_abs_max", X=w, quant_axis=0, is_test=True)
    whole.op.desc.set_output("OutScale", [scale.name])
    return F.conv2d(x, dequantize_channels(whole, [scale]))


def frozen_residual(x, w, scale):
    """The layer's integer result has a second reader, so the scales cannot move."""
    whole = F.conv2d(quantize(x, scale), w)
    return [dequantize(whole, scale, 5000.0), whole]


def frozen_dynamic(x, w):
    whole, scale = by_own_range("fake_quantize_abs_max", x)
    return dequantize(F.conv2d(whole, w), scale, 50000.0)


def two_layers(x, w, v, bias, first, second, per_channel):
    """Nothing but a pair stands between the layers, which ONNX Runtime would fuse inexactly."""
    y = F.conv2d(pair(x, first), linear_op("dequantize_linear", w, per_channel, axis=0), bias)
    return pair(pair(y, second).flatten(1) @ linear_op("dequantize_linear", v, first), second * 9)


def float_layer(x, w, bias, scale):
    """A layer that quantization has skipped, which ONNX Runtime would quantize by itself."""
    y = F.conv2d(pair(x, scale), w, bias)
    return pair(F.relu(y), scale)


def observer(x):
    if IS_PIR:
        return pir_op("moving_average_abs_max_scale", x, paddle.ones([1]), paddle.ones([1]), 0.9, True)[0]
    return paddle.nn.quant.quant_layers.MovingAverageAbsMaxScale()(x)


def table_op(name, x, **named):
    return pir_op(name, x, *named.values()) if IS_PIR else legacy_op(name, X=x, **named)


def trained_with_quantization():
    """What paddle.quantization leaves. It lists no parameters, so that the harness keeps their values."""
    quanter = FakeQuanterWithAbsMaxObserver()
    tool = paddle.quantization.QAT(paddle.quantization.QuantConfig(activation=quanter, weight=quanter))
    paddle.seed(1)
    layers = paddle.nn.Sequential(paddle.nn.Conv2D(4, 3, 3), paddle.nn.ReLU(), paddle.nn.Linear(3, 2))
    layers = tool.quantize(layers)
    layers(paddle.uniform([2, 4, 5, 5], min=-2, max=2))
    for layer in layers.sublayers():
        layer.zero_points = lambda: 0.0  # Paddle 3 cannot convert its own quanter, which gives None.
    layers = tool.convert(layers)
    layers.eval()

    class WithInput(paddle.nn.Layer):
        def __init__(self):
            super().__init__()
            self.layers = layers

        def parameters(self, *_):
            return []

        def forward(self, x):
            return [x + 0, self.layers(x)]

    def run_eagerly(outputs):
        copy, result = outputs
        return {copy: outputs[copy], result: layers(paddle.to_tensor(outputs[copy])).numpy()}

    return Case("paddle_quantization_qat", WithInput(), expect=run_eagerly, x=Fixed[2, 4, 5, 5])


FILTER = {"w": integers(3, 4, 3, 3), "scale": ranges(2.0)}
MATRIX = {"w": integers(20, 3), "scale": ranges(2.0)}
CHANNELS = ranges(0.5, 0.0, 1.5)

CASES = [
    # Ranges from training or calibration.
    Case("moving_average", fake, x=ROWS, scale=ranges(2.0)),
    Case("moving_average_ties", fake, x=TIES, scale=ranges(127.0)),
    Case("moving_average_ties_to_even", lambda x, s: fake(x, s, round_type=0), x=TIES, scale=ranges(127.0)),
    Case("moving_average_rectified", lambda x, s: fake(F.relu(x), s), x=ROWS, scale=ranges(2.0)),
    Case(
        "moving_average_other_widths",
        lambda x, s: [fake(x, s, bits=bits, round_type=kind) for bits in (2, 4, 9) for kind in (0, 1)],
        x=ROWS,
        scale=ranges(2.0),
    ),
    Case("moving_average_twice", lambda x, s, t: fake(fake(x, s), t), x=ROWS, s=ranges(9.1), t=ranges(2.0)),
    Case("moving_average_zero_range", fake, x=ROWS, scale=ranges(0.0)),
    Case("moving_average_computed_range", fake, x=ROWS, scale=Values([2.0]).then([0.0])),
    Case(
        "moving_average_integers",
        lambda x, s: by_stored_range("fake_quantize_moving_average_abs_max", x, s),
        x=TIES,
        scale=ranges(127.0),
    ),
    Case(
        "moving_average_in_place",
        lambda x, s: x + by_stored_range("fake_quantize_dequantize_moving_average_abs_max_", x, s) + x,
        only=3,
        x=ROWS,
        scale=ranges(2.0),
    ),
    Case(
        "moving_average_in_training",
        fake,
        edit=in_training,
        refused="training mode",
        x=ROWS,
        scale=ranges(2.0),
    ),
    Case("range_abs_max", lambda x, s: dequantize(quantize(x, s), s), x=ROWS, scale=ranges(2.0)),
    Case("range_abs_max_integers", lambda x, s: quantize(x, s, round_type=0), x=TIES, scale=ranges(127.0)),
    Case(
        "other_range_back",
        lambda x, s, t: dequantize(quantize(x, s), t),
        x=ROWS,
        s=ranges(2.0),
        t=ranges(3.0),
    ),
    Case("observer", observer, x=ROWS),
    # A tensor's own range.
    Case("abs_max", lambda x: by_own_range("fake_quantize_dequantize_abs_max", x), x=ROWS),
    Case("abs_max_integers", lambda x: by_own_range("fake_quantize_abs_max", x, bits=4), x=ROWS),
    Case("abs_max_and_back", lambda x: round_trip("fake_quantize_abs_max", x), x=ROWS),
    Case(
        "abs_max_weight",
        lambda x, w: x @ by_own_range("fake_quantize_dequantize_abs_max", w)[0],
        x=ROWS,
        w=Weight[20, 3],
    ),
    Case(
        "abs_max_weight_integers",
        lambda x, w: x @ by_own_range("fake_quantize_abs_max", w)[0],
        x=ROWS,
        w=Weight[20, 3],
    ),
    Case("channel_wise", lambda x: [fake_weight(x, 0), fake_weight(x, 1, round_type=0)], x=IMAGE),
    Case(
        "channel_wise_integers",
        lambda x: by_own_range("fake_channel_wise_quantize_abs_max", x, axis=1),
        edit=in_training,
        x=IMAGE,
    ),
    Case("channel_wise_stored", stored_channels, only=2, x=IMAGE, w=Weight[3, 4, 3, 3], scale=CHANNELS),
    Case(
        "channel_wise_and_back",
        lambda x, w: F.conv2d(x, round_trip("fake_channel_wise_quantize_abs_max", w, axis=0)),
        edit=in_training,
        x=IMAGE,
        w=Weight[3, 4, 3, 3],
    ),
    Case(
        "channel_wise_ties_and_zeros",
        lambda x, w: [
            x * fake_weight(w, 0),
            x * fake_weight(w, 0, round_type=0),
            x * fake_weight(w, 1, bits=9),
        ],
        x=Fixed[2, 4],
        w=Values([[127.0, 0.5, -2.5, 1.5], [0.0, 0.0, 0.0, 0.0]]).as_weight(),
    ),
    Case("channel_wise_large", lambda x, w: x * fake_weight(w, 1), x=Fixed[1], w=Weight[130, 37, 15]),
    Case(
        "trained_layers",
        lambda x, w, v, s: fake(F.conv2d(fake(x, s), fake_weight(w, 0)), s) @ fake_weight(v, 1),
        x=IMAGE,
        w=Weight[3, 4, 3, 3],
        v=Weight[3, 8],
        scale=ranges(2.0),
    ),
    # Layers that run on integers, whose results are then scaled.
    Case(
        "frozen_conv", lambda x, w, s: dequantize(F.conv2d(quantize(x, s), w), s, 50000.0), x=IMAGE, **FILTER
    ),
    Case(
        "frozen_conv_channels",
        lambda x, w, s, c: dequantize_channels(F.conv2d(quantize(x, s), w), [c, s]),
        x=IMAGE,
        **FILTER,
        channels=CHANNELS,
    ),
    Case(
        "frozen_conv_transpose",
        lambda x, w, s, c: dequantize_channels(F.conv2d_transpose(quantize(x, s), w), [c, s], 1),
        x=IMAGE,
        w=integers(4, 3, 2, 2),
        scale=ranges(2.0),
        channels=CHANNELS,
    ),
    Case(
        "frozen_matmul",
        lambda x, w, s, c: dequantize_channels(quantize(x, s) @ w, [c, s], 1, 2),
        x=Fixed[2, 3, 20].free(0),
        **MATRIX,
        channels=CHANNELS,
    ),
    Case(
        "frozen_matmul_scaled_by_row",
        lambda x, w, s, c: dequantize_channels(quantize(x, s) @ w, [c, s], 1, 1),
        x=Fixed[2, 3, 20],
        **MATRIX,
        channels=CHANNELS,
    ),
    Case(
        "frozen_matmul_transposed",
        lambda x, w, s, c: dequantize_channels(paddle.matmul(quantize(x, s), w, transpose_y=True), [c, s], 1),
        x=ROWS,
        w=integers(3, 20),
        scale=ranges(2.0),
        channels=CHANNELS,
    ),
    Case(
        "frozen_activations",
        lambda x, y, s, t: dequantize(quantize(x, s) @ quantize(y, t), t, 16129.0),
        x=ROWS,
        y=Fixed[20, 2],
        s=ranges(2.0),
        t=ranges(3.0),
    ),
    Case(
        "frozen_fractional_weight",
        lambda x, w, s: dequantize(quantize(x, s) @ w, s, 100.0),
        x=ROWS,
        w=Weight[20, 3],
        scale=ranges(2.0),
    ),
    Case("frozen_result_used_twice", frozen_residual, x=IMAGE, **FILTER),
    Case("frozen_dynamic_range", frozen_dynamic, x=IMAGE, w=FILTER["w"]),
    Case(
        "dequantize_float64", dequantize, x=ROWS.astype("float64"), scale=Values([2.0], "float64").as_weight()
    ),
    # quantize_linear and dequantize_linear.
    linear_case("linear", pair, ROWS, scale=ranges(2.0)),
    linear_case("linear_ties", pair, TIES, scale=ranges(127.0)),
    linear_case("linear_ties_away", lambda x, s: pair(x, s, round_type=1), TIES, scale=ranges(127.0)),
    linear_case("linear_4_bits", lambda x, s: pair(x, s, bits=4), ROWS, scale=ranges(2.0)),
    linear_case("linear_16_bits", lambda x, s: pair(x, s, bits=16), ROWS, scale=ranges(2000.0)),
    linear_case("linear_channels", lambda x, s: pair(x, s, axis=0), Fixed[3, 20], scale=CHANNELS),
    linear_case("linear_integers", lambda x, s: linear_op("quantize_linear", x, s), ROWS, scale=ranges(2.0)),
    linear_case("linear_observer", lambda x, s: pair(x, s, observes=True), ROWS, scale=ranges(2.0)),
    linear_case(
        "linear_float_weight",
        lambda x, w, s, c: pair(x, s) @ pair(w / 50, c, axis=1),
        ROWS,
        **MATRIX,
        channels=CHANNELS,
    ),
    Case(
        "linear_int8_weight",
        lambda x, w, s, c: legacy_op(
            "matmul_v2", X=pair(x, s), Y=linear_op("dequantize_linear", w, c, axis=1)
        ),
        only=2,
        x=ROWS,
        w=integers(20, 3, dtype="int8"),
        scale=ranges(2.0),
        channels=CHANNELS,
    ),
    linear_case(
        "linear_layers",
        two_layers,
        IMAGE,
        w=FILTER["w"],
        v=integers(27, 4),
        bias=ranges(0.1, -0.2, 0.3),
        first=ranges(2.0),
        second=ranges(9.0),
        channels=CHANNELS,
    ),
    linear_case(
        "linear_float_layer",
        float_layer,
        IMAGE,
        w=ranges(*np.linspace(-1, 1, 12).reshape(3, 4, 1, 1).tolist()),
        bias=CHANNELS,
        scale=ranges(2.0),
    ),
    Case(
        "linear_float8",
        lambda x, s: pair(x, s, levels=448),
        only=3,
        refused="float8",
        x=ROWS,
        scale=ranges(2.0),
    ),
    trained_with_quantization(),
    # Quantized embeddings.
    Case(
        "dequantize_abs_max",
        lambda x, s: table_op("dequantize_abs_max", x, Scale=s, max_range=127.0),
        x=ROWS.astype("int8"),
        scale=ranges(2.0),
    ),
    Case(
        "dequantize_log",
        lambda x, table: table_op("dequantize_log", x, Dict=table),
        x=ROWS.astype("int8").between(-128, 128),
        table=Weight[128],
    ),
]
