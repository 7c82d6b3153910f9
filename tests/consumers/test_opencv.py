"""Runs under OpenCV 4 and 5, whose engines differ."""

import cv2

from manual import follow
from models import OCR, YOLOE, on
from page import assert_marks_the_ink, save_page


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


def test_tutorial(downloads):
    save_page()
    assert_marks_the_ink(follow("Prepare an image", "OpenCV DNN")["text_map"])
