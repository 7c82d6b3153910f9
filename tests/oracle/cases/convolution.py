from functools import partial

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Fixed, Values, Weight, drop_attributes, legacy_op

LINE = Fixed[1, 4, 7].then(2, 4, 10).between(-1, 1)
IMAGE = Fixed[1, 4, 7, 8].then(2, 4, 10, 7).between(-1, 1)
VOLUME = Fixed[1, 4, 4, 5, 6].then(2, 4, 5, 4, 3).between(-1, 1)
FILTER = Weight[6, 4, 3, 3]
TRANSPOSED = Weight[4, 3, 3, 2]


def fused_activations(x, w, bias):
    return [
        legacy_op(
            "fused_conv2d",
            Input=x * 1.0,  # oneDNN caches a kernel by its operands' names.
            Filter=w,
            Bias=bias,
            use_mkldnn=True,
            is_test=True,
            fuse_activation=name,
            fuse_alpha=alpha,
            fuse_beta=beta,
        )
        for name, alpha, beta in [
            ("", 0.0, 0.0),
            ("relu", 0.0, 0.0),
            ("relu6", 0.0, 6.0),
            ("clip", -0.5, 1.0),
            ("leaky_relu", 0.1, 0.0),
            ("swish", 1.5, 0.0),
            ("hard_swish", 1 / 6, 0.5),
            ("hard_sigmoid", 0.2, 0.5),
            ("sigmoid", 0.0, 0.0),
            ("tanh", 0.0, 0.0),
            ("gelu", 0.0, 0.0),
            ("gelu_erf", 0.0, 0.0),
            ("gelu_tanh", 0.0, 0.0),
        ]
    ]


def fused_transpose(x, w, bias):
    attributes = {"strides": [2, 2], "use_mkldnn": True, "is_test": True}
    return legacy_op("conv2d_transpose", Input=x, Filter=w, Bias=bias, **attributes)


CASES = [
    Case("conv2d", nn.Conv2D(4, 6, 3, padding=1), x=IMAGE),
    Case("conv2d_strided_dilated", partial(F.conv2d, stride=[2, 1], dilation=[1, 2]), x=IMAGE, w=FILTER),
    Case("conv2d_uneven_padding", partial(F.conv2d, padding=[0, 1, 2, 3]), x=IMAGE, w=FILTER),
    Case("conv2d_same", partial(F.conv2d, stride=2, padding="SAME"), x=IMAGE, w=FILTER),
    Case("conv2d_valid", partial(F.conv2d, padding="VALID"), x=IMAGE, w=FILTER),
    Case("conv2d_grouped", partial(F.conv2d, groups=2), x=IMAGE, w=Weight[6, 2, 1, 3]),
    Case("conv2d_channels_last", partial(F.conv2d, data_format="NHWC"), x=Fixed[1, 5, 6, 4], w=FILTER),
    Case("depthwise_conv2d", nn.Conv2D(4, 4, 3, stride=[2, 1], padding=1, groups=4), x=IMAGE),
    Case("conv2d_transpose", nn.Conv2DTranspose(4, 3, 2, stride=2), x=IMAGE),
    Case("conv2d_transpose_padded", nn.Conv2DTranspose(4, 3, 3, 2, padding=1, output_padding=1), x=IMAGE),
    Case("conv2d_layer_channels_last", nn.Conv2D(3, 4, 3, data_format="NHWC"), x=Fixed[1, 8, 8, 3]),
    Case("conv2d_same_skipping", partial(F.conv2d, stride=4, padding="SAME", dilation=2), x=IMAGE, w=FILTER),
    Case("conv2d_free_kernel", F.conv2d, x=IMAGE, w=Fixed[2, 4, 3, 3].then(2, 4, 2, 4).between(-1, 1)),
    Case("conv2d_float64", F.conv2d, x=IMAGE.astype("float64"), w=FILTER.astype("float64")),
    Case("conv2d_empty_batch", F.conv2d, only=3, x=Fixed[0, 4, 5, 5], w=FILTER),
    Case(
        "conv2d_padding_modes",
        lambda x: [
            nn.Conv2D(4, 2, 3, padding=1, padding_mode=mode)(x)
            for mode in ("reflect", "replicate", "circular")
        ],
        x=IMAGE,
    ),
    Case("conv1d", partial(F.conv1d, stride=2, padding=[1, 2]), x=LINE, w=Weight[6, 4, 3], bias=Weight[6]),
    Case("conv1d_layer", nn.Conv1D(4, 4, 3, dilation=2, groups=4, data_format="NLC"), x=Fixed[2, 7, 4]),
    Case("conv3d", partial(F.conv3d, stride=[1, 2, 2], padding="SAME"), x=VOLUME, w=Weight[2, 4, 2, 3, 3]),
    Case(
        "conv3d_layer",
        nn.Conv3D(4, 2, 2, padding=[0, 1, 1, 0, 2, 1], dilation=[1, 2, 1], groups=2, data_format="NDHWC"),
        x=Fixed[1, 3, 4, 5, 4],
    ),
    Case("conv1d_alias", lambda x: nn.Conv1d(4, 2, 3)(x), only=3, x=LINE),
    Case("conv2d_alias", lambda x: nn.Conv2d(4, 2, 3)(x), only=3, x=IMAGE),
    Case("conv3d_alias", lambda x: nn.Conv3d(4, 2, 3)(x), only=3, x=VOLUME),
    Case(
        "fused_conv2d_transpose", fused_transpose, only=2, x=Fixed[1, 4, 5, 5], w=TRANSPOSED, bias=Weight[3]
    ),
    Case("fused_conv2d", fused_activations, only=2, x=Fixed[1, 4, 5, 5], w=FILTER, bias=Weight[6]),
    Case(
        "conv2d_transpose_size",
        partial(F.conv2d_transpose, stride=[3, 2], padding=1, output_size=[12, 7]),
        x=Fixed[1, 4, 4, 4],
        w=TRANSPOSED,
    ),
    Case(
        "conv2d_transpose_size_of_free_lengths",
        partial(F.conv2d_transpose, stride=[3, 2], padding=1, output_size=[12, 7]),
        x=Fixed[1, 4, 4, 4].free(2, 3),
        w=TRANSPOSED,
    ),
    Case(
        "conv2d_transpose_size_tensor",
        lambda x, w, size: F.conv2d_transpose(x, w, stride=2, output_size=size),
        x=Fixed[1, 4, 3, 3].then(1, 4, 2, 4),
        w=TRANSPOSED,
        size=Values([8, 6], "int32").then([5, 9]),
    ),
    Case(
        "conv2d_transpose_size_list",
        lambda x, w: F.conv2d_transpose(
            x, w, stride=2, output_size=[paddle.shape(x)[2] * 2 + 2, paddle.shape(x)[3] * 2]
        ),
        x=IMAGE,
        w=TRANSPOSED,
    ),
    Case(
        "conv2d_transpose_same", partial(F.conv2d_transpose, stride=2, padding="SAME"), x=IMAGE, w=TRANSPOSED
    ),
    Case(
        "conv2d_transpose_absent_attributes",
        partial(F.conv2d_transpose, stride=2, padding=1),
        only=2,
        edit=drop_attributes("conv2d_transpose", "padding_algorithm", "output_padding"),
        x=IMAGE,
        w=TRANSPOSED,
    ),
    Case(
        "conv2d_transpose_channels_last",
        nn.Conv2DTranspose(4, 6, 3, 2, padding=[0, 1, 2, 1], dilation=2, groups=2, data_format="NHWC"),
        x=Fixed[1, 3, 5, 4],
    ),
    Case("depthwise_conv2d_transpose", nn.Conv2DTranspose(4, 4, 4, 2, padding=1, groups=4), x=IMAGE),
    Case(
        "depthwise_conv2d_transpose_operator",
        lambda x, w: legacy_op("depthwise_conv2d_transpose", Input=x, Filter=w, groups=4, strides=[2, 2]),
        only=2,
        x=IMAGE,
        w=Weight[4, 1, 3, 3],
    ),
    Case(
        "conv1d_transpose", partial(F.conv1d_transpose, stride=3, output_padding=2), x=LINE, w=Weight[4, 2, 3]
    ),
    Case("conv1d_transpose_layer", nn.Conv1DTranspose(4, 2, 3, 2, 1, data_format="NLC"), x=Fixed[2, 5, 4]),
    Case(
        "conv3d_transpose",
        partial(F.conv3d_transpose, stride=2, output_size=[5, 6, 9]),
        x=Fixed[1, 4, 2, 3, 4],
        w=Weight[4, 2, 2, 2, 2],
    ),
    Case("conv3d_transpose_layer", nn.Conv3DTranspose(4, 2, 3, 2, 1, output_padding=1, groups=2), x=VOLUME),
]
