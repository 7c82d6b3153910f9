"""Runs under OpenCV 4 and 5, whose engines differ."""

import cv2
import pytest

from manual import follow
from models import OCR, YOLOE, on
from page import assert_marks_the_ink, save_page

needs_5 = pytest.mark.skipif(cv2.__version__.startswith("4."), reason="`--backend opencv` is for OpenCV 5")


def run(path, inputs, outputs=None):
    net = cv2.dnn.readNetFromONNX(str(path))
    for name, value in inputs.items():
        net.setInput(value, name)
    return net.forward(outputs or net.getUnconnectedOutLayersNames())


@on(*OCR)
def test_fixed_shapes(model, convert):
    model.assert_gives(*run(convert(*model.fixed_shapes), model.inputs))


@on(*YOLOE)
def test_detector_without_nms(model, convert):
    path = convert(*model.fixed_shapes, "--nms=none")
    model.assert_finds(*run(path, model.inputs, ["boxes", "scores"]))


@needs_5
@on(*OCR, "small-counted-list", "small-bounded-list", "small-volume", "slanet-table-while")
def test_dynamic_shapes(model, convert):
    model.assert_gives(run(convert("--backend=opencv"), model.inputs)[0])


@needs_5
@on("small-yoloe")
def test_detector_with_nms(model, convert):
    model.assert_gives(run(convert("--backend=opencv"), model.inputs)[0])


def test_tutorial(downloads):
    save_page()
    assert_marks_the_ink(follow("Prepare an image", "OpenCV DNN")["text_map"])
