"""Those of Paddle2ONNX's functions that need no Paddle."""

from pathlib import Path

import pytest

import p2o_client as paddle2onnx
from samples import FLUID, PDMODEL, PDMODEL_OUTPUT, QUANTIZED, chain_model, files_under, native_bytes

GRAPH, WEIGHTS = str(PDMODEL / "inference.pdmodel"), str(PDMODEL / "inference.pdiparams")


@pytest.mark.parametrize(
    ("arguments", "keywords", "flags"),
    [
        ([GRAPH, WEIGHTS], {}, ["--opset=7"]),
        ([], {"model_filename": GRAPH, "params_filename": WEIGHTS}, ["--opset=7"]),
        ([], {"model_file": GRAPH, "params_file": WEIGHTS}, ["--opset=11"]),
        ([GRAPH, "", None, 13], {"optimize_tool": None, "verbose": False}, ["--opset=13"]),
        ([GRAPH, WEIGHTS, None, 12], {"deploy_backend": "RKNN"}, ["--opset=12", "--backend=rknn"]),
        # Version 1's positions, and then version 2's, which are one further on.
        ([GRAPH, WEIGHTS, None, 9, True, True, True, True, False], {}, ["--opset=9", "--no-optimize"]),
        ([GRAPH, WEIGHTS, None, 9, True, False, True, True, False, True], {}, ["--opset=9"]),
        ([GRAPH, WEIGHTS, None, 9, True, False], {"verbose": True}, ["--opset=9"]),
        (
            [GRAPH, WEIGHTS, None, 9, True, True, True, True, True, None, "onnxruntime", "", "", True],
            {},
            ["--opset=9", "--fp16"],
        ),
        (
            [
                GRAPH,
                WEIGHTS,
                None,
                9,
                True,
                False,
                False,
                True,
                True,
                True,
                None,
                "onnxruntime",
                "",
                "",
                True,
                "x",
            ],
            {},
            ["--opset=9", "--fp16"],
        ),
    ],
)
def test_export_returns_bytes(arguments, keywords, flags):
    assert paddle2onnx.export(*arguments, **keywords) == native_bytes(PDMODEL, *flags)
    assert files_under() == []


def test_export_saves_and_does_not_force_external_data():
    assert paddle2onnx.export(GRAPH, WEIGHTS, "out/model.onnx", external_file="out/weights") is None
    assert files_under("out") == ["model.onnx"]
    paddle2onnx.export(GRAPH, WEIGHTS, "out/model.onnx", external_file="out/weights", external_data=True)
    assert files_under("out") == ["model.onnx", "weights"]


def test_bytes_never_lose_their_weights():
    with pytest.raises(paddle2onnx.InvalidInputError, match="external_file"):
        paddle2onnx.export(GRAPH, WEIGHTS, external_data=True)
    assert b"weights" in paddle2onnx.export(GRAPH, WEIGHTS, external_file="weights", external_data=True)
    assert files_under() == ["weights"]


def test_bytes_never_lose_their_calibration():
    with pytest.raises(paddle2onnx.InvalidInputError, match="calibration_file"):
        paddle2onnx.export(QUANTIZED, deploy_backend="tensorrt")
    for version in ("8.6", "9.0"):
        paddle2onnx.export(
            QUANTIZED, deploy_backend="tensorrt", calibration_file="c", tensorrt_version=version
        )
    assert Path("c").read_text().startswith("TRT-9000")


def test_no_keyword_that_matters_is_passed_over():
    with pytest.raises(paddle2onnx.InvalidInputError, match="absent"):
        paddle2onnx.export(GRAPH, WEIGHTS, weights="absent.pdparams")
    with pytest.raises(TypeError, match="export_fp16_model"):
        paddle2onnx.export(GRAPH, WEIGHTS, export_fp16_models=True)
    for name in ("enable_optimize", "enable_paddle_fallback"):
        with pytest.raises(paddle2onnx.InvalidInputError, match="neither"):
            paddle2onnx.export(GRAPH, WEIGHTS, **{name: "False"})


def test_opset_and_absent_weights(caplog):
    model = chain_model("model", "erf") / "inference.json"
    assert paddle2onnx.export(model, "model/inference.pdiparams") == native_bytes(model, "--opset=9")
    assert "opset" in caplog.text
    with pytest.raises(paddle2onnx.UnsupportedError):
        paddle2onnx.export(model, "", None, 7, False)
    with pytest.raises(paddle2onnx.InvalidInputError, match="absent"):
        paddle2onnx.export(GRAPH, "absent")


def test_custom_operators_and_the_fallback():
    model = chain_model("model", "odd", "odder")
    ours = native_bytes(model, "--opset=9", "--custom-op=odd=Paddle::Odd", "--custom-op=odder=custom::odder")
    assert (
        paddle2onnx.export(model, "", None, 9, custom_op_info={"odd": "Odd"}, enable_paddle_fallback=True)
        == ours
    )
    assert b"odder" in paddle2onnx.command.program2onnx(model, operator_export_type="PaddleFallback")


def test_the_command_module():
    assert paddle2onnx.command.c_paddle_to_onnx(GRAPH, WEIGHTS) == native_bytes(PDMODEL, "--opset=7")
    assert paddle2onnx.command.program2onnx(FLUID) == native_bytes(FLUID, "--opset=9")
    expected = native_bytes(PDMODEL, "--opset=9", "--input-shape=1,3,8,8", f"--rename={PDMODEL_OUTPUT}=y")
    for names in (["y"], {PDMODEL_OUTPUT: "y"}):
        files = "inference.pdmodel", "inference.pdiparams"
        shapes = {"image": [1, 3, 8, 8]}
        paddle2onnx.command.program2onnx(
            PDMODEL, "out.onnx", *files, input_shape_dict=shapes, output_names=names
        )
        assert Path("out.onnx").read_bytes() == expected
    with pytest.raises(paddle2onnx.InvalidInputError, match="lists 2"):
        paddle2onnx.command.program2onnx(PDMODEL, output_names=["a", "b"])
