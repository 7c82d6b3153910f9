"""Saves small networks of several families, each with Paddle's outputs. Usage: make_models.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import nn
from paddle.nn import functional


class Segmenter(nn.Layer):
    def __init__(self):
        super().__init__()
        self.down = nn.Sequential(nn.Conv2D(3, 4, 3, 2, 1), nn.LeakyReLU())
        self.up = nn.Conv2DTranspose(4, 2, 2, 2)

    def forward(self, x):
        features = self.down(x)
        larger = functional.interpolate(features, scale_factor=2, mode="nearest")
        return functional.sigmoid(paddle.concat([larger, self.up(features)], 1)), features.mean([2, 3])


class Encoder(nn.Layer):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(20, 8)
        self.block = nn.TransformerEncoderLayer(8, 2, 16, activation="gelu")

    def forward(self, x):
        return self.block(self.table(x))[:, 0]


class Recurrent(nn.Layer):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(4, 6, direction="bidirect")

    def forward(self, x):
        return self.lstm(x)[0].argmax(-1)


def classifier(activation):
    body = [nn.Conv2D(3, 4, 3), nn.BatchNorm2D(4), activation, nn.MaxPool2D(2), nn.AdaptiveAvgPool2D(1)]
    return nn.Sequential(*body, nn.Flatten(), nn.Linear(4, 5), nn.Softmax())


paddle.seed(0)
random = np.random.default_rng(0)
image = random.standard_normal([2, 3, 12, 12]).astype("float32")
for name, layer, x in [
    ("classifier", classifier(nn.ReLU()), image),
    ("mobile", classifier(nn.Hardswish()), image),
    ("segmenter", Segmenter(), image),
    ("encoder", Encoder(), random.integers(0, 20, [2, 7])),
    ("recurrent", Recurrent(), random.standard_normal([2, 5, 4]).astype("float32")),
]:
    folder = Path(sys.argv[1], name)
    layer.eval()
    outputs = [each.numpy() for each in paddle.utils.flatten([layer(paddle.to_tensor(x))])]
    paddle.jit.save(
        layer, str(folder / "model"), [paddle.static.InputSpec([None, *x.shape[1:]], x.dtype, "x")]
    )
    np.savez(folder / "io.npz", x, *outputs)
