"""TensorRT for RTX parses and builds without a GPU. It cannot run an engine, so no values are compared."""

from pathlib import Path

import pytest
import tensorrt_rtx_libs  # noqa: F401 (It loads the libraries that the bindings need.)

# isort: split
import tensorrt_rtx_bindings as trt

from models import OCR, QUANTIZED, YOLOE, on

LOGGER = trt.Logger(trt.Logger.WARNING)


def parse(path):
    """The parser owns the weights, so it must outlive the build."""
    builder = trt.Builder(LOGGER)
    network = builder.create_network(0)
    parser = trt.OnnxParser(network, LOGGER)
    assert parser.parse_from_file(str(path)), [str(parser.get_error(i)) for i in range(parser.num_errors)]
    return builder, network, parser


def build(path, inputs):
    """Builds an engine for these inputs, and gives its output shapes and its kinds of layer."""
    builder, network, _parser = parse(path)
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


@on("small-counted-sum", "small-counted-list")
@pytest.mark.parametrize("is_fixed", [False, True])
def test_counted_loop(model, complaints, is_fixed):
    code, said = complaints("--backend=tensorrt", *(model.fixed_shapes if is_fixed else []))
    assert code == 0 and "rejects" not in said
    [shape], layers = build("model.onnx", model.inputs)
    assert trt.LayerType.TRIP_LIMIT in layers
    assert shape == (model.shape if is_fixed or len(shape) == 1 else (-1, 3))


@on("small-bounded-list")
def test_list_that_may_end_early(complaints):
    """TensorRT for RTX takes the loop, but lacks NonZero, which gives the list its length."""
    code, said = complaints("--backend=tensorrt")
    assert code == 0 and "rejects" not in said
    with pytest.raises(AssertionError, match="NonZero plugin") as failure:
        parse("model.onnx")
    assert "importLoop" not in str(failure.value)


@on("small-unbounded-list")
def test_list_without_a_bound(complaints):
    code, said = complaints("--backend=tensorrt")
    assert code != 0 and "1,024 rows" in said
    code, said = complaints("--backend=tensorrt", "--tensorrt-version=10.15")
    assert code == 0 and "rejects a list that a Loop without a bound fills" in said
    with pytest.raises(AssertionError, match="no trip limit"):
        parse("model.onnx")


@on("small-list-by-data")
def test_list_as_long_as_the_data_says(complaints):
    code, said = complaints("--backend=tensorrt")
    assert code == 0 and "rejects a list whose length" in said
    with pytest.raises(AssertionError):
        parse("model.onnx")


@on("small-scatter-that-adds")
def test_scatter_that_adds(model, complaints):
    code, said = complaints("--backend=tensorrt", "--tensorrt-version=8.6")
    assert code == 0 and "rejects" not in said
    assert b"reduction" not in Path("model.onnx").read_bytes()
    assert build("model.onnx", model.inputs)[0] == [model.shape]


@on("small-cubic")
def test_cubic_resize(model, complaints):
    assert "rejects cubic" in complaints("--backend=tensorrt", "--tensorrt-version=8.4")[1]
    assert "rejects" not in complaints("--backend=tensorrt")[1]
    assert build("model.onnx", model.inputs)[0] == [model.shape]


@on("small-early-operators")
def test_operators_that_8_0_lacks(model, complaints):
    code, said = complaints("--backend=tensorrt", "--tensorrt-version=8.0")
    assert code == 0 and "rejects" not in said
    # The field that holds a node's operator, with its length.
    for op in (b"GatherND", b"ScatterND", b"Round", b"Sign", b"Xor"):
        assert b"\x22" + bytes([len(op)]) + op not in Path("model.onnx").read_bytes()
    assert build("model.onnx", model.inputs)[0] == [model.shape]


@on(*QUANTIZED)
def test_explicit_quantization(model, convert):
    path = convert("--backend=tensorrt", "--explicit-quantization", *model.fixed_shapes)
    shapes, layers = build(path, model.inputs)
    assert shapes == [model.shape]
    assert {trt.LayerType.QUANTIZE, trt.LayerType.DEQUANTIZE} <= layers
