"""TensorRT for RTX parses and builds without a GPU. It cannot run an engine, so no values are compared."""

import tensorrt_rtx_libs  # noqa: F401 (It loads the libraries that the bindings need.)

# isort: split
import tensorrt_rtx_bindings as trt

from models import OCR, QUANTIZED, YOLOE, on

LOGGER = trt.Logger(trt.Logger.WARNING)


def build(path, inputs):
    """Builds an engine for these inputs, and gives its output shapes and its kinds of layer."""
    builder = trt.Builder(LOGGER)
    network = builder.create_network(0)
    parser = trt.OnnxParser(network, LOGGER)
    assert parser.parse_from_file(str(path)), [str(parser.get_error(i)) for i in range(parser.num_errors)]
    profile = builder.create_optimization_profile()
    for name, x in inputs.items():
        profile.set_shape(name, x.shape, x.shape, x.shape)
    config = builder.create_builder_config()
    config.add_optimization_profile(profile)
    assert builder.build_serialized_network(network, config) is not None
    layers = {network.get_layer(i).type for i in range(network.num_layers)}
    return [tuple(network.get_output(i).shape) for i in range(network.num_outputs)], layers


@on(*OCR)
def test_fixed_shapes(model, convert):
    shapes, _ = build(convert("--backend=tensorrt", *model.fixed_shapes), model.inputs)
    assert shapes == [model.shape]


@on("small-det", "small-rec", "pir-ppocr-v5-mobile-det", "pir-ppocr-v5-mobile-rec")
def test_free_shapes_in_half_precision(model, convert):
    build(convert("--backend=tensorrt", "--fp16"), model.inputs)


@on(*YOLOE)
def test_detector_without_nms(model, convert):
    (boxes, scores), _ = build(convert("--backend=tensorrt", "--nms=none", *model.fixed_shapes), model.inputs)
    assert boxes == (1, scores[2], 4) and scores[1] == 80


@on("slanet-table-while", "pir-slanet-while")
def test_decoding_loop(model, convert):
    _, layers = build(convert("--backend=tensorrt", *model.fixed_shapes), model.inputs)
    assert trt.LayerType.LOOP_OUTPUT in layers


@on(*QUANTIZED)
def test_explicit_quantization(model, convert):
    path = convert("--backend=tensorrt", "--explicit-quantization", *model.fixed_shapes)
    shapes, layers = build(path, model.inputs)
    assert shapes == [model.shape]
    assert {trt.LayerType.QUANTIZE, trt.LayerType.DEQUANTIZE} <= layers
