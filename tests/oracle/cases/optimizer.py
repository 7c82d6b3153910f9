"""Each rewrite of the optimiser, and the look-alikes that it must leave."""

import math

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import PADDLE, Case, Dynamic, Fixed, Values, Weight

IMAGE = Fixed[2, 4, 7, 8].then(1, 4, 9, 6)
FILTER = Weight[6, 4, 3, 3]
ROWS = Fixed[2, 3, 8].then(1, 5, 8)


def channels(count):
    return Weight[count, 1, 1].between(0.5, 2)


class Branches(nn.Layer):
    def __init__(self, *convolutions, shortcut=False):
        super().__init__()
        self.branches = nn.LayerList([nn.Sequential(conv, nn.BatchNorm2D(4)) for conv in convolutions])
        if shortcut:
            self.branches.insert(0, nn.BatchNorm2D(4))

    def forward(self, x):
        return sum(branch(x) for branch in self.branches)


def conv(kernel, padding, **options):
    return nn.Conv2D(4, 4, kernel, padding=padding, **options)


class ChannelsLast(nn.Layer):
    def __init__(self):
        super().__init__()
        self.first = conv(3, 1, data_format="NHWC")
        self.norm = nn.BatchNorm2D(4, data_format="NHWC")
        self.second = conv(1, 0, data_format="NHWC")

    def forward(self, x):
        y = F.relu(self.norm(self.first(x)))
        return paddle.concat([F.relu(self.second(y) + y), y], -1)


class ZeroStates(nn.Layer):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(3, 4, time_major=True)

    def forward(self, x):
        return self.lstm(x)[0]


def twice(x, w, k):
    y = F.conv2d(x, w)
    return y * k, y


def attention(x, w, b, heads=-1):
    query = (x @ w + b).reshape([0, 0, 2, 4]).transpose([0, 2, 1, 3])
    return paddle.matmul(query, x.reshape([0, 0, heads, 4]).transpose([0, 2, 3, 1])) / math.sqrt(4)


def standardized(x, axis=-1, rsqrt=False):
    centred = x - x.mean(axis, keepdim=True)
    spread = (centred * centred if rsqrt else centred.pow(2)).mean(axis, keepdim=True) + 1e-5
    return centred * paddle.rsqrt(spread) if rsqrt else centred / paddle.sqrt(spread)


def gelu_tanh(x, cubic=0.044715):
    return 0.5 * x * (1 + paddle.tanh(math.sqrt(2 / math.pi) * (x + cubic * paddle.pow(x, 3))))


def tokens(x):
    shape = paddle.shape(x)
    return x.reshape([shape[0], shape[1], shape[2] * shape[3]])


def heads(x):
    shape = paddle.shape(x)
    return x.reshape([shape[0], shape[1], 2, shape[2] // 2])


def in_a_branch(x, w, k):
    return paddle.static.nn.cond(x.mean() > 0, lambda: F.conv2d(x, w) * k, lambda: F.conv2d(x * 3, w * 2))


CASES = [
    # Into the node before.
    Case("conv_batch_norm", nn.Sequential(nn.Conv2D(4, 6, 3), nn.BatchNorm2D(6)), becomes="Conv", x=IMAGE),
    Case(
        "conv_1d_batch_norm",
        nn.Sequential(nn.Conv1D(3, 6, 3), nn.BatchNorm1D(6)),
        x=Fixed[2, 3, 8].then(1, 3, 5),
    ),
    Case(
        "conv_scale_bias",
        lambda x, w, k, b: (2 - (F.conv2d(x, w) * k + b) / k) * 0.5 - b,
        becomes="Conv",
        x=IMAGE,
        w=FILTER,
        k=channels(6),
        b=channels(6),
    ),
    *(
        Case(
            f"conv_transpose_{groups}_groups",
            nn.Sequential(nn.Conv2DTranspose(4, 8, 3, stride=2, groups=groups), nn.BatchNorm2D(8)),
            becomes="ConvTranspose",
            x=IMAGE,
        )
        for groups in (1, 2, 4)
    ),
    Case(
        "scale_along_the_width_stays",
        lambda x, w, k: F.conv2d(x, w) * k,
        becomes="Conv Mul",
        x=Fixed[1, 4, 8, 8],
        w=FILTER,
        k=Weight[6],
    ),
    Case(
        "scale_that_broadcasts_stays",
        lambda x, w, k: F.conv2d(x, w) * k,
        becomes="Conv Mul",
        x=IMAGE,
        w=Weight[1, 4, 3, 3],
        k=channels(6),
    ),
    Case("conv_used_twice_stays", twice, becomes="Conv Mul", x=IMAGE, w=FILTER, k=channels(6)),
    Case(
        "division_by_zero_stays",
        lambda x, w, k: F.conv2d(x, w) / k,
        becomes="Conv Div",
        x=IMAGE,
        w=Weight[2, 4, 3, 3],
        k=Values([[[0.0]], [[2.0]]]).as_weight(),
    ),
    Case(
        "linear_batch_norm", nn.Sequential(nn.Linear(5, 3), nn.BatchNorm1D(3)), becomes="Gemm", x=Fixed[4, 5]
    ),
    Case(
        "linear_transposed",
        lambda x, y, b: paddle.matmul(x, y, transpose_y=True) + b,
        becomes="Gemm",
        x=Fixed[4, 5].then(1, 5),
        y=Fixed[3, 5],
        b=Weight[3],
    ),
    Case(
        "linear_of_rank_3",
        lambda x, w, b, k: (x @ w + b) * k + b,
        becomes="MatMul Add",
        x=ROWS,
        w=Weight[8, 5],
        b=Weight[5],
        k=Weight[5],
    ),
    Case(
        "attention_scale",
        attention,
        becomes="Reshape Transpose MatMul Add Reshape Transpose MatMul",
        x=ROWS,
        w=Weight[8, 8],
        b=Weight[8],
    ),
    Case("fold_in_a_branch", in_a_branch, x=IMAGE, w=FILTER, k=channels(6)),
    # Into the convolution after.
    Case(
        "pad_conv",
        lambda x, w: F.conv2d(F.pad(x, [1, 2, 0, 3]), w, padding=1, stride=2),
        becomes="Conv",
        x=IMAGE,
        w=FILTER,
    ),
    # ONNX Runtime would merge these, wrongly.
    Case("pad_max_pool", lambda x: F.max_pool2d(F.pad(x, [1, 0, 2, 1]), 3), x=IMAGE.between(-3, -1)),
    Case(
        "pad_avg_pool",
        lambda x: F.avg_pool2d(F.pad(x, [2, 1, 0, 1]), 3, 1),
        becomes="Pad AveragePool",
        x=IMAGE,
    ),
    Case("wide_pad_avg_pool", lambda x: F.avg_pool2d(F.pad(x, [3, 3, 3, 3]), 2), x=IMAGE),
    Case(
        "pad_with_ones_stays",
        lambda x, w: F.conv2d(F.pad(x, [1, 1, 1, 1], value=1.0), w),
        becomes="Pad Conv",
        x=IMAGE,
        w=FILTER,
    ),
    Case(
        "pad_by_reflection_stays",
        lambda x, w: F.conv2d(F.pad(x, [1, 1, 1, 1], mode="reflect"), w),
        becomes="Pad Conv",
        x=IMAGE,
        w=FILTER,
    ),
    *(
        Case(
            f"scale_bias_conv_{groups}_groups_padding_{padding}",
            lambda x, w, k, b, groups=groups, padding=padding: F.conv2d(
                x * k + b, w, groups=groups, padding=padding
            ),
            becomes=becomes,
            x=IMAGE,
            w=Weight[4, 4 // groups, 3, 3],
            k=channels(4),
            b=channels(4),
        )
        for groups, padding, becomes in [
            (1, 0, "Conv"),
            (1, 1, "Add Conv"),
            (4, 0, "Conv"),
            (4, 1, "Add Conv"),
            (2, 0, "Mul Conv"),
        ]
    ),
    Case(
        "large_shift_stays",
        lambda x, w: F.conv2d(x - 1e6, w),
        becomes="Add Conv",
        x=IMAGE.between(999_997, 1_000_003),
        w=FILTER,
    ),
    # Sums of convolutions.
    Case("repvgg", Branches(conv(1, 0), conv(3, 1), conv(3, 1), shortcut=True), becomes="Conv", x=IMAGE),
    Case("repvgg_grouped", Branches(conv(3, 1, groups=2), shortcut=True), becomes="Conv", x=IMAGE),
    Case("repvgg_strided", Branches(conv(3, 1, stride=2), conv(1, 0, stride=2)), becomes="Conv", x=IMAGE),
    Case(
        "asymmetric_kernels",
        Branches(conv(5, 2), conv((1, 5), (0, 2)), conv((3, 1), [2, 0, 0, 0])),
        becomes="Conv",
        x=IMAGE,
    ),
    Case(
        "dilated_branch_stays", Branches(conv(3, 1), conv(3, 2, dilation=2)), becomes="Conv Conv Add", x=IMAGE
    ),
    Case("other_groups_stay", Branches(conv(3, 1), conv(3, 1, groups=2)), becomes="Conv Conv Add", x=IMAGE),
    # Fusions.
    Case("gelu", lambda x: x * 0.5 * (1 + paddle.erf(x / math.sqrt(2))), becomes="Gelu", x=ROWS),
    Case("gelu_as_cdf", lambda x: (0.5 * paddle.erf(0.7071068 * x) + 0.5) * x, becomes="Gelu", x=ROWS),
    Case("gelu_tanh", gelu_tanh, becomes="Gelu", x=ROWS),
    Case(
        "gelu_tanh_factored",
        lambda x: x * (1 + paddle.tanh(x * 0.79788456 * (1 + 0.044715 * x * x))) / 2,
        becomes="Gelu",
        x=ROWS,
    ),
    Case("gelu_of_other_numbers_stays", lambda x: gelu_tanh(x, 0.05), x=ROWS),
    Case("gelu_of_two_tensors_stays", lambda x, y: x * 0.5 * (1 + paddle.erf(y / 2**0.5)), x=ROWS, y=ROWS),
    Case("hard_swish", lambda x: x * F.relu6(x + 3) / 6, becomes="HardSwish", x=ROWS.between(-5, 5)),
    Case("hard_swish_gated", lambda x: F.hardsigmoid(x) * x, becomes="HardSwish", x=ROWS.between(-5, 5)),
    Case(
        "hard_swish_of_other_slope_stays",
        lambda x: F.hardsigmoid(x, 0.2) * x,
        becomes="HardSigmoid Mul",
        x=ROWS,
    ),
    Case("hard_sigmoid", lambda x: F.relu6(x + 3) / 6, becomes="HardSigmoid", x=ROWS.between(-5, 5)),
    Case(
        "layer_norm",
        lambda x, k, b: k * standardized(x) + b,
        becomes="ReduceMean Sub LayerNormalization",
        x=ROWS,
        k=Weight[8],
        b=Weight[8],
    ),
    Case(
        "layer_norm_by_rsqrt",
        lambda x: standardized(x, rsqrt=True),
        becomes="ReduceMean Sub LayerNormalization",
        x=ROWS,
    ),
    Case(
        "layer_norm_of_two_axes",
        lambda x: standardized(x, [1, 2]),
        becomes="ReduceMean Sub LayerNormalization",
        x=Fixed[2, 3, 8].free(0),
    ),
    Case("norm_of_channels_stays", lambda x: standardized(x, 1), x=Fixed[2, 8, 8]),
    # Shapes and layouts.
    Case("shape_into_target", heads, becomes="Reshape", x=ROWS),
    Case(
        "image_to_tokens",
        lambda x, w: tokens(F.conv2d(x, w)),
        becomes="Conv Reshape",
        x=Fixed[1, 4, 7, 8].free(2, 3),
        w=FILTER,
    ),
    Case(
        "pool_of_a_short_axis",
        lambda x: paddle.stack([paddle.shape(x)[2] // 2, paddle.shape(F.max_pool2d(x, 2))[2]]),
        x=Fixed[1, 2, 4, 4].then(1, 2, 1, 4),
    ),
    Case(
        "position_ids",
        lambda x: x + (paddle.ones([2, 3], "int64").cumsum(1) - 1).astype("float32"),
        becomes="Add",
        x=Fixed[2, 3],
    ),
    # These keep some arithmetic on lengths, as their batch may be empty.
    Case("batch_to_tokens", lambda x, w: tokens(F.conv2d(x, w)), x=IMAGE, w=FILTER),
    Case("given_heads", lambda x, w, b: attention(x, w, b, 2), x=ROWS, w=Weight[8, 8], b=Weight[8]),
    Case(
        "given_chain",
        lambda x: x.unsqueeze(1).reshape([0, 0, 0, 2, 4]).squeeze(1).flatten(2),
        warns=["RANK_ASSUMED"] if PADDLE == 3 else [],
        x=ROWS,
    ),
    Case("empty_batch_to_tokens", tokens, only=3, x=Fixed[2, 3, 4, 5].then(0, 3, 2, 2)),
    Case(
        "reshape_chain",
        lambda x: x.unsqueeze(1).reshape([0, 0, 0, -1, 4]).squeeze(1).flatten(2),
        becomes="Identity",
        x=ROWS,
    ),
    Case(
        "transpose_chain", lambda x: x.transpose([1, 0, 2]).transpose([0, 2, 1]), becomes="Transpose", x=ROWS
    ),
    Case(
        "channels_last",
        ChannelsLast(),
        becomes="Transpose Conv Relu Conv Add Relu Concat Transpose",
        x=Fixed[2, 7, 8, 4].then(1, 5, 6, 4),
    ),
    Case("slice_chain", lambda x: x[:, 1:][:, :, 1:8:2][:, :, 1:], becomes="Slice", x=ROWS),
    Case("slices_that_split", lambda x: (x[:, :, 5:], x[:, :, :2], x[:, :, 2:5]), becomes="Split", x=ROWS),
    Case("slices_that_overlap_stay", lambda x: (x[:, :, :5], x[:, :, 4:]), becomes="Slice Slice", x=ROWS),
    Case("cast_chain", lambda x: x.astype("float64").astype("int32"), becomes="Cast", x=ROWS),
    Case(
        "cast_that_rounds_stays", lambda x: x.astype("int32").astype("float32"), becomes="Cast Cast", x=ROWS
    ),
    Case(
        "mean_of_one",
        lambda x: F.relu(x).unsqueeze(1).mean(1),
        becomes="Relu",
        x=ROWS,
    ),
    Case("two_new_axes", lambda x: x.unsqueeze([1, 2]), becomes="Reshape", x=Fixed[2, 3]),
    Case("clipped_weight", lambda x, w: x * w.clip(-0.5, 0.5), becomes="Mul", x=ROWS, w=Weight[8]),
    Case("one_minus", lambda x: 1 - x, becomes="Sub", x=ROWS),
    Case(
        "zero_states",
        ZeroStates(),
        becomes="Shape Slice Equal Cast Add Pad Slice LSTM Slice Squeeze",
        x=Fixed[5, 2, 3].free(0, 1),
    ),
    Case("ones_like_factor", lambda x: F.relu(x * paddle.ones_like(x)), becomes="Relu", x=Dynamic[2, 3]),
]
