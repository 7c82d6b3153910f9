"""Forms that only some releases and tools of Paddle write."""

import paddle.nn.functional as F

from harness import Case, Fixed, Port, Values, Weight, legacy_op

STEPS = Fixed[5, 4].then(1, 4).lod()
INDEX = Values([1], "int32").then([0])
ONE_DNN = {
    "fuse_activation_type": "",
    "fuse_activation_alpha": 0.0,
    "fuse_activation_beta": 0.0,
    "fuse_activation_scale": 1.0,
}


def extras_of_paddle_2_3(x, y):
    layouts = {"x_data_format": "", "y_data_format": ""}
    extremes = [legacy_op(name, X=x, Y=y, **layouts) for name in ("elementwise_fmax", "elementwise_fmin")]
    return extremes, legacy_op("softplus", X=x, **ONE_DNN)


def as_from_source_build(graph):
    graph.version.version = 0


def changed_in_paddle_3(x):
    return legacy_op("round", X=x), F.max_pool2d(x, 2, ceil_mode=True, return_mask=True)


def as_soft_relu(graph):
    for op in graph["program"]["regions"][0]["blocks"][0]["ops"]:
        if op["#"] == "1.hardshrink":
            op["#"] = "1.soft_relu"


def translated(name, program, **inputs):
    return Case(f"translated_{name}", program, only=3, translated=True, **inputs)


def gru(x, h, weight, bias):
    return legacy_op("gru", "Hidden", Input=x, H0=h, Weight=weight, Bias=bias, is_reverse=True)


def gru_unit(x, h, weight, bias):
    return legacy_op("gru_unit", "Hidden", Input=x, HiddenPrev=h, Weight=weight, Bias=bias)


def lstm(x, h, c, weight, bias):
    return legacy_op("lstm", "Hidden", "Cell", Input=x, H0=h, C0=c, Weight=weight, Bias=bias)


def crf(x, transition, lengths):
    path = Port("ViterbiPath", dtype="int64")
    return legacy_op("crf_decoding", path, Emission=x, Transition=transition, Length=lengths)


def lod_reset(x, y):
    """PIR runs it only with both sources of LoD."""
    return legacy_op("lod_reset", X=x, Y=y, target_lod=[0, 5]) * 2


def select_input(x, y, index):
    return legacy_op("select_input", X=[x, y], Mask=index)


def select_output(x, index):
    return select_input(*legacy_op("select_output", Port("Out", count=2), X=x, Mask=index), index)


def partials(x, y):
    return [legacy_op(name, X=[x, y], start_index=1, length=2) for name in ("partial_concat", "partial_sum")]


CASES = [
    Case("extras_of_paddle_2_3", extras_of_paddle_2_3, only=2, x=Fixed[2, 3], y=Fixed[2, 3]),
    Case(
        "source_build",
        changed_in_paddle_3,
        only=2,
        edit=as_from_source_build,
        x=Values([[[[0.5, 1.5, 2.5], [-0.5, 3.0, 1.0], [2.0, -2.5, 4.5]]]]),
    ),
    Case("soft_relu", lambda x: F.hardshrink(x, 2.0), only=3, edit=as_soft_relu, x=Fixed[2, 5]),
    translated(
        "shape", lambda x: legacy_op("shape", Port("Out", dtype="int32"), Input=x), x=Fixed[2, 3].then(4, 1)
    ),
    translated("lrn", lambda x: legacy_op("lrn", X=x, n=3, alpha=0.3, k=1.5), x=Fixed[2, 6, 3, 3]),
    translated("swiglu", lambda x, y: legacy_op("swiglu", x=x, y=y), x=Fixed[2, 3], y=Fixed[2, 3]),
    translated("partials", partials, x=Fixed[2, 5], y=Fixed[2, 5]),
    translated(
        "im2sequence",
        lambda x: legacy_op("im2sequence", X=x, kernels=[2, 3], strides=[2, 1], paddings=[1, 0, 2, 1]),
        x=Fixed[1, 2, 5, 4],
    ),
    translated("row_conv", lambda x, w: legacy_op("row_conv", X=x, Filter=w), x=STEPS, w=Weight[3, 4]),
    translated(
        "sequence_softmax", lambda x: legacy_op("sequence_softmax", X=x), x=Fixed[5, 1].then(1, 1).lod()
    ),
    translated("gru", gru, x=Fixed[5, 6].then(1, 6).lod(), h=Fixed[1, 2], w=Weight[2, 6], b=Weight[1, 6]),
    translated("gru_unit", gru_unit, x=Fixed[3, 6], h=Fixed[3, 2], w=Weight[2, 6], b=Weight[1, 6]),
    translated(
        "lstm",
        lstm,
        x=Fixed[5, 8].then(1, 8).lod(),
        h=Fixed[1, 2],
        c=Fixed[1, 2],
        w=Weight[2, 8],
        b=Weight[1, 14],
    ),
    translated(
        "crf_decoding", crf, x=Fixed[3, 4, 3], transition=Weight[5, 3], lengths=Values([[4], [1], [3]])
    ),
    translated("select_input", select_input, x=Fixed[3], y=Fixed[3], index=INDEX),
    translated("select_output", select_output, x=Fixed[3], index=INDEX),
    translated(
        "sequence_expand", lambda x, y: legacy_op("sequence_expand", X=x, Y=y), x=Fixed[1, 3], y=STEPS
    ),
    translated("lod_reset", lod_reset, x=Fixed[5, 3], y=Fixed[5, 1].lod()),
]
