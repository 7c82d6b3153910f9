"""Saves a tiny residual CNN in both quantized forms, with Paddle's results. Run it under Paddle 2.6.2."""

import tempfile
from pathlib import Path

import numpy as np
import paddle
from make_tiny_cnn import DATA, strip_call_stacks
from paddle import nn, static
from paddle.base.proto import framework_pb2
from paddle.static.quantization import PostTrainingQuantization

# The tests make the same two images.
IMAGES = np.sin(np.arange(2 * 3 * 8 * 8, dtype="float64") ** 2).astype("float32").reshape(2, 3, 8, 8)


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2D(3, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2D(2))
        self.branch = nn.Sequential(
            nn.Conv2D(8, 8, 3, padding=1, groups=8, bias_attr=False),
            nn.BatchNorm2D(8),
            nn.ReLU6(),
            nn.Conv2D(8, 8, 1, bias_attr=False),
            nn.BatchNorm2D(8),
        )
        self.head = nn.Sequential(nn.ReLU(), nn.AvgPool2D(2), nn.Flatten(), nn.Linear(32, 10))

    def forward(self, image):
        x = self.stem(image)
        return self.head(x + self.branch(x))


def save_float(prefix):
    random = np.random.RandomState(0)
    net = Net()
    for name, parameter in net.state_dict().items():
        value = random.uniform(-0.5, 0.5, parameter.shape) + name.endswith("_variance")
        parameter.set_value(value.astype("float32"))
    # A batch norm may negate a channel, or switch it off and leave only its bias.
    net.branch[4].weight.set_value(np.array([1, -1, 0, 1e-12, 0.5, -0.7, 2, 1], "float32"))
    net.eval()
    paddle.jit.save(net, prefix, [static.InputSpec([-1, 3, 8, 8], name="image")])


def save_quantized(source, folder, onnx_format):
    executor = static.Executor(paddle.CPUPlace())
    names = {"model_filename": "inference.pdmodel", "params_filename": "inference.pdiparams"}
    tool = PostTrainingQuantization(
        executor,
        source,
        **names,
        scope=static.Scope(),
        data_loader=paddle.io.DataLoader(
            [(image,) for image in IMAGES],
            feed_list=[static.data("image", [-1, 3, 8, 8])],
            places=paddle.CPUPlace(),
            return_list=False,
            batch_size=2,
        ),
        algo="abs_max",
        quantizable_op_type=["conv2d", "depthwise_conv2d", "matmul_v2"],
        onnx_format=onnx_format,
    )
    with static.scope_guard(tool._scope):
        tool.quantize()
        tool.save_quantized_model(str(folder), **names)
    strip_call_stacks(folder / "inference.pdmodel", framework_pb2)
    with static.scope_guard(static.Scope()):
        program, _, targets = static.load_inference_model(str(folder / "inference"), executor)
        np.savetxt(folder / "expected.txt", executor.run(program, {"image": IMAGES}, targets)[0], "%.7g")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        save_float(str(Path(scratch) / "inference"))
        paddle.enable_static()
        for name, onnx_format in [("tiny-quantized-fake", False), ("tiny-quantized-linear", True)]:
            with static.program_guard(static.Program()):
                save_quantized(scratch, DATA / name, onnx_format)
