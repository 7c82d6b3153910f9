"""Saves small models with the layers of PP-OCR and PP-YOLOE, and some programs, each with a run by Paddle 3.

Usage: make_small_models.py FOLDER
"""

import json
import string
import sys
from pathlib import Path

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import nn
from paddle.static import InputSpec

CHARACTERS = ["\u3000", *string.ascii_letters, "#", "'", "中"]
NORMALIZE = {"NormalizeImage": {"mean": [0.5] * 3, "std": [0.5] * 3, "scale": 1 / 255}}
DECODE = {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}


def block(inputs, outputs, stride):
    return nn.Sequential(
        nn.Conv2D(inputs, outputs, 3, stride, 1, bias_attr=False), nn.BatchNorm2D(outputs), nn.Hardswish()
    )


class Excitation(nn.Layer):
    def __init__(self, channels):
        super().__init__()
        self.gate = nn.Conv2D(channels, channels, 1)

    def forward(self, x):
        return x * F.hardsigmoid(self.gate(F.adaptive_avg_pool2d(x, 1)))


class TextDetector(nn.Layer):
    """Its weights are random, so a term for dark pixels makes it find text."""

    def __init__(self):
        super().__init__()
        self.fine = block(3, 8, 2)
        self.coarse = nn.Sequential(block(8, 8, 2), Excitation(8))
        self.head = nn.Conv2DTranspose(16, 1, 2, 2)

    def forward(self, x):
        fine = self.fine(x)
        both = paddle.concat([fine, F.interpolate(self.coarse(fine), scale_factor=2)], 1)
        ink = F.max_pool2d(-x.mean(1, keepdim=True), [5, 21], 1, [2, 10])
        return F.sigmoid(paddle.tanh(self.head(both)) + 3 * ink)


def classifier():
    layers = [block(3, 8, 2), Excitation(8), block(8, 16, 2), nn.AdaptiveAvgPool2D(1), nn.Flatten()]
    return nn.Sequential(*layers, nn.Linear(16, 4), nn.Softmax())


class TextRecognizer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(block(3, 8, 2), block(8, 16, 2), nn.AvgPool2D([12, 2]))
        self.norm = nn.LayerNorm(16)
        self.project = nn.Linear(16, 48)
        self.head = nn.Linear(16, len(CHARACTERS) + 2)  # With a blank and a space.

    def forward(self, x):
        x = self.norm(self.features(x).flatten(2).transpose([0, 2, 1]))
        q, k, v = self.project(x).reshape([0, -1, 3, 2, 8]).transpose([2, 0, 3, 1, 4]).unbind()
        mixed = F.softmax(q @ k.transpose([0, 1, 3, 2]) / 8**0.5) @ v
        return F.softmax(self.head(F.swish(x + mixed.transpose([0, 2, 1, 3]).reshape([0, -1, 16]))))


class ObjectDetector(nn.Layer):
    """PP-YOLOE's head: 80 classes, and a distribution over 17 distances for each side of a box."""

    def __init__(self):
        super().__init__()
        self.stages = nn.LayerList(
            [nn.Sequential(block(3, 8, 4), block(8, 8, 2)), block(8, 8, 2), block(8, 8, 2)]
        )
        self.sides = nn.LayerList([nn.Conv2D(8, 68, 3, padding=1) for _ in self.stages])
        self.classes = nn.LayerList([nn.Conv2D(8, 80, 3, padding=1) for _ in self.stages])

    def forward(self, image, scale_factor):
        boxes, scores = [], []
        for i, stride in enumerate([8, 16, 32]):
            image = self.stages[i](image)
            cells = 64 // stride
            steps = F.softmax(self.sides[i](image).reshape([-1, 4, 17, cells**2]).transpose([0, 3, 1, 2]))
            low, high = (steps * paddle.arange(17, dtype="float32")).sum(-1).split(2, -1)
            centres = paddle.arange(cells, dtype="float32") + 0.5
            points = paddle.stack(paddle.meshgrid(centres, centres)[::-1], -1).reshape([-1, 2])
            boxes.append(paddle.concat([points - low, points + high], -1) * stride)
            scores.append(F.sigmoid(self.classes[i](image)).reshape([-1, 80, cells**2]))
        height, width = scale_factor.split(2, -1)
        boxes = paddle.concat(boxes, 1) / paddle.concat([width, height] * 2, -1).reshape([-1, 1, 4])
        table, _, counts = paddle._C_ops.multiclass_nms3(
            boxes, paddle.concat(scores, 2), None, 0.01, 100, 30, 0.7, True, 1.0, -1
        )
        return table, counts


class Program(nn.Layer):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def counted_sum(x):
    i = paddle.full([], 0, "int64")
    total = x[0] * 1
    while i < paddle.shape(x)[0]:
        total = total * 0.5 + x[i]
        i += 1
    return total


def counted_list(x):
    rows = []
    for i in range(paddle.shape(x)[0]):
        rows.append(x[i] * 2)
    return paddle.stack(rows)


def bounded_list(x):
    i = paddle.full([], 0, "int64")
    row = x[0].abs() + 1
    rows = []
    while paddle.logical_and(i < 20, row.sum() < 100):
        row = row * 2
        rows.append(row)
        i += 1
    return paddle.stack(rows)


def unbounded_list(x):
    row = x[0].abs() + 1
    rows = []
    while row.sum() < 100:
        row = row * 2
        rows.append(row)
    return paddle.stack(rows)


def list_by_data(x):
    i = paddle.full([], 0, "int64")
    row = x[0].abs() + 1
    rows = []
    while i < paddle.cast(x.abs().sum(), "int64"):
        row = row * 2
        rows.append(row)
        i += 1
    return paddle.stack(rows)


def scatter_that_adds(x):
    return paddle.scatter_nd_add(x, paddle.cast(x[:, :1] > 0, "int64"), x * 2)


def early_operators(x):
    places = paddle.cast(x[:, :2] > 0, "int64")
    x[1] = paddle.round(x[0]) * paddle.sign(x[2])
    return paddle.gather_nd(x, places) * paddle.logical_xor(x[:, 0] > 0, x[:, 1] > 0).astype("float32")


def ranking(x):
    counts = paddle.cumsum(paddle.cast(x > 0, "int64"), -1).astype("float32")
    return paddle.topk(paddle.cumsum(x, -1) + counts, 3)[0]


TABLE, PICTURE = [4, 3], [1, 3, 6, 8]
# Each has its declared shape, and that of its run.
PROGRAMS = {
    "counted-sum": (counted_sum, [-1, 3], TABLE),
    "counted-list": (counted_list, [-1, 3], TABLE),
    "bounded-list": (bounded_list, TABLE, TABLE),
    "unbounded-list": (unbounded_list, TABLE, TABLE),
    "list-by-data": (list_by_data, TABLE, TABLE),
    "scatter-that-adds": (scatter_that_adds, TABLE, TABLE),
    "early-operators": (early_operators, TABLE, TABLE),
    "cubic": (lambda x: F.interpolate(x, scale_factor=2, mode="bicubic"), PICTURE, PICTURE),
    "volume": (
        lambda x: F.interpolate(x[None], scale_factor=2, mode="trilinear", data_format="NCDHW")[0],
        PICTURE,
        PICTURE,
    ),
    "ranking": (ranking, PICTURE, PICTURE),
    "picked": (lambda x: paddle.gather_nd(x, paddle.to_tensor([[0, 2], [0, 1]])), PICTURE, PICTURE),
}


def save(folder, net, shapes, inputs, configuration=None):
    net.eval()
    specs = [InputSpec(shape, name=name) for name, shape in zip(inputs, shapes, strict=True)]
    paddle.jit.save(net, str(folder / "inference"), specs)
    outputs = paddle.jit.load(str(folder / "inference"))(*map(paddle.to_tensor, inputs.values()))
    np.savez(folder / "inputs.npz", **inputs)
    np.savez(folder / "outputs.npz", *(each.numpy() for each in paddle.utils.flatten(outputs)))
    if configuration:
        (folder / "inference.yml").write_text(json.dumps(configuration, ensure_ascii=False), "utf-8")


def configuration(name, steps, after):
    """What PaddleX reads. It knows models by name, so each borrows that of its kind."""
    return {"Global": {"model_name": name}, "PreProcess": {"transform_ops": steps}, "PostProcess": after}


def main(root):
    paddle.seed(0)
    random = np.random.RandomState(0)

    def image(height, width):
        blocks = random.uniform(-1, 1, [1, 3, height // 8, width // 8])
        return blocks.repeat(8, 2).repeat(8, 3).astype("float32")

    to_planes = {"ToCHWImage": None}
    steps = [DECODE, {"DetResizeForTest": {"resize_long": 960}}, NORMALIZE, to_planes]
    after = {"name": "DBPostProcess", "thresh": 0.3, "box_thresh": 0.6, "unclip_ratio": 1.5}
    detection = configuration("PP-OCRv5_mobile_det", steps, after)
    save(root / "small-det", TextDetector(), [[-1, 3, -1, -1]], {"x": image(64, 96)}, detection)

    steps = [{"ResizeImage": {"resize_short": 72}}, {"CropImage": {"size": 64}}, NORMALIZE, to_planes]
    after = {"Topk": {"topk": 1, "label_list": ["0", "90", "180", "270"]}}
    orientation = configuration("PP-LCNet_x1_0_doc_ori", steps, after)
    save(root / "small-cls", classifier(), [[-1, 3, 64, 64]], {"x": image(64, 64)}, orientation)

    steps = [DECODE, {"RecResizeImg": {"image_shape": [3, 48, 320]}}]
    after = {"name": "CTCLabelDecode", "character_dict": CHARACTERS}
    recognition = configuration("PP-OCRv5_mobile_rec", steps, after)
    save(root / "small-rec", TextRecognizer(), [[-1, 3, 48, -1]], {"x": image(48, 96)}, recognition)

    inputs = {"image": image(64, 64), "scale_factor": np.float32([[0.8, 1.25]])}
    save(root / "small-yoloe", ObjectDetector(), [[-1, 3, 64, 64], [-1, 2]], inputs)

    for name, (function, declared, shape) in PROGRAMS.items():
        x = random.uniform(-3, 3, shape).astype("float32")
        save(root / f"small-{name}", Program(function), [declared], {"x": x})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
