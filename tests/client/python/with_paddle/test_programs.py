"""Static programs and saved models."""

import shutil
from pathlib import Path

import numpy as np
import paddle
import pytest

import p2o_client as p2o
from samples import FLUID, FLUID_COMBINED, PDMODEL, PDMODEL_OUTPUT, PIR, files_under

IS_PADDLE_3 = paddle.__version__.startswith("3.")
X = np.random.default_rng(0).standard_normal([2, 5]).astype("float32")


@pytest.fixture
def static():
    """A program, its scope, its two results, and what Paddle computes for them."""
    paddle.enable_static()
    program, start, scope = paddle.static.Program(), paddle.static.Program(), paddle.static.Scope()
    with paddle.static.program_guard(program, start), paddle.static.scope_guard(scope):
        hidden = paddle.nn.Linear(5, 3)(paddle.static.data("x", [None, 5], "float32"))
        results = [paddle.nn.functional.softmax(hidden), paddle.tanh(hidden)]
        executor = paddle.static.Executor(paddle.CPUPlace())
        executor.run(start)
        yield program, scope, results, executor.run(program, {"x": X}, results)
    paddle.disable_static()


def verified_names(*expected):
    np.savez("io.npz", X, *expected)
    verification = p2o.verify("out.onnx", "io.npz")
    assert len(verification.outputs) == len(expected) and not verification.details["unrecorded_outputs"]
    return [each.name for each in verification.outputs]


def test_program2onnx(static):
    program, scope, results, expected = static
    operators = len(program.global_block().ops)
    with paddle.static.scope_guard(paddle.static.Scope()):
        p2o.program2onnx(program, scope, "out.onnx", ["x"], results[1:])
    names = verified_names(expected[1])
    assert IS_PADDLE_3 or names == [results[1].name]
    assert len(program.global_block().ops) == operators and not paddle.in_dynamic_mode()
    with pytest.raises(p2o.InvalidInputError, match="no input 'z'"):
        p2o.program2onnx(program, scope, "other.onnx", ["z"], results)


def test_export_onnx_finds_the_interface(static):
    program, _, _, expected = static
    Path("out.onnx").write_bytes(p2o.export_onnx(program, None, 13, output_names=["a", "b"]))
    assert verified_names(*expected) == ["a", "b"]


def test_export_onnx_of_a_loaded_program(static):
    program, _, results, expected = static
    executor = paddle.static.Executor(paddle.CPUPlace())
    block = program.global_block()
    x = next(op.result(0) for op in block.ops if op.name() == "pd_op.data") if IS_PADDLE_3 else block.var("x")
    paddle.static.save_inference_model("saved/model", [x], results[::-1], executor, program=program)
    with paddle.static.scope_guard(paddle.static.Scope()):
        loaded, _, _ = paddle.static.load_inference_model("saved/model", executor)
        p2o.export_onnx(loaded, "out.onnx")
    assert verified_names(*expected[::-1]) == [each.name for each in p2o.inspect("saved").outputs]


def test_record_keeps_paddles_names():
    image = np.ones([1, 3, 8, 8])
    assert p2o.record(PDMODEL, "io.npz", {"image": image}) == Path("io.npz")
    assert np.load("io.npz").files == ["input/image", f"output/{PDMODEL_OUTPUT}"]
    assert p2o.verify(p2o.convert(PDMODEL, "out.onnx").model.path, "io.npz").match


def test_a_recording_replaces_no_file_of_the_model():
    shutil.copytree(PDMODEL, "model")
    with pytest.raises(p2o.InvalidInputError, match="to be read"):
        p2o.record("model", "model/inference.pdiparams")


def test_verifies_a_saved_model():
    if IS_PADDLE_3:
        p2o.export(PIR / "inference.json", PIR / "inference.pdiparams", "out.onnx", verify=True)
    else:
        p2o.command.program2onnx(FLUID, "out.onnx", verify=True)
    assert files_under() == ["out.onnx"]


@pytest.mark.skipif(IS_PADDLE_3, reason="Paddle 3 runs every format")
def test_paddle_2_cannot_judge_a_model_of_paddle_3():
    with pytest.raises(p2o.InvalidInputError, match="Install Paddle 3"):
        p2o.convert(PIR, "out.onnx", verify=True)
    assert files_under() == []


def test_a_cut_model_has_nothing_to_be_compared_with():
    with pytest.raises(p2o.InvalidInputError, match="without these options"):
        p2o.convert(FLUID_COMBINED, outputs=["relu_0.tmp_0"], verify=True)
