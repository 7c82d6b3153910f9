"""RapidOCR on our ONNX files, against RapidOCR on Paddle's own."""

import os
import subprocess

import numpy as np
import pytest
import yaml
from rapidocr import EngineType, RapidOCR

from manual import follow
from models import on
from page import LINES, assert_marks_the_ink, draw_line, draw_page, save_page


def run(image, settings, det=False, rec=False):
    return RapidOCR(params=settings)(image, use_det=det, use_cls=False, use_rec=rec)


def find_boxes(settings):
    boxes = run(draw_page(), settings, det=True).boxes
    assert len(boxes) >= len(LINES)
    return boxes


@on("small-rec", "pir-ppocr-v5-mobile-rec")
def test_recognition_needs_no_dictionary_file(model, convert, tmp_path):
    characters = yaml.safe_load((model.folder / "inference.yml").read_bytes())["PostProcess"][
        "character_dict"
    ]
    dictionary = tmp_path / "dictionary.txt"
    dictionary.write_text("".join(f"{each}\n" for each in characters), "utf-8")
    settings = {"Rec.model_dir": str(model.folder), "Rec.rec_keys_path": str(dictionary)}
    expected = run(draw_line(), {"Rec.engine_type": EngineType.PADDLE, **settings}, rec=True)

    engine = RapidOCR(params={"Rec.model_path": str(convert())})
    result = engine(draw_line(), use_det=False, use_cls=False)
    assert expected.txts[0] and result.txts == expected.txts
    assert result.scores == pytest.approx(expected.scores, rel=1e-2)
    assert engine.text_rec.postprocess_op.character == ["blank", *characters, " "]
    assert len(characters) + 2 == model.shape[-1]


@on("small-det", "ppocr-v3-det")
def test_detection_finds_the_boxes_that_paddle_finds(model, convert):
    expected = find_boxes({"Det.engine_type": EngineType.PADDLE, "Det.model_dir": str(model.folder)})
    np.testing.assert_array_equal(find_boxes({"Det.model_path": str(convert())}), expected)


@on("ppocr-v3-det")
def test_detection_finds_the_boxes_that_paddle2onnx_finds(model, convert, tmp_path):
    theirs = tmp_path / "theirs.onnx"
    files = ["-m", model.folder, "-mf", "inference.pdmodel", "-pf", "inference.pdiparams", "-s", theirs]
    subprocess.run([os.environ["P2O_PADDLE2ONNX"], *files, "--optimize_tool", "None"], check=True)
    expected = find_boxes({"Det.model_path": str(theirs)})
    np.testing.assert_array_equal(find_boxes({"Det.model_path": str(convert())}), expected)


@on("ppocr-v3-det")
def test_page_is_read(convert):
    """The recognizer is the one that comes with RapidOCR."""
    assert list(run(draw_page(), {"Det.model_path": str(convert())}, det=True, rec=True).txts) == LINES


def test_tutorial(downloads):
    save_page()
    names = follow("Convert", "Prepare an image", "ONNX Runtime", "RapidOCR")
    assert_marks_the_ink(names["text_map"])
    assert len(names["result"].txts) >= len(LINES)
