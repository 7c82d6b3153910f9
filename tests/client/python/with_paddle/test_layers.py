"""Runs under Paddle 2.6 and 3.3, in environments without gRPC."""

from pathlib import Path

import numpy as np
import paddle
import pytest
from paddle import nn
from paddle.static import InputSpec

import p2o_client as p2o
from p2o_client._paddle_saving import forgetting_a_failed_trace, traced_parameters
from samples import files_under

IMAGES = [InputSpec([None, 3, None, None], "float32", "image")]


def network():
    return nn.Sequential(
        nn.Conv2D(3, 4, 3),
        nn.BatchNorm2D(4),
        nn.ReLU(),
        nn.Dropout(0.5),
        nn.AdaptiveAvgPool2D(1),
        nn.Flatten(),
    )


class Tagger(nn.Layer):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(9, 4)

    def forward(self, ids, extras, doubles=False):
        scores = self.table(ids) + extras["bias"]
        return {"scores": scores * 2 if doubles else scores, "best": scores.argmax(-1)}


class DiffersOnceSaved(nn.Layer):
    def forward(self, x):
        return x * (len(x.shape) if paddle.in_dynamic_mode() else 1.0)


def test_one_call_gives_a_verified_file():
    layer = network()
    layer[1].eval()
    report = p2o.convert(layer, "out.onnx", input_spec=IMAGES, renames={"image": "x"}, verify=True)
    assert files_under() == ["out.onnx"] and report.inputs[0].name == "x"
    assert report.verification.match and [each.run for each in report.verification.outputs] == [0, 1]
    assert [each.training for each in (layer, layer[1], layer[3])] == [True, False, True]
    assert paddle.in_dynamic_mode()


def test_nested_and_plain_arguments_through_a_server(server):
    specs = [InputSpec([None, None], "int64"), {"bias": InputSpec([4], "float32", "bias")}, True]
    report = p2o.convert(Tagger(), input_spec=specs, verify_inputs={"ids": [[8, 3, 5]]}, server=server)
    assert len(report.verification.outputs) == len(report.outputs) == 2


def test_tensors_serve_as_examples_and_half_precision_is_rounded():
    report = p2o.convert(network(), input_spec=[paddle.rand([1, 3, 5, 5])], fp16=True, verify=True)
    assert report.verification.details["rounding"] == "ROUNDING_AS_DECLARED"


def test_a_mismatch_leaves_the_old_file():
    Path("out.onnx").write_text("old")
    with pytest.raises(p2o.MismatchError, match="differs") as failure:
        p2o.dygraph2onnx(DiffersOnceSaved(), "out.onnx", [InputSpec([2, 3])], verify=True)
    assert not failure.value.verification.match
    assert files_under() == ["out.onnx"] and Path("out.onnx").read_text() == "old"


def test_inputs_that_paddle_rejects():
    with pytest.raises(p2o.InvalidInputError, match=r"shapes \[\[1, 5, 8, 8\]\]"):
        p2o.convert(network(), input_spec=IMAGES, verify_inputs=[np.ones([1, 5, 8, 8])])
    with pytest.raises(p2o.InvalidInputError, match="no input picture"):
        p2o.record(network(), "io.npz", {"picture": 1}, input_spec=IMAGES)
    assert files_under() == []


def test_a_layer_that_carries_its_own_specification():
    layer = paddle.jit.to_static(network(), IMAGES, full_graph=True)
    assert p2o.convert(layer, verify=True).verification.match


def test_dygraph2onnx_returns_bytes_that_match_a_recording():
    layer = network()
    Path("out.onnx").write_bytes(p2o.dygraph2onnx(layer, None, IMAGES, 11, output_names=["y"], verbose=True))
    p2o.record(layer, "io.npz", input_spec=IMAGES, input_shapes={"image": [None, 3, 6, 7]})
    assert np.load("io.npz")["run0/input/image"].shape == (2, 3, 6, 7)
    assert p2o.verify("out.onnx", "io.npz").outputs[0].name == "y"
    with pytest.raises(p2o.MismatchError):
        p2o.verify("out.onnx", p2o.record(network(), "other.npz", input_spec=IMAGES))
    assert p2o.run_convert(layer, {"image": [1, 3, 8, 8]})


def test_a_failed_export_cleans_up():
    layer = Tagger()
    with pytest.raises(Exception, match="KeyError: 'bias'"):
        p2o.dygraph2onnx(layer, "out.onnx", [InputSpec([1, 2], "int64"), {"other": InputSpec([4])}])
    assert files_under() == [] and paddle.in_dynamic_mode() and layer.training


def test_a_failed_export_leaves_no_parameters_for_the_next():
    def count():
        return sum(map(len, traced_parameters()))

    specification = [InputSpec([1, 2], "int64"), {"other": InputSpec([4])}]
    before = count()
    with pytest.raises(Exception, match="KeyError: 'bias'"):
        p2o.dygraph2onnx(Tagger(), "out.onnx", specification)
    assert count() == before
    with pytest.raises(Exception, match="KeyError: 'bias'"), forgetting_a_failed_trace():
        try:
            paddle.jit.save(Tagger(), "model", specification)
        finally:
            left_by_paddle = count() - before
    assert left_by_paddle > 0


def test_paddle_onnx_export_uses_us_only_on_request():
    with pytest.raises(ImportError):
        paddle.onnx.export(network(), "out", IMAGES)
    p2o.stand_in_for_paddle2onnx()
    paddle.onnx.export(network(), "out", IMAGES, opset_version=13, verify=True)
    assert files_under() == ["out.onnx"]
    from paddle2onnx.command import c_paddle_to_onnx

    assert c_paddle_to_onnx is p2o.command.c_paddle_to_onnx
    assert __import__("paddle2onnx.convert").convert.export_onnx is p2o.export_onnx
