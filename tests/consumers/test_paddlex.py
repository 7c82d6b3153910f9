"""PaddleX on the folder that `-o DIR/` writes, against PaddleX on Paddle's own."""

import numpy as np
import paddlex
import pytest
import yaml

from manual import follow
from models import on
from page import LINES, draw_line, draw_page, save_page


def predict(folder, image, **engine):
    name = yaml.safe_load((folder / "inference.yml").read_bytes())["Global"]["model_name"]
    [result] = paddlex.create_model(name, model_dir=str(folder), device="cpu", **engine).predict(image)
    return result


@pytest.fixture
def ours_and_paddles(model, convert):
    return lambda image: (
        predict(convert().parent, image, engine="onnxruntime"),
        predict(model.folder, image, engine="paddle_static", engine_config={"run_mode": "paddle"}),
    )


@on("small-cls", "pir-pplcnet-x1.0-doc-ori")
def test_classification(ours_and_paddles):
    result, expected = ours_and_paddles(draw_page())
    assert result["label_names"] == expected["label_names"]
    np.testing.assert_allclose(result["scores"], expected["scores"], rtol=1e-3)


@on("small-det", "pir-ppocr-v5-mobile-det")
def test_text_detection(ours_and_paddles):
    result, expected = ours_and_paddles(draw_page())
    assert len(expected["dt_polys"]) > 0
    np.testing.assert_array_equal(result["dt_polys"], expected["dt_polys"])
    np.testing.assert_allclose(result["dt_scores"], expected["dt_scores"], rtol=1e-3)


@on("small-rec", "pir-ppocr-v5-mobile-rec")
def test_text_recognition(ours_and_paddles):
    result, expected = ours_and_paddles(draw_line())
    assert expected["rec_text"] and result["rec_text"] == expected["rec_text"]
    assert result["rec_score"] == pytest.approx(expected["rec_score"], rel=1e-3)


def test_tutorial(downloads):
    save_page()
    assert len(follow("Convert", "PaddleX")["result"]["dt_polys"]) >= len(LINES)
