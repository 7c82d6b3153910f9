"""Paddle2ONNX's command line. A translation must give the bytes that our own flags give."""

import json
import shutil
from pathlib import Path

import pytest

from samples import (
    CLIENT,
    FLUID,
    FLUID_COMBINED,
    PDMODEL,
    PDMODEL_OUTPUT,
    PIR,
    QUANTIZED,
    chain_model,
    files_under,
    native_bytes,
    run,
)

FILES = [
    "--model_dir",
    PDMODEL,
    "--model_filename",
    "inference.pdmodel",
    "--params_filename",
    "inference.pdiparams",
]
USUAL = [*FILES, "--save_file", "out.onnx"]
SHAPE = ["--input-shape", "image=2,3,8,8"]
RENAME = ["--rename", f"{PDMODEL_OUTPUT}=y"]


def converts(*words, **keywords):
    result = run(*words, **keywords)
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ([], []),
        (["--opset_version", "13"], ["--opset", "13"]),
        (["-ov", "7", "--opset_version=11"], ["--opset", "11"]),
        (["--opset", "12"], ["--opset", "12"]),
        (["--enable_optimization", "False"], ["--no-optimize"]),
        (["--input_shape_dict", "{'image': [2, 3, 8, 8]}"], SHAPE),
        (["--json", '--input_shape_dict={"image": (2,3,8,8,),}'], SHAPE),
        (["-isd", "{image:[2,3,8,8]}"], SHAPE),
        (["-isd", "{\u2018image\u2019\uff1a[2\uff0c3,8,8]}"], SHAPE),
        (["-isd", "{'image': [None, 3, 8, 8]}"], ["--input-shape", "image=-1,3,8,8"]),
        (["-isd", "None", "-on", "None", "--custom_ops", "{}"], []),
        (["--output_names", "['y']"], RENAME),
        (["-on", "y"], RENAME),
        (["-on", repr({PDMODEL_OUTPUT: "y"})], RENAME),
        (["--export_fp16_model", "True"], ["--fp16"]),
        (["--export_fp16_model", "false", "--enable_paddle_fallback", "True"], []),
        (["--deploy_backend", "rknn", "-ov", "12"], ["--backend", "rknn", "--opset", "12"]),
        (["-dtensorrt", "--save_calibration_file", "c.cache"], ["--backend", "tensorrt"]),
        (["--external_filename", "weights"], []),
        (["--metadata", "a=b", "--enable-onnx-checker", " TRUE "], ["--metadata", "a=b"]),
    ],
)
def test_flags_become_ours(theirs, ours):
    converts(*USUAL, *theirs)
    assert files_under() == ["out.onnx"]
    assert Path("out.onnx").read_bytes() == native_bytes(PDMODEL, "--opset", "9", *ours)


def test_switches_reach_the_options():
    def options(*flags):
        return json.loads(converts(*USUAL, "--json", *flags).stdout)["options"]

    assert not options()["exact_opset"] and not options()["no_check"]
    assert options("--enable_auto_update_opset", "False")["exact_opset"]
    assert options("--enable_onnx_checker", "False")["no_check"]


def test_raises_the_opset_unless_told_not_to():
    model = chain_model("model", "erf")
    assert (
        json.loads(converts("-m", model, "-s", "a.onnx", "-ov", "7", "--json").stdout)["options"]["opset"]
        == 9
    )
    assert run("-m", model, "-s", "b.onnx", "-ov", "7", "--enable_auto_update_opset", "False").returncode == 1
    assert not Path("b.onnx").exists()


@pytest.mark.parametrize(
    ("folder", "names"),
    [
        (PIR, ["-mf", "inference.json", "-pf", "inference.pdiparams"]),
        (PIR, []),
        (FLUID, []),
        (FLUID, ["-mf", "__model__", "-pf", ""]),
        (FLUID_COMBINED, ["-mf", FLUID_COMBINED / "__model__", "-pf", "__params__"]),
    ],
)
def test_every_format(folder, names):
    converts("-m", folder, *names, "-s", "new/folders/out.onnx")
    assert Path("new/folders/out.onnx").read_bytes() == native_bytes(folder, "--opset", "9")


def test_absent_weights_are_fine_only_if_there_are_none():
    converts("-m", chain_model("model", "relu"), "-mf", "inference.json", "-pf", "absent", "-s", "out.onnx")
    result = run("-m", PIR, "-mf", "inference.json", "-pf", "absent", "-s", "other.onnx")
    assert result.returncode == 1 and "absent" in result.stderr


def test_the_external_file_is_named_but_not_forced():
    converts(*USUAL, "--external-data")
    assert files_under() == ["out.onnx", "out.onnx.data"]
    converts(*FILES, "-s", "sub/out.onnx", "--external_filename", "weights", "--external-data")
    assert files_under("sub") == ["out.onnx", "weights"]


def test_the_calibration_cache_follows_the_model():
    converts("-m", QUANTIZED, "-s", "out/a.onnx", "-d", "tensorrt")
    converts("-m", QUANTIZED, "-s", "out/b.onnx", "-d", "tensorrt", "--save_calibration_file", "b.cache")
    converts("-m", QUANTIZED, "-s", "out/c.onnx", "--save_calibration_file", "c.cache")
    assert files_under() == [
        "b.cache",
        "out",
        "out/a.calibration.cache",
        "out/a.onnx",
        "out/b.onnx",
        "out/c.onnx",
    ]
    assert Path("b.cache").read_text().startswith("TRT-")


def test_custom_operators_and_the_fallback(server):
    model = chain_model("model", "relu", "odd", "odder")
    assert run("-m", model, "-s", "out.onnx").returncode == 1
    flags = ["--custom_ops", '{"odd": "Odd"}', "--enable_paddle_fallback", "True", "--server", server]
    assert "custom::odder" in converts("-m", model, "-s", "out.onnx", *flags).stderr
    ours = ["--opset=9", "--custom-op=odd=Paddle::Odd", "--custom-op=odder=custom::odder"]
    assert Path("out.onnx").read_bytes() == native_bytes(model, *ours)


@pytest.mark.parametrize(
    "flag",
    [
        "--enable_dev_version=False",
        "--enable_dist_prim_all=True",
        "--optimize_tool=None",
        "--enable_verbose=True",
    ],
)
def test_idle_flags_get_a_note(flag):
    assert converts(*USUAL, flag).stderr.startswith(f"note: {flag.partition('=')[0]} has no effect")
    assert Path("out.onnx").read_bytes() == native_bytes(PDMODEL, "--opset", "9")


def test_uses_a_server(start_server):
    with start_server("--max-upload-bytes=100") as strict:
        result = run("--server", strict, *USUAL, "--json")
    assert json.loads(result.stdout)["problems"][0]["reason"] == "UPLOAD_TOO_LARGE"


def test_stands_in_through_a_link():
    link = Path("paddle2onnx").absolute()
    link.symlink_to(CLIENT)
    for words in ([], ["-h"]):
        assert "--input_shape_dict, -isd" in converts(*words, program=link).stdout
    assert converts("-v", program=link).stdout == converts("--version").stdout == converts("-v").stdout
    shutil.copytree(PIR, "-model dir")
    converts("--model_dir=-model dir", "--save_file", "模型.onnx", program=link)
    assert Path("模型.onnx").read_bytes() == native_bytes(PIR, "--opset", "9")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (FILES, "--save_file is required"),
        (["-s", "out.onnx"], "--model_dir is required"),
        ([*FILES, "--save_file"], "needs a value"),
        ([*USUAL, "--export_fp16_model", "--json"], "needs a value"),
        ([*USUAL, "--export_fp16_model", "maybe"], "neither True nor False"),
        ([*USUAL, "--enable", "True"], "could be"),
        ([*USUAL, "-ov", "new"], "not a whole number"),
        ([*USUAL, "-d", "gpu"], "onnxruntime"),
        ([*USUAL, "--frobnicate"], "--frobnicate"),
        ([*USUAL, "-isd", "{image:", "[1,3,8,8]}"], "in quotes"),
        ([*USUAL, "-isd", "{'image': [1, 3"], "ends too soon"),
        ([*USUAL, "-isd", "{'image\\"], "ends too soon"),
        ([*USUAL, "-isd", "[1, 3, 8, 8]"], "not a dict of shapes"),
        ([*USUAL, "-isd", "{'image': [1, 3] + [8] * 2}"], "not evaluated"),
        ([*USUAL, "-isd", "[" * 100_000], "not a Python literal"),
        ([*USUAL, "-on", "open('made', 'w')"], "not evaluated"),
        ([*USUAL, "-on", "[['y']]"], "not a list or a dict of names"),
        ([*USUAL, "--custom_ops", "['gap']"], "not a dict of names"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mistakes_name_their_cause(words, cause):
    result = run(*words)
    assert result.returncode == 2
    assert cause in result.stderr
    assert files_under() == []


def test_output_names_must_fit():
    result = run(*USUAL, "-on", "['a', 'b']")
    assert result.returncode == 1 and "lists 2, and the model has 1" in result.stderr
    assert files_under() == []
