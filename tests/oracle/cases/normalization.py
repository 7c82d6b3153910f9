from functools import partial

import paddle.nn.functional as F
from paddle import nn

from harness import IS_PIR, Case, Dynamic, Fixed, Weight, drop_attributes, legacy_op, pir_op

IMAGE = Fixed[2, 3, 4, 5].then(1, 3, 2, 2)
SIX_CHANNELS = Fixed[2, 6, 3, 4].then(1, 6, 2, 5)
POSITIVE = Weight[3].between(0.5, 2)
STATISTICS = {"mean": Weight[3], "variance": POSITIVE, "scale": Weight[3], "bias": Weight[3]}


def data_norm(**attributes):
    def program(x, size, total, squares, scale, bias):
        affine = {"scale_w": scale, "bias": bias} if attributes.get("enable_scale_and_shift") else {}
        statistics = {"BatchSize": size, "BatchSum": total, "BatchSquareSum": squares}
        return legacy_op("data_norm", "Y", X=F.relu(x), **statistics, **affine, **attributes)

    return program


def pir_operator(graph, prefix):
    return next(op for op in graph["program"]["regions"][0]["blocks"][0]["ops"] if op["#"].startswith(prefix))


# A CPU build of Paddle cannot even save the next operator, so it is made from another.
def to_sync_batch_norm(graph):
    if IS_PIR:
        pir_operator(graph, "1.batch_norm")["#"] = "1.sync_batch_norm_"
    else:
        next(op for op in graph.blocks[0].ops if op.type == "batch_norm").type = "sync_batch_norm"


DATA = {
    "x": Fixed[5, 6].then(3, 6),
    "size": Weight[6].between(5, 9),
    "total": Weight[6],
    "squares": Weight[6].between(1, 3),
    "scale": Weight[6],
    "bias": Weight[6],
}

CASES = [
    Case("batch_norm", nn.BatchNorm2D(3), x=IMAGE),
    Case("batch_norm_epsilon", nn.BatchNorm2D(3, epsilon=1e-3), x=IMAGE),
    Case("batch_norm_of_matrix", nn.BatchNorm1D(3), x=Fixed[4, 3].then(1, 3)),
    Case("batch_norm_channels_last", nn.BatchNorm2D(5, data_format="NHWC"), x=Fixed[2, 3, 4, 5]),
    Case("batch_norm_after_conv", lambda x: nn.BatchNorm2D(4)(nn.Conv2D(3, 4, 2)(x)), x=IMAGE),
    Case("layer_norm", nn.LayerNorm(6), x=Fixed[2, 3, 6].then(1, 5, 6)),
    Case("layer_norm_two_axes", nn.LayerNorm([3, 4], epsilon=1e-3), x=Fixed[2, 3, 4].then(1, 3, 4)),
    Case("layer_norm_without_weights", lambda x: F.layer_norm(x, [6]), x=Fixed[2, 6]),
    Case(
        "affine_channel",
        lambda x, scale, bias: legacy_op("affine_channel", X=x, Scale=scale, Bias=bias, data_layout="NCHW"),
        only=2,
        x=IMAGE,
        scale=Weight[3],
        bias=Weight[3],
    ),
    Case(
        "affine_channel_channels_last",
        lambda x, scale, bias: pir_op("affine_channel", x, scale, bias, "NHWC"),
        only=3,
        x=Fixed[2, 4, 5, 3],
        scale=Weight[3],
        bias=Weight[3],
    ),
    Case("batch_norm_function", F.batch_norm, x=IMAGE, **STATISTICS),
    Case("batch_norm_of_batch", partial(F.batch_norm, training=True), x=IMAGE, **STATISTICS),
    Case("batch_norm_old_layer", nn.BatchNorm(3, act="relu", is_test=True), x=IMAGE),
    Case("batch_norm_of_line", nn.BatchNorm1D(3, data_format="NLC"), x=Fixed[2, 4, 3]),
    Case("batch_norm_of_volume", nn.BatchNorm3D(3), x=Fixed[2, 3, 2, 3, 4]),
    Case("batch_norm_without_weights", nn.BatchNorm2D(3, weight_attr=False, bias_attr=False), x=IMAGE),
    Case(
        "batch_norm_float64",
        F.batch_norm,
        x=IMAGE.astype("float64"),
        **{name: each.astype("float64") for name, each in STATISTICS.items()},
    ),
    Case(
        "batch_norm_absent_attributes",
        nn.BatchNorm2D(3),
        only=2,
        edit=drop_attributes("batch_norm", "use_global_stats", "trainable_statistics"),
        x=IMAGE,
    ),
    Case("layer_norm_float64", lambda x: F.layer_norm(x, [6]), x=Fixed[2, 6].astype("float64")),
    Case("layer_norm_without_bias", nn.LayerNorm(6, bias_attr=False), x=Fixed[2, 6]),
    Case("group_norm", nn.GroupNorm(2, 6), x=SIX_CHANNELS),
    Case("group_norm_of_line", nn.GroupNorm(3, 6, epsilon=1e-2), x=Fixed[2, 6, 5]),
    Case("group_norm_of_matrix", nn.GroupNorm(2, 6, weight_attr=False), x=Fixed[4, 6]),
    Case("group_norm_channels_last", nn.GroupNorm(2, 6, data_format="NHWC"), x=Fixed[2, 3, 4, 6]),
    Case(
        "group_norm_function",
        lambda x: F.group_norm(x, 2),
        only=3,
        x=Dynamic[2, 6, 2, 3, 2].astype("float64"),
    ),
    Case("instance_norm", nn.InstanceNorm2D(3), x=IMAGE),
    Case("instance_norm_of_line", nn.InstanceNorm1D(3, epsilon=1e-2), x=Fixed[2, 3, 7]),
    Case(
        "instance_norm_of_volume",
        nn.InstanceNorm3D(3, weight_attr=False, bias_attr=False),
        x=Fixed[2, 3, 2, 3, 4],
    ),
    Case("instance_norm_free_channels", F.instance_norm, x=Fixed[2, 3, 4, 5].then(1, 2, 3, 3)),
    Case("instance_norm_float64", F.instance_norm, x=IMAGE.astype("float64")),
    Case("local_response_norm", lambda x: F.local_response_norm(x, 4, alpha=0.5), x=Fixed[2, 6, 3, 4]),
    Case("local_response_norm_layer", nn.LocalResponseNorm(3, 0.5, data_format="NLC"), x=Fixed[2, 4, 6]),
    Case(
        "lrn",
        lambda x: [
            legacy_op("lrn", X=x, n=3, alpha=0.3, k=1.5, data_format=each) for each in ("AnyLayout", "NHWC")
        ],
        only=2,
        x=SIX_CHANNELS,
    ),
    Case("data_norm", data_norm(), only=2, **DATA),
    Case("data_norm_slots", data_norm(slot_dim=3), only=2, **DATA),
    Case("data_norm_affine", data_norm(slot_dim=2, enable_scale_and_shift=True), only=2, **DATA),
    Case("spectral_norm", nn.SpectralNorm([2, 3, 4], dim=1, power_iters=2), x=Fixed[2, 3, 4]),
    Case("label_smooth", partial(F.label_smooth, epsilon=0.2), x=Fixed[2, 5].then(3, 4)),
    Case("label_smooth_prior", F.label_smooth, x=Fixed[2, 3, 5], prior=Fixed[1, 5]),
    Case("sync_batch_norm", nn.BatchNorm2D(3), edit=to_sync_batch_norm, cpu_twin=nn.BatchNorm2D(3), x=IMAGE),
]
