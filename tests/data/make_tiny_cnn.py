"""Saves the committed tiny CNN in the formats of whichever Paddle runs this script.

Run it under Paddle 1.8.5, 2.6.2 and 3.3.1 in turn. Every format gets the same seeded weights.
"""

import tempfile
from pathlib import Path

import numpy as np
import paddle

DATA = Path(__file__).resolve().parent
EXAMPLE = DATA.parent.parent / "examples" / "tiny-cnn"
IMAGE_SHAPE = [-1, 3, 8, 8]
WEIGHT_SHAPES = {
    "conv2d_0.w_0": (4, 3, 3, 3),
    "conv2d_0.b_0": (4,),
    "batch_norm_0.w_0": (4,),
    "batch_norm_0.b_0": (4,),
    "batch_norm_0.w_1": (4,),
    "batch_norm_0.w_2": (4,),
    "fc_0.w_0": (64, 10),
    "fc_0.b_0": (10,),
}


def seeded_weights():
    random = np.random.RandomState(0)
    weights = {name: random.uniform(-0.5, 0.5, shape) for name, shape in WEIGHT_SHAPES.items()}
    weights["batch_norm_0.w_2"] += 1  # The variance.
    return {name: value.astype("float32") for name, value in weights.items()}


def strip_call_stacks(path, framework_pb2):
    """Paddle records in each operator the local paths of the code that made it."""
    program = framework_pb2.ProgramDesc.FromString(path.read_bytes())
    for op in program.blocks[0].ops:
        for attribute in [a for a in op.attrs if a.name == "op_callstack"]:
            op.attrs.remove(attribute)
    path.write_bytes(program.SerializeToString())


def save_fluid():
    from paddle import fluid
    from paddle.fluid.proto import framework_pb2

    layers = fluid.layers
    x = layers.conv2d(fluid.data("image", IMAGE_SHAPE), 4, 3, padding=1)
    x = layers.pool2d(layers.relu(layers.batch_norm(x, is_test=True)), 2, pool_stride=2)
    scores = layers.softmax(layers.fc(layers.flatten(x), 10))
    executor = fluid.Executor(fluid.CPUPlace())
    executor.run(fluid.default_startup_program())
    for name, value in seeded_weights().items():
        fluid.global_scope().find_var(name).get_tensor().set(value, fluid.CPUPlace())
    for name, params in [("tiny-cnn-fluid", None), ("tiny-cnn-fluid-combined", "__params__")]:
        fluid.io.save_inference_model(str(DATA / name), ["image"], [scores], executor, params_filename=params)
        strip_call_stacks(DATA / name / "__model__", framework_pb2)


def save_layer(folder, graph_suffix):
    nn = paddle.nn
    net = nn.Sequential(
        nn.Conv2D(3, 4, 3, padding=1),
        nn.BatchNorm2D(4),
        nn.ReLU(),
        nn.MaxPool2D(2),
        nn.Flatten(),
        nn.Linear(64, 10),
        nn.Softmax(),
    )
    for parameter, value in zip(net.state_dict().values(), seeded_weights().values()):
        parameter.set_value(value)
    net.eval()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        paddle.jit.save(net, scratch + "/inference", [paddle.static.InputSpec(IMAGE_SHAPE, name="image")])
        for name in ["inference" + graph_suffix, "inference.pdiparams"]:
            (folder / name).write_bytes((Path(scratch) / name).read_bytes())
    return net


def save_pdmodel():
    from paddle.base.proto import framework_pb2

    folder = DATA / "tiny-cnn-pdmodel"
    net = save_layer(folder, ".pdmodel")
    strip_call_stacks(folder / "inference.pdmodel", framework_pb2)
    paddle.save(net.state_dict(), str(DATA / "tiny-cnn.pdparams"))


def save_pir():
    save_layer(EXAMPLE, ".json")
    assert "callstack" not in (EXAMPLE / "inference.json").read_text()


if __name__ == "__main__":
    {"1": save_fluid, "2": save_pdmodel, "3": save_pir}[paddle.__version__[0]]()
