"""Checkpoints that this Paddle saves and loads, and new weights for the graphs that it exports."""

import ast
import copy
from pathlib import Path

import numpy as np
import paddle
import pytest
from paddle import nn

import p2o_client
from checkpoint_files import CHECKPOINTS, SHARED, read_tensors

X = np.random.RandomState(0).uniform(-1, 1, (3, 4)).astype("float32")
HAS_INFO = paddle.__version__ < "3"  # Only then does an export note the state dict's keys.


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.head, self.norm, self.hidden = nn.Linear(4, 4), nn.BatchNorm1D(4), nn.Linear(4, 4)
        self.tied = self.hidden.weight
        self.unused = nn.Linear(4, 4)
        self.register_buffer("shift", paddle.arange(4.0), persistable=False)

    def forward(self, x):
        return self.head(paddle.tanh(self.norm(self.hidden(x + self.shift))))


def new_net(layers_before=0):
    """As a process of its own would number it."""
    with paddle.utils.unique_name.guard():
        for _ in range(layers_before):
            nn.Linear(1, 1)
        net = Net()
    for tensor in net.state_dict().values():
        tensor.set_value(np.random.uniform(0.2, 1, tensor.shape).astype("float32"))
    net.eval()
    return net


def export(net):
    paddle.jit.save(net, "export/model", [paddle.static.InputSpec([-1, 4], name="x")])
    return "export"


def computes(net, report):
    np.savez("io.npz", **{"input/x": X, f"output/{report.outputs[0].name}": net(paddle.to_tensor(X)).numpy()})
    return p2o_client.verify(report.model.path, "io.npz").match


def refusal_reasons(model, weights, **options):
    with pytest.raises(p2o_client.InvalidInputError) as caught:
        p2o_client.convert(model, "out.onnx", weights=weights, **options)
    assert not Path("out.onnx").exists()
    return {problem.reason for problem in caught.value.problems}


def contents(arrays):
    return {name: (list(array.shape), array.tobytes()) for name, array in arrays.items()}


def test_paddle_loads_what_we_write():
    expected = read_tensors(CHECKPOINTS / "protocol2.pdparams.expected")
    p2o_client.convert_checkpoint(CHECKPOINTS / "protocol2.pdparams", "out.pdparams")
    loaded = paddle.load("out.pdparams")
    assert loaded["bfloat16"].dtype == paddle.bfloat16
    assert contents({name: each.numpy() for name, each in loaded.items()}) == {
        name: tensor[1:] for name, tensor in expected.items()
    }
    p2o_client.convert_checkpoint("out.pdparams", "folder/", only=["matrix", "int64"])
    variables = {path.name: np.array(paddle.load(str(path))) for path in Path("folder").iterdir()}
    assert contents(variables) == {name: expected[name][1:] for name in ("matrix", "int64")}


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_large_and_column_major_arrays(protocol):
    random = np.random.RandomState(0)
    shapes = {"tall": (2100, 1030), "wide": (2, 2_200_000), "cube": (3, 1500, 1500), "small": (5, 1, 7, 3)}
    arrays = {
        name: np.asfortranarray(random.rand(*shape).astype("float32")) for name, shape in shapes.items()
    }
    paddle.save(arrays, "in.pdparams", protocol=protocol)
    p2o_client.convert_checkpoint("in.pdparams", "out.safetensors")
    same = {
        name: tensor[1:] == contents(arrays)[name] for name, tensor in read_tensors("out.safetensors").items()
    }
    assert same == dict.fromkeys(shapes, True)


@pytest.mark.parametrize(
    "optimizer", ["Adam", "AdamW", "Momentum", "RMSProp", "Adagrad", "Adadelta", "Adamax", "Lamb"]
)
def test_an_optimizer_beside_the_model_is_left_out(optimizer):
    net = new_net()
    trainer = getattr(paddle.optimizer, optimizer)(
        paddle.optimizer.lr.StepDecay(0.1, 1), parameters=net.parameters()
    )
    net(paddle.to_tensor(X)).sum().backward()
    trainer.step()
    paddle.save({"model": net.state_dict(), "trainer": trainer.state_dict(), "epoch": 3}, "all.pdparams")
    report = p2o_client.convert_checkpoint("all.pdparams", "model.pdparams", strip_prefix="model.")
    assert {each.name for each in report.contents.tensors} == net.state_dict().keys()
    assert report.contents.dropped["epoch"] == "not_a_tensor"
    assert new_net().set_state_dict(paddle.load("model.pdparams")) == ([], [])


def test_a_later_checkpoint_needs_no_new_export():
    model, later = export(new_net()), new_net()
    paddle.save(later.state_dict(), "flat.pdparams")
    paddle.save({"model": later.state_dict(), "epoch": 3}, "nested.pdparams")
    for weights in ("flat.pdparams", "nested.pdparams"):
        assert computes(later, p2o_client.convert(model, "out.onnx", weights=weights, same_layer_order=True))
    with pytest.raises(p2o_client.MismatchError):
        computes(later, p2o_client.convert(model, "out.onnx"))


def test_the_export_of_a_copy():
    model, later = export(copy.deepcopy(new_net())), new_net()
    paddle.save(later.state_dict(), "later.pdparams")
    assert computes(
        later, p2o_client.convert(model, "out.onnx", weights="later.pdparams", same_layer_order=True)
    )


def test_renumbered_layers_come_out_right_or_are_refused():
    model, later = export(new_net()), new_net(layers_before=1)
    paddle.save(later.state_dict(), "later.pdparams")
    if HAS_INFO:
        assert computes(later, p2o_client.convert(model, "right.onnx", weights="later.pdparams"))
        Path(model, "model.pdiparams.info").unlink()
    assert refusal_reasons(model, "later.pdparams") == {"MISSING_PARAMETER"}
    assert refusal_reasons(model, "later.pdparams", only_weights="head.*") == {"AMBIGUOUS_PARAMETER"}


def test_keys_with_a_prefix_are_matched_by_name_or_by_a_stated_order():
    model, later = export(new_net()), new_net(layers_before=int(HAS_INFO))
    paddle.save({f"_layers.{key}": value for key, value in later.state_dict().items()}, "later.pdparams")
    if not HAS_INFO:
        assert refusal_reasons(model, "later.pdparams") == {"MATCHED_BY_NUMBER"}
    report = p2o_client.convert(model, "out.onnx", weights="later.pdparams", same_layer_order=not HAS_INFO)
    assert computes(later, report)
    assert {warning.reason for warning in report.warnings} == {"KEPT_FROM_EXPORT"}


class Centred(nn.Layer):
    """Its layers have like biases, but their weights tell them apart."""

    def __init__(self, mean, names=(None, None), width=3):
        super().__init__()
        self.register_buffer("mean", paddle.full([4], mean))
        self.first = nn.Linear(4, width, weight_attr=names[0], bias_attr=None if names[0] is None else False)
        self.second = nn.Linear(
            width, width, weight_attr=names[1], bias_attr=None if names[1] is None else False
        )

    def forward(self, x):
        return self.second(paddle.tanh(self.first(x - self.mean)))


def centred(mean, **options):
    with paddle.utils.unique_name.guard():
        net = Centred(mean, **options)
    net.mean.name = f"eager_tmp_{int(mean)}"
    net.eval()
    return net


def export_without_keys(net):
    model = export(net)
    Path(model, "model.pdiparams.info").unlink(missing_ok=True)
    return model


@pytest.mark.parametrize("options", [{}, {"names": ("fc1_weights", "fc2_weights"), "width": 4}])
def test_layers_that_shapes_or_names_tell_apart_need_no_stated_order(options):
    model, later = export_without_keys(centred(1.0, **options)), centred(1.0, **options)
    later.mean.name = "eager_tmp_9"  # It has the exported value, so its number does not matter.
    paddle.save(later.state_dict(), "later.pdparams")
    assert computes(later, p2o_client.convert(model, "out.onnx", weights="later.pdparams"))


def test_a_stale_buffer_is_refused_with_the_renames_that_cure_it():
    model, later = export_without_keys(centred(1.0)), centred(2.0)
    paddle.save({"model": later.state_dict()}, "later.pdparams")
    for options in ({"only_weights": "model.*"}, {"same_layer_order": True}):
        assert refusal_reasons(model, "later.pdparams", **options) == {"STALE_WEIGHT"}
    with pytest.raises(p2o_client.InvalidInputError) as caught:
        p2o_client.convert(model, weights="later.pdparams")
    renames = ast.literal_eval(caught.value.problems[0].remedy.partition("renames=")[2])
    p2o_client.convert_checkpoint("later.pdparams", "renamed.pdparams", renames=renames)
    assert computes(later, p2o_client.convert(model, "out.onnx", weights="renamed.pdparams"))


def test_a_network_is_kept_whatever_its_dict_and_its_parameters_are_called():
    net = centred(1.0, names=("global_step", "learning_rate_0"), width=1)
    for scope in ("opt", "optimizer", "model"):
        paddle.save({scope: net.state_dict()}, "in.pdparams")
        assert p2o_client.convert_checkpoint("in.pdparams", f"{scope}.safetensors").contents.dropped == {}


def test_only_does_not_excuse_a_missing_parameter():
    model, state = export(new_net()), new_net().state_dict()
    del state["head.weight"]
    paddle.save(state, "later.pdparams")
    glob = "head.*" if HAS_INFO else "linear_0.*"
    assert refusal_reasons(model, "later.pdparams", only_weights=glob) == {"MISSING_PARAMETER"}


def test_two_state_dicts_are_ambiguous_until_one_is_chosen():
    model, average = export(new_net()), new_net()
    paddle.save({"model": new_net().state_dict(), "ema": average.state_dict()}, "both.pdparams")
    assert refusal_reasons(model, "both.pdparams") == {"AMBIGUOUS_PARAMETER"}
    assert computes(
        average,
        p2o_client.convert(
            model, "out.onnx", weights="both.pdparams", only_weights="ema.*", same_layer_order=True
        ),
    )


def test_only_replaces_just_those_tensors():
    first, later = new_net(), new_net()
    model = export(first)
    paddle.save(later.state_dict(), "later.pdparams")
    first.head.weight.set_value(later.head.weight)
    assert computes(
        first,
        p2o_client.convert(
            model, "out.onnx", weights="later.pdparams", only_weights="head.weight", same_layer_order=True
        ),
    )


@pytest.mark.parametrize("folder", sorted(SHARED.glob("*-refit")), ids=lambda path: path.name)
def test_the_shared_samples(folder):
    report = p2o_client.convert(
        folder, "later.onnx", weights=folder / "later.pdparams", same_layer_order=True
    )
    recorded = np.load(folder / "outputs.npz")
    arrays = {
        f"input/{report.inputs[0].name}": recorded["x"],
        f"output/{report.outputs[0].name}": recorded["later"],
    }
    np.savez("io.npz", **arrays)
    assert p2o_client.verify("later.onnx", "io.npz", tolerance=1e-5).match
    renumbered = folder / "later-renumbered.pdparams"
    if (folder / "model.pdiparams.info").exists():
        assert p2o_client.convert(folder, weights=renumbered).model.data == Path("later.onnx").read_bytes()
    else:
        assert refusal_reasons(folder, renumbered) == {"MISSING_PARAMETER"}
