"""Rockchip's toolkit builds for the RK3588 and simulates it. A float model runs in float16 there."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest

from heads import cut_and_decode
from manual import follow
from models import OCR, QUANTIZED, YOLOE, Tolerance, on

# A trained text detector's sigmoid is so steep that float16 moves the pixels on a line's edge by up to 0.33,
# from Paddle2ONNX's file too.
HALF = Tolerance(0.05, strays=0.01, rounding=2**-9)


def build_and_simulate(path, inputs, settings):
    from rknn.api import RKNN

    rknn = RKNN()
    rknn.config(target_platform="rk3588", **settings)
    assert rknn.load_onnx(str(path)) == 0
    assert rknn.build(do_quantization=False) == 0
    assert rknn.export_rknn(str(path.with_suffix(".rknn"))) == 0
    assert rknn.init_runtime() == 0
    return rknn.inference(inputs, data_format=["nchw"] * len(inputs))


def simulate(path, *inputs, **settings):
    """The toolkit aborts on some graphs, so each build gets a process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(build_and_simulate, path, list(inputs), settings).result()


@pytest.fixture(autouse=True)
def every_node_is_lowered(capfd):
    """The toolkit builds and simulates a node that it does not know, but a device could not run it."""
    yield
    assert "CustomOperatorLower" not in "".join(capfd.readouterr())


@on(*OCR, *QUANTIZED, "pir-pp-liteseg")
def test_agrees(model, convert):
    path = convert("--backend=rknn", *model.fixed_shapes)
    model.assert_gives(*simulate(path, *model.inputs.values()), HALF)


@on("small-ranking", "small-picked", "small-volume")
def test_programs(model, complaints):
    code, said = complaints("--backend=rknn")
    assert code == 0 and "rejects" not in said
    model.assert_gives(*simulate(Path("model.onnx"), *model.inputs.values()), HALF)


@on("small-det")
def test_dynamic_input(model, complaints):
    code, said = complaints("--backend=rknn")
    assert code == 0 and "dynamic_input=[[[N,3,N,N]], ...]" in said
    shapes = [[list(model.inputs["x"].shape)], [[1, 3, 32, 32]]]
    model.assert_gives(*simulate(Path("model.onnx"), model.inputs["x"], dynamic_input=shapes), HALF)


@on(*YOLOE)
def test_detector_without_nms(model, convert):
    path = convert("--backend=rknn", "--nms=none", *model.fixed_shapes)
    model.assert_finds(*simulate(path, *model.inputs.values()), HALF)


@on(*YOLOE)
def test_detector_cut_at_its_heads(model, convert):
    model.assert_finds(*cut_and_decode(model, convert, simulate), HALF)


@on("small-det")
def test_first_steps(model):
    Path("det").symlink_to(model.folder)
    follow("Rockchip", page="accelerators.md")
    assert Path("model.rknn").read_bytes().startswith(b"RKNN")
