"""Pieces of real models, as their authors write them, saved by `paddle.jit.save` with free lengths."""

import math

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Dynamic, Fixed, Values

IMAGE = Fixed[1, 4, 9, 10].then(2, 4, 12, 7)
TOKENS = Fixed[1, 5, 8].then(2, 3, 8)


class PatchEmbedding(nn.Layer):
    def __init__(self):
        super().__init__()
        self.project = nn.Conv2D(4, 8, 2, 2)
        self.token = self.create_parameter([1, 1, 8])
        self.places = self.create_parameter([1, 8, 3, 3])

    def forward(self, x):
        x = self.project(x)
        x = x + F.interpolate(self.places, size=paddle.shape(x)[2:], mode="bicubic")
        x = x.flatten(2).transpose([0, 2, 1])
        return paddle.concat([self.token.expand([x.shape[0], -1, -1]), x], 1)


def rotary_attention(x):
    batch, length = paddle.shape(x)[0], paddle.shape(x)[1]
    x = x.reshape([batch, length, 2, 4]).transpose([0, 2, 1, 3])
    angles = paddle.outer(paddle.arange(length).astype("float32"), 1e4 ** -(paddle.arange(0.0, 4.0, 2.0) / 4))
    angles = paddle.concat([angles, angles], -1)
    q = x * angles.cos() + paddle.concat([-x[..., 2:], x[..., :2]], -1) * angles.sin()
    mask = paddle.triu(paddle.full([length, length], -math.inf), 1)
    return F.softmax(q @ q.transpose([0, 1, 3, 2]) / 2 + mask) @ x


def shifted_windows(x):
    height, width = paddle.shape(x)[2], paddle.shape(x)[3]
    zero = paddle.zeros_like(width)
    x = F.pad(x, paddle.stack([zero, -width % 4, zero, -height % 4]).astype("int32"))
    x = paddle.roll(x, (-2, -2), (2, 3))
    rows, columns = paddle.shape(x)[2] // 4, paddle.shape(x)[3] // 4
    mask = paddle.zeros([rows * 4, columns * 4])
    for count, part in enumerate([slice(0, -4), slice(-4, -2), slice(-2, None)]):
        mask[part, part] = count
    return (x + mask).reshape([-1, 4, rows, 4, columns, 4]).transpose([0, 2, 4, 3, 5, 1]).reshape([-1, 16, 4])


class Experts(nn.Layer):
    def __init__(self):
        super().__init__()
        self.gate = nn.Linear(8, 3)
        self.experts = nn.LayerList([nn.Linear(8, 8) for _ in range(3)])

    def forward(self, x):
        x = x.reshape([-1, 8])
        weight, choice = paddle.topk(F.softmax(self.gate(x)), 2)
        y = paddle.zeros_like(x)
        for number, expert in enumerate(self.experts):
            share = (weight * (choice == number).astype("float32")).sum(1, keepdim=True)
            y += expert(x) * share
        return y


def skip_connection(x):
    coarse = F.max_pool2d(x, 2, ceil_mode=True)
    return paddle.concat([x, F.interpolate(coarse, paddle.shape(x)[2:], mode="bilinear")], 1)


def greedy_ctc(x):
    best = x[0].argmax(-1)
    is_new = paddle.concat([paddle.ones([1], "bool"), best[1:] != best[:-1]])
    return paddle.masked_select(best, is_new & (best != 0))


def nucleus(x):
    probabilities = F.softmax(x[:, -1])
    order = paddle.argsort(probabilities, descending=True)
    ordered = paddle.take_along_axis(probabilities, order, -1)
    dropped = (ordered.cumsum(-1) > 0.7).astype("int64")
    dropped[:, 1:] = dropped[:, :-1].clone()
    dropped[:, 0] = 0
    rows = paddle.arange(paddle.shape(x)[0], dtype="int64").unsqueeze(-1) * 8
    dropped = paddle.scatter(dropped.flatten(), (order + rows).flatten(), dropped.flatten())
    return paddle.where(dropped.reshape([-1, 8]) > 0, paddle.zeros_like(probabilities), probabilities)


def anchor_points(x):
    rows, columns = (paddle.arange(paddle.shape(x)[axis]).astype("float32") + 0.5 for axis in (2, 3))
    points = paddle.stack(paddle.meshgrid(rows, columns)[::-1], -1).reshape([-1, 2])
    low, high = paddle.split(x.flatten(2).transpose([0, 2, 1]).abs(), 2, -1)
    return paddle.concat([points - low, points + high], -1)


def heat_map_peaks(x):
    peaks = x * (F.max_pool2d(x, 3, 1, 1) == x).astype("float32")
    scores, places = paddle.topk(peaks.flatten(2), 2)
    width = paddle.shape(x)[3].astype("int64")
    return scores, places // width, places % width


def nearest_neighbours(x):
    distances = (x.unsqueeze(2) - x.unsqueeze(1)).square().sum(-1)
    nearest = distances.topk(2, largest=False)[1]
    batch = paddle.arange(paddle.shape(x)[0], dtype="int64").reshape([-1, 1, 1]).expand_as(nearest)
    return paddle.gather_nd(x, paddle.stack([batch, nearest], -1)).max(2)


def warp(x):
    rows, columns = (paddle.linspace(-1, 1, paddle.shape(x)[axis].astype("int32")) for axis in (2, 3))
    grid = paddle.stack(paddle.meshgrid(rows, columns)[::-1], -1).unsqueeze(0)
    return F.grid_sample(x, grid + x[:, :2].transpose([0, 2, 3, 1]) / 8, padding_mode="border")


class Vocoder(nn.Layer):
    def __init__(self):
        super().__init__()
        self.up = nn.utils.weight_norm(nn.Conv1DTranspose(8, 4, 4, 2, padding=1))
        self.mix = nn.utils.weight_norm(nn.Conv1D(4, 4, 3, dilation=2))

    def forward(self, x):
        x = self.up(F.leaky_relu(x.transpose([0, 2, 1]), 0.1))
        return self.mix(F.pad(x, [4, 0], "reflect", data_format="NCL")).tanh()


def length_regulator(x, durations):
    ends = durations.cumsum()
    frames = paddle.arange(ends[-1], dtype="int64").unsqueeze(1)
    return ((frames < ends) & (frames >= ends - durations)).astype("float32") @ x


def masked_writes(x):
    x = x * 1
    x[x < 0] = 0
    x[:, 0] += 1
    x[..., ::2] = x[..., 1::2] * 2
    return x


def checked(x):
    assert paddle.shape(x)[0] > 0
    print(x)
    return x.cpu() + 1


def unused_branch(x):
    paddle.tensor.linalg.eig(x[:2, :2])  # Not the public name, which the census would take for converted.
    paddle.mv(x, x[0])
    return x + 1


def policy(x):
    normal = paddle.distribution.Normal(x, x.exp())
    return normal.log_prob(x * 2), normal.entropy(), paddle.distribution.Categorical(x.exp()).entropy()


def until_small(x):
    steps = 0
    while x.abs().max() > 0.5:
        x = x / 2
        steps += 1
        if steps > 2:
            x = x - x.mean()
    return x, steps


def by_length(x):
    return x[:, : len(x[0]) // 2].sum(1) / float(x.shape[-1]) + int(paddle.shape(x)[1])


CASES = [
    Case("patch_embedding", PatchEmbedding(), x=IMAGE),
    Case("experts", Experts(), x=TOKENS),
    Case("vocoder", Vocoder(), x=TOKENS),
    *(
        Case(program.__name__, program, jit=True, x=IMAGE)
        for program in (shifted_windows, skip_connection, anchor_points, heat_map_peaks, warp)
    ),
    *(
        Case(program.__name__, program, jit=True, x=TOKENS)
        for program in (
            rotary_attention,
            greedy_ctc,
            nucleus,
            nearest_neighbours,
            masked_writes,
            checked,
            until_small,
            by_length,
        )
    ),
    Case("policy", policy, jit=True, x=Fixed[2, 3]),
    Case("unused_branch", unused_branch, x=Fixed[3, 3]),
    Case("length_regulator", length_regulator, jit=True, x=Dynamic[3, 4], durations=Values([2, 0, 3])),
    Case(
        "log_mel",
        paddle.audio.features.LogMelSpectrogram(n_fft=32, hop_length=16, n_mels=4),
        x=Fixed[1, 80].then(2, 64),
    ),
]
