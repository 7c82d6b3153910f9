"""`convert` and `inspect`, which must behave alike by every route."""

import hashlib
import io
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import p2o_client as p2o
from samples import (
    FLUID,
    FLUID_COMBINED,
    PDMODEL,
    PIR,
    QUANTIZED,
    ROOT,
    chain_model,
    files_under,
    large_model,
    native_bytes,
    run,
)


@pytest.mark.parametrize(
    "model",
    [PIR, str(PIR / "inference.json"), PIR / "inference", PDMODEL, FLUID, FLUID_COMBINED / "__model__"],
)
def test_paths(route, model):
    report = p2o.convert(model, "a/b/out.onnx", **route)
    assert report.model.path == Path("a/b/out.onnx")
    assert files_under() == ["a", "a/b", "a/b/out.onnx"]
    assert report.model.path.read_bytes() == native_bytes(model)


def test_bytes_files_and_archives(route):
    expected = native_bytes(PIR)
    graph, weights = (PIR / "inference.json").read_bytes(), (PIR / "inference.pdiparams").read_bytes()
    archive = Path(shutil.make_archive("packed", "gztar", PIR.parent, PIR.name))
    for model, params in [
        (graph, weights),
        (bytearray(graph), PIR / "inference.pdiparams"),
        (PIR / "inference.json", io.BytesIO(weights)),
        ({"a.json": io.BytesIO(graph), "a.pdiparams": memoryview(weights)}, None),
        (archive, None),
        (archive / PIR.name, None),
        (archive.read_bytes(), None),
        ({"model.tgz": archive}, None),
    ]:
        artifact = p2o.convert(model, params=params, **route).model
        assert artifact.data == expected and artifact.path is None
    assert files_under() == [archive.name]


def test_the_report(route):
    options = {
        "opset": 13,
        "sha256": True,
        "no_check": True,
        "input_shapes": {"image": ("batch", 3, 8, 8)},
        "renames": {"image": "x", "fetch_name_0": "y"},
        "metadata": {"author": "@me", "long": "字\n" * 60_000},
        "backend": "others",
    }
    report = p2o.convert(PIR, **options, **route)
    assert (report.format, report.opset, report.ir_version) == ("pir", 13, 7)
    assert report.converter_version == p2o.__version__
    assert report.inputs == (p2o.TensorInfo("x", "float32", ("batch", 3, 8, 8)),)
    assert report.outputs == (p2o.TensorInfo("y", "float32", ("batch", 10)),)
    assert report.model.sha256 == hashlib.sha256(report.model.data).hexdigest()
    assert report.model.size == len(report.model.data)
    assert "lower" in report.stage_seconds
    assert {key: report.options[key] for key in options} == options
    assert p2o.convert(PIR, server="", **report.options) == report


def test_a_name_may_hold_what_separates_a_flags_values(route):
    name = 'a,b="c" d'
    graph = (PIR / "inference.json").read_text().replace('"image"', json.dumps(name)).encode()
    options = {"input_shapes": {name: [5, 3, 8, 8]}, "renames": {name: "x,y=z"}}
    report = p2o.convert(graph, params=PIR / "inference.pdiparams", **options, **route)
    assert report.inputs == (p2o.TensorInfo("x,y=z", "float32", (5, 3, 8, 8)),)


def test_external_data_and_side_files(route):
    shutil.copytree(PIR, "model")
    Path("model/inference.yml").write_text("Global: {}\n")
    report = p2o.convert("model", "out/", external_data=True, **route)
    assert files_under("out") == ["inference.onnx", "inference.onnx.data", "inference.yml"]
    assert [each.path.stat().st_size for each in report.artifacts] == [each.size for each in report.artifacts]
    in_memory = p2o.convert("model", external_data=True, external_data_name="inference.onnx.data", **route)
    assert [each.data for each in in_memory.artifacts] == [
        each.path.read_bytes() for each in report.artifacts
    ]


@pytest.mark.parametrize("kind", ["gztar", "zip"])
def test_side_files_come_from_beside_an_archives_graph(route, kind):
    for name in ("det", "rec"):
        shutil.copytree(PIR, Path("zoo", name)).joinpath("inference.yml").write_text(f"name: {name}")
    both, one = (
        Path(shutil.make_archive(name, kind, "zoo", base)) for name, base in [("a", "."), ("b", "det")]
    )
    for model, name in [
        (both / "rec", "rec"),
        (one, "det"),
        (both / "rec/inference.json", "rec"),
        (one.read_bytes(), "det"),
        (both / "rec/inference", "rec"),
    ]:
        p2o.convert(model, "out/", **route)
        assert Path("out/inference.yml").read_text() == f"name: {name}"


def test_a_quantized_models_second_file(route):
    for keywords, path in [
        ({"backend": "tensorrt"}, "out/m.calibration.cache"),
        ({"backend": "tensorrt", "calibration_file": "elsewhere/m.cache"}, "elsewhere/m.cache"),
        ({"backend": "others"}, "out/m.ranges.json"),
    ]:
        _, second = p2o.convert(QUANTIZED, "out/m.onnx", **keywords, **route).artifacts
        assert second.path == Path(path) and second.path.stat().st_size == second.size
    assert p2o.convert(QUANTIZED, backend="tensorrt", **route).artifacts[1].data.startswith(b"TRT-")


def test_inspection(route):
    inspection = p2o.inspect((PDMODEL / "inference.pdmodel").read_bytes(), tensors=True, **route)
    assert (inspection.format, inspection.weight_count, inspection.lowest_opset) == ("protobuf", 8, 7)
    assert inspection.operators["conv2d"] == 1 and not inspection.problems
    assert "conv2d" in [tensor.operator for tensor in inspection.tensors]
    refused = p2o.inspect(chain_model("odd", "odd"), **route)
    assert refused.lowest_opset is None and refused.problems[0].operator == "odd"
    assert not p2o.inspect("odd", custom_ops=["odd"], **route).problems


def test_a_refusal_lists_every_problem(route):
    operators = [f"unheard_of_{number}" for number in range(80)]
    with pytest.raises(p2o.UnsupportedError, match="80 problems") as refusal:
        p2o.convert(chain_model("model", *operators), "out/out.onnx", **route)
    assert {problem.operator for problem in refusal.value.problems} == set(operators)
    assert pickle.loads(pickle.dumps(refusal.value)).problems == refusal.value.problems
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"model": "absent"}, "PATH_NOT_FOUND"),
        ({"params": "absent"}, "PATH_NOT_FOUND"),
        ({"model": b""}, "EMPTY_FILE"),
        ({"model": b"<html>"}, "WEB_PAGE"),
        ({"model": (PIR / "inference.json").read_bytes()}, "MISSING_WEIGHTS"),
        ({"params": ROOT / "tests/data/tiny-cnn.pdparams"}, "TRAINING_CHECKPOINT"),
        ({"output": "model/inference.pdiparams"}, "OUTPUT_IS_INPUT"),
        ({"output": "kept.onnx/below"}, "UNWRITABLE_OUTPUT"),
        ({"output": ""}, "USAGE"),
        ({"timeout": 0}, "USAGE"),
        ({"opset": 99}, "INVALID_OPTION"),
        ({"backend": "gpu"}, "INVALID_OPTION"),
        ({"fp16": "False"}, "INVALID_OPTION"),
        ({"input_shapes": {"image": [1.5]}}, "INVALID_OPTION"),
        ({"external_data_name": "../up"}, "INVALID_OPTION"),
    ],
)
def test_wrong_input_changes_nothing(route, arguments, reason):
    shutil.copytree(PIR, "model")
    Path("kept.onnx").write_text("old")
    before = files_under()
    with pytest.raises(p2o.InvalidInputError) as refusal:
        p2o.convert(**{"model": "model", "output": "kept.onnx"} | arguments, **route)
    assert refusal.value.reason == reason
    assert files_under() == before and Path("kept.onnx").read_text() == "old"


@pytest.mark.parametrize("metadata", [{"a=b": "c"}, {"a": "b\0"}, {"a": "b\r\n" * 10_000}])
def test_the_program_is_given_no_metadata_that_it_would_alter(metadata):
    with pytest.raises(p2o.InvalidInputError, match="altered"):
        p2o.convert(PIR, metadata=metadata)


def test_a_misspelt_option_is_a_type_error():
    with pytest.raises(TypeError, match="opst"):
        p2o.convert(PIR, opst=11)


def test_a_name_cannot_lead_out_of_the_scratch_folder():
    with pytest.raises(p2o.InvalidInputError, match="within"):
        p2o.convert({"../model": b"x"})


def test_without_the_program(server, monkeypatch):
    expected = native_bytes(PIR)
    monkeypatch.delenv("P2O_CLIENT")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(p2o.UnavailableError, match="server="):
        p2o.convert(PIR)
    monkeypatch.setenv("P2O_SERVER", f" http://{server}/ ")
    assert p2o.convert(PIR).model.data == expected


def test_needs_no_other_package():
    script = f"import sys, p2o_client; p2o_client.export({str(PIR)!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-S", "-c", script], text=True).split()
    assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names == {
        "__main__",
        "p2o_client",
    }
    result = run("-S", "-c", "import p2o_client; p2o_client.Client('127.0.0.1:1')", program=sys.executable)
    assert "p2o-client[remote]" in result.stderr


def test_has_every_option_of_the_api():
    from p2o_client._messages import CLASSES

    assert set(p2o.ConvertOptions.__annotations__) == set(
        CLASSES["p2o.v1.ConvertOptions"].DESCRIPTOR.fields_by_name
    )


def test_an_output_that_a_huge_weight_reaches_cannot_be_float16(route):
    large_model("huge", 1, fraction=1e6)
    with pytest.raises(p2o.UnsupportedError, match="65504"):
        p2o.convert("huge", "m.onnx", fp16_io=True, **route)
    assert p2o.convert("huge", "m.onnx", fp16=True, **route).fp16.float32_nodes == 1
