import openvino

from heads import cut_and_decode
from manual import follow
from models import OCR, YOLOE, on


def run(path, inputs):
    # On a CPU that has bfloat16, OpenVINO otherwise computes in that.
    compiled = openvino.Core().compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return compiled(inputs).to_tuple()


@on(*OCR)
def test_fixed_shapes(model, convert):
    model.assert_gives(*run(convert(*model.fixed_shapes), model.inputs))


@on(*OCR)
def test_free_shapes(model, convert):
    model.assert_gives(*run(convert(), model.inputs))


@on(*YOLOE)
def test_detector_without_nms(model, convert):
    model.assert_finds(*run(convert(*model.fixed_shapes, "--nms=none"), model.inputs))


@on(*YOLOE)
def test_detector_cut_at_its_heads(model, convert):
    """The recipe is for Rockchip, whose float16 could hide a small mistake in it."""
    model.assert_finds(*cut_and_decode(model, convert, run))


@on("small-det")
def test_tutorial(model, downloads):
    model.assert_gives(follow("Convert", "OpenVINO", **model.inputs)["text_map"])
