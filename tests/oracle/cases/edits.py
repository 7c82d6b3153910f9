"""The options that cut a model or change its shapes."""

import paddle
import paddle.nn.functional as F

from cases._boxes import boxes, scores
from cases._nms import nms3
from cases._polygons import rotated
from harness import Case, Fixed, Weight


def fixed(name, *lengths):
    return f'input_shapes {{name: "{name}" ' + " ".join(f"shape {{size: {n}}}" for n in lengths) + "}"


def upsampled(x, w):
    y = F.adaptive_avg_pool2d(F.conv2d(x, w, stride=2), 2)
    return F.interpolate(y, paddle.shape(x)[2:], mode="bilinear").flatten(2)


def detector(b, s):
    decoded, shrunk = b * 2, s * 0.9
    return [nms3(decoded, shrunk)[0], decoded + 0, shrunk + 0]


def without_nms(outputs):
    _, (box_name, decoded), (score_name, shrunk) = outputs.items()
    return {"boxes": decoded, "scores": shrunk, box_name: decoded, score_name: shrunk}


def with_unsupported_tail(x):
    head = F.relu(x)
    return [paddle.linalg.eigvals(head[:2, :2]).real(), head]


CASES = [
    Case(
        "fixed_shapes",
        upsampled,
        options=fixed("x", 2, 3, 9, 9),
        becomes="Conv AveragePool Resize Reshape",
        x=Fixed[2, 3, 9, 9].free(0, 2, 3),
        w=Weight[4, 3, 3, 3],
    ),
    Case(
        "named_axes",
        lambda x, y: paddle.concat([x + y, x], 1),
        options='input_shapes {name: "x" shape {name: "batch"} shape {}} '
        'input_shapes {name: "y" shape {name: "batch"} shape {size: 3}}',
        x=Fixed[2, 3],
        y=Fixed[2, 3].free(),
    ),
    Case(
        "axes_freed_together",
        lambda x, y: F.max_pool1d(x, 2) + y,
        options='input_shapes {name: "x" shape {size: 1} shape {size: 2} shape {}} '
        'input_shapes {name: "y" shape {size: 1} shape {size: 2} shape {}}',
        x=Fixed[1, 2, 8],
        y=Fixed[1, 2, 4],
    ),
    Case(
        "nms_none",
        detector,
        options="nms: NMS_MODE_NONE",
        expect=without_nms,
        b=boxes((2, 10), (1, 7)),
        s=scores((2, 2, 10), (1, 2, 7)),
    ),
    Case(
        "nms_none_of_polygons",
        detector,
        options="nms: NMS_MODE_NONE",
        expect=without_nms,
        b=rotated((2, 10), (1, 7)),
        s=scores((2, 2, 10), (1, 2, 7)),
    ),
    Case(
        "cut_before_an_unsupported_tail",
        with_unsupported_tail,
        only=3,
        options='outputs: "relu_0"',
        expect=lambda outputs: {"relu_0": list(outputs.values())[1]},
        becomes="Relu",
        x=Fixed[3, 4],
    ),
]
