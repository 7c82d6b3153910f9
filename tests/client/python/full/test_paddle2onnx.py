"""The same command lines through the real Paddle2ONNX and through ours, with Paddle as the judge."""

import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

from samples import CLIENT, PDMODEL, PDMODEL_OUTPUT, QUANTIZED, files_under

PEERS = {version: Path(os.environ[f"P2O_ENV_PADDLE2ONNX_{version}"]) for version in ("106", "131", "210")}
FAMILIES = ["classifier", "mobile", "segmenter", "encoder", "recurrent"]
LONG = "--model_dir {dir} --model_filename {graph} --params_filename model.pdiparams --save_file model.onnx"
SHORT = "-m {dir} -mf {graph} -pf model.pdiparams -s out/model.onnx"
EVERY_VERSION = [
    *((family, LONG) for family in FAMILIES),
    *((family, f"{SHORT} -ov 16") for family in FAMILIES),
    ("classifier", f"{LONG} --opset_version=7 --enable_auto_update_opset False --enable_onnx_checker False"),
]
VERSION_1 = [
    ("classifier", f"{SHORT} -ov 13 --export_fp16_model True --external_filename weights"),
    (
        "segmenter",
        f"{SHORT} -ov 13 -d tensorrt --save_calibration_file c.cache --enable_paddle_fallback False",
    ),
    ("classifier", f"{SHORT} -ov 12 --deploy_backend rknn"),
]
CASES = [
    *((version, *case) for version in ("106", "131") for case in EVERY_VERSION + VERSION_1),
    ("106", "classifier", f"{LONG} --enable_dev_version True"),
    ("131", "classifier", f"{LONG} --custom_ops {{{{}}}}"),
    # The default tool would run pip.
    *(("210", family, f"{line} --optimize_tool None") for family, line in EVERY_VERSION),
    (
        "210",
        "mobile",
        f"{LONG} --optimize_tool onnxoptimizer --enable_verbose True --enable_dist_prim_all False",
    ),
]


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """For each graph file's name, the models that the matching Paddle saved."""
    folders = {}
    for graph, version in (("model.pdmodel", "131"), ("model.json", "210")):
        folders[graph] = tmp_path_factory.mktemp("models")
        script = Path(__file__).with_name("make_models.py")
        subprocess.run([PEERS[version] / "python", script, folders[graph]], check=True)
    return folders


def convert(program, words, folder):
    Path(folder).mkdir()
    subprocess.run([program, *words], cwd=folder, check=True, env=os.environ | {"PYTHONPATH": ""})
    return next(Path(folder).rglob("*.onnx"))


def interface(path):
    session = onnxruntime.InferenceSession(path)
    return [
        [(each.name, each.type) for each in side] for side in (session.get_inputs(), session.get_outputs())
    ]


def opset(path):
    return next(entry.version for entry in onnx.load(path).opset_import if not entry.domain)


@pytest.mark.parametrize(("version", "family", "line"), CASES)
def test_same_command_same_result(models, version, family, line):
    graph = "model.json" if version == "210" else "model.pdmodel"
    model = models[graph] / family
    words = [word.format(dir=model, graph=graph) for word in line.split()]
    theirs = convert(PEERS[version] / "paddle2onnx", words, "theirs")
    ours = convert(CLIENT, words, "ours")

    assert files_under("ours") == files_under("theirs")
    assert interface(ours) == interface(theirs)
    assert opset(ours) <= opset(theirs)
    x, *expected = np.load(model / "io.npz").values()
    tolerance = 1e-2 if "fp16" in line else 1e-5
    for path in (ours, theirs):
        for actual, wanted in zip(
            onnxruntime.InferenceSession(path).run(None, {"x": x}), expected, strict=True
        ):
            np.testing.assert_allclose(actual, wanted, rtol=tolerance, atol=tolerance, err_msg=str(path))


def test_version_2_renames_the_outputs_of_an_old_model():
    """Versions 1 and 2 disagree here. We keep Paddle's names, as version 1 does."""
    words = ["-m", PDMODEL, "-mf", "inference.pdmodel", "-pf", "inference.pdiparams", "-s", "model.onnx"]
    words += ["--optimize_tool", "None"]
    theirs = interface(convert(PEERS["210"] / "paddle2onnx", words, "theirs"))
    assert interface(convert(CLIENT, words, "ours"))[1][0][0] == PDMODEL_OUTPUT
    assert interface(convert(CLIENT, [*words, "--output_names", "['fetch_name_0']"], "renamed")) == theirs


@pytest.mark.parametrize("backend", ["onnxruntime", "tensorrt"])
def test_a_quantized_model_gives_the_same_files(backend):
    """1.0.6 aborts on this one, and 2.1.0 has no backends."""
    words = [
        "-m",
        QUANTIZED,
        "-mf",
        "inference.pdmodel",
        "-pf",
        "inference.pdiparams",
        "-s",
        "out/model.onnx",
    ]
    words += ["-d", backend]
    theirs, ours = convert(PEERS["131"] / "paddle2onnx", words, "theirs"), convert(CLIENT, words, "ours")
    renamed = {"calibration.cache": "out/model.calibration.cache"}  # So that two models never share one.
    assert files_under("ours") == sorted(renamed.get(name, name) for name in files_under("theirs"))
    assert interface(ours) == interface(theirs) and opset(ours) <= opset(theirs)
