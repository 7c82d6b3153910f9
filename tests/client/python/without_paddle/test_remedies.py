"""A remedy names options as its reader writes them, and works when it is pasted."""

import ast
import shlex

import pytest

import p2o_client
from p2o_client._spelling import with_keywords
from samples import PIR, chain_model, run


def keywords(text):
    """Of literals only."""
    return {each.arg: ast.literal_eval(each.value) for each in ast.parse(f"f({text})").body[0].value.keywords}


def remedy(model, **options):
    with pytest.raises(p2o_client.Error) as caught:
        p2o_client.convert(model, **options)
    return caught.value.problems[0].remedy


def test_options_are_keywords(route):
    model = chain_model("model", "erf")
    assert remedy(model, opset=7, exact_opset=True, **route) == "Pass opset=9, or leave out exact_opset=True."
    assert remedy(PIR, keep_fp32=["Conv"], **route) == "Add fp16=True, or leave out `keep_fp32`."
    [problem] = p2o_client.inspect(model, opset=7, exact_opset=True, **route).problems
    assert problem.remedy.startswith("Pass opset=9")
    [warning] = p2o_client.inspect(model, opset=7, **route).warnings
    assert warning.reason == "OPSET_RAISED" and "exact_opset=True" in warning.remedy


@pytest.mark.parametrize("name", ["gap", "模型'\"\\$(id),\n", "\x01no_check\x01"])
def test_a_suggested_keyword_is_python_that_cures(route, name):
    model = chain_model("model", name)
    cure = keywords(remedy(model, **route).partition("custom node: ")[2])
    assert cure == {"custom_ops": [name]}
    assert p2o_client.convert(model, custom_ops={name: "Node"}, **route).node_count == 1


def test_the_suggested_outputs_convert(route):
    model = chain_model("model", "relu", "gap")
    cure = keywords(remedy(model, **route).partition(" with ")[2].partition(", and ")[0])
    assert [output.name for output in p2o_client.convert(model, **cure, **route).outputs] == ["relu_0"]


def test_an_offered_name_is_whole_however_long(route):
    graph = chain_model("model", "relu") / "inference.json"
    graph.write_text(graph.read_text().replace('"x"', f'"{"x" * 1000}"'))
    assert remedy(graph, input_shapes={"z": [4]}, **route).startswith(f'Name "{"x" * 1000}", ')


@pytest.mark.parametrize(
    ("option", "values", "expected"),
    [
        ("input_shapes", ["x", "N,3,-1"], {"input_shapes": {"x": ["N", 3, -1]}}),
        ("renames", ['a"', "b"], {"renames": {'a"': "b"}}),
        ("outputs", ["a", "b"], {"outputs": ["a", "b"]}),
        ("backend", ["others"], {"backend": "others"}),
        ("checkpoint", ["17"], {"weights": "17"}),
        ("list_tensors", [], {"tensors": True}),
    ],
)
def test_each_form_of_value(option, values, expected):
    assert keywords(with_keywords("?", [{"option": option, "values": values, "end": 1}])) == expected


def test_the_paddle2onnx_command_suggests_its_own_flags():
    words = ["-m", chain_model("odd", "gap"), "-s", "out.onnx"]
    cure = shlex.split(run(*words).stderr.partition("custom node: ")[2])
    assert cure[0] == "--custom_ops"
    assert run(*words, *cure).returncode == 0
    exact = ["-ov", "7", "--enable_auto_update_opset", "False"]
    refusal = run("-m", chain_model("model", "erf"), "-s", "out.onnx", *exact).stderr
    assert "Pass --opset_version 9, or leave out --enable_auto_update_opset False." in refusal


@pytest.mark.parametrize("backend", ["openvino", "opencv"])
def test_each_client_takes_the_backend(route, backend):
    assert p2o_client.convert(PIR, backend=backend, **route).options["backend"] == backend
    assert p2o_client.inspect(PIR, backend=backend, **route).problems == ()
    assert f'"BACKEND_{backend.upper()}"' in run("-m", PIR, "-s", "out.onnx", "-d", backend, "--json").stdout
