"""Attention, RMSNormalization, RotaryEmbedding and DeformConv, and the look-alikes that must stay."""

import math

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle import nn
from paddle.vision import ops

from harness import Case, Fixed, Values, Weight

RAISED = "23: Attention no Softmax"
KEPT = "23: Softmax no Attention"
ROTATED = "23: RotaryEmbedding"
NOT_ROTATED = "23: no RotaryEmbedding"
NORMALIZED = "23: RMSNormalization no ReduceMean Mul"

LOWEST = float(np.finfo("float32").min)
TOKENS = Fixed[2, 3, 8].then(1, 5, 8)
MEMORY = Fixed[2, 4, 8].then(1, 2, 8)
# [batch, tokens, heads, width]
HEADS = Fixed[2, 3, 4, 8].then(1, 5, 4, 8)
KEYS = Fixed[2, 5, 4, 8].then(1, 2, 4, 8)
SHARED_KEYS = Fixed[2, 5, 2, 8].then(1, 2, 2, 8)
POSITIONS = Values([[0, 1, 2], [4, 5, 9]]).then([[3, 4, 5, 6, 7]])
# Rows that are masked in part and in whole.
HIDDEN = [[1, 0, 0, 1, 0], [1, 1, 1, 1, 1], [0, 0, 0, 0, 0]]
FREQUENCIES = 10.0 ** -np.arange(4, dtype="float32")


def front(x):
    return x.transpose([0, 2, 1, 3])


def attend_in_front(q, k, v, masked=lambda scores: scores, scale=0.3):
    return front(F.softmax(masked(paddle.matmul(q, k, transpose_y=True) * scale)) @ v)


def attend(q, k, v, mask=None, **options):
    if mask is not None:
        options["masked"] = lambda scores: scores + mask
    return attend_in_front(front(q), front(k), front(v), **options)


def filled(q, k, v, hidden, fill):
    return attend(q, k, v, masked=lambda scores: scores.masked_fill(hidden, fill))


def svtr(x, w):
    qkv = (x @ w).reshape([0, -1, 3, 2, 4]).transpose([2, 0, 3, 1, 4])
    weights = F.softmax((qkv[0] * 0.5) @ qkv[1].transpose([0, 1, 3, 2]))
    return front(weights @ qkv[2]).reshape([0, -1, 8])


def gpt(x, w):
    q, k, v = front((x @ w).reshape([0, 0, 2, 12])).split(3, -1)
    length = paddle.shape(x)[1]
    causal = paddle.triu(paddle.full([length, length], -math.inf), 1)
    return attend_in_front(q, k, v, lambda scores: scores + causal)


def tiled(x):
    return x.unsqueeze(3).tile([1, 1, 1, 2, 1]).reshape([0, 0, -1, 8])


def expanded(x):
    return x.unsqueeze(2).expand([-1, -1, 2, -1, -1]).reshape([0, 4, -1, 8])


def with_cache(q, k, v, past_k, past_v):
    k, v = paddle.concat([past_k, k], 1), paddle.concat([past_v, v], 1)
    return attend(q, tiled(k), tiled(v)), k, v


def also_weights(q, k, v):
    weights = F.softmax(front(q) @ k.transpose([0, 2, 3, 1]))
    return weights @ front(v), weights


def rms(x, axis=-1):
    return x * paddle.rsqrt(x.pow(2).mean(axis, keepdim=True) + 1e-6)


def angles(positions):
    return positions.astype("float32").unsqueeze([-1, -2]) * paddle.assign(FREQUENCIES)


def twice(x):
    return paddle.concat([x, x], -1)


def by_halves(x, cos, sin):
    return x * cos + paddle.concat([-x[..., 4:], x[..., :4]], -1) * sin


def by_pairs(x, cos, sin):
    return x * cos + paddle.stack([-x[..., 1::2], x[..., 0::2]], -1).flatten(-2) * sin


def rotate(x, turn, rule=by_halves):
    return rule(x, turn.cos(), turn.sin())


def halves_apart(x, turn):
    a, b = x[..., :4], x[..., 4:8]
    return paddle.concat([a * turn.cos() - b * turn.sin(), b * turn.cos() + a * turn.sin()], -1)


def pairs_apart(x, turn):
    pairs = x.reshape([0, 0, 4, -1, 2])
    a, b = pairs[..., 0], pairs[..., 1]
    return paddle.stack([a * turn.cos() - b * turn.sin(), b * turn.cos() + a * turn.sin()], -1).flatten(3)


def table(function, spread):
    return Values(spread(function(np.outer(np.arange(10), FREQUENCIES))).tolist()).as_weight()


def looked_up(rule):
    def program(x, positions, cos, sin):
        return rule(x, *(paddle.gather_nd(t, positions.unsqueeze(-1)).unsqueeze(2) for t in (cos, sin)))

    return program


def tables(spread):
    return {"cos": table(np.cos, spread), "sin": table(np.sin, spread)}


def llama(x, positions, scale, wq, wk, wv):
    y = rms(x) * scale
    q, k, v = (front((y @ w).reshape([0, 0, heads, 8])) for w, heads in [(wq, 4), (wk, 2), (wv, 2)])
    turn = front(twice(angles(positions)))
    return attend_in_front(rotate(q, turn), expanded(rotate(k, turn)), expanded(v)).reshape([0, 0, 32])


class DeformAndNorm(nn.Layer):
    def __init__(self):
        super().__init__()
        self.deform = ops.DeformConv2D(4, 6, (2, 3), (2, 1), (0, 1), (1, 2), deformable_groups=2, groups=2)
        self.norm = nn.BatchNorm2D(6)

    def forward(self, x, offset, mask):
        return self.norm(self.deform(x, offset, mask))


LLAMA = {
    "x": TOKENS,
    "positions": POSITIONS,
    "scale": Weight[8],
    "wq": Weight[8, 32],
    "wk": Weight[8, 16],
    "wv": Weight[8, 16],
}
DEFORM = {
    "x": Fixed[2, 4, 7, 8].then(1, 4, 5, 6),
    "offset": Fixed[2, 24, 3, 6].then(1, 24, 2, 4),
    "mask": Fixed[2, 12, 3, 6].then(1, 12, 2, 4).between(0, 1),
}
ONE_RUN = {
    "q": Fixed[2, 3, 4, 8].free(0, 1),
    "k": Fixed[2, 5, 4, 8].free(0, 1),
    "v": Fixed[2, 5, 4, 6].free(0, 1),
}

CASES = [
    # Attention.
    Case(
        "self_attention", nn.MultiHeadAttention(8, 2), becomes="23: Attention no Softmax Transpose", x=TOKENS
    ),
    Case(
        "padding_mask",
        nn.MultiHeadAttention(8, 2),
        becomes=RAISED,
        x=TOKENS,
        key=MEMORY,
        value=MEMORY,
        mask=Fixed[2, 1, 1, 4].then(1, 1, 1, 2),
    ),
    Case(
        "scaled_dot_product",
        lambda q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True, training=False),
        only=3,
        becomes=RAISED,
        q=Fixed[2, 3, 4, 8],
        k=Fixed[2, 3, 4, 8],
        v=Fixed[2, 3, 4, 8],
    ),
    Case(
        "scaled_dot_product_of_free_lengths",
        lambda q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True, training=False),
        only=3,
        becomes="24: Attention no Softmax MatMul",
        q=HEADS,
        k=SHARED_KEYS,
        v=SHARED_KEYS,
    ),
    Case("svtr", svtr, becomes="23: Attention no Softmax Transpose", x=TOKENS, w=Weight[8, 24]),
    Case("gpt", gpt, becomes="23: Attention no Softmax Transpose", x=TOKENS, w=Weight[8, 24]),
    *(
        Case(f"mask_{name}", attend, becomes=RAISED, **ONE_RUN, mask=mask)
        for name, mask in {
            "of_keys": Fixed[5],
            "of_each_head": Weight[4, 3, 5],
            "of_free_lengths": Fixed[2, 4, 3, 5].then(1, 1, 1, 1),
            "lowest": Values((np.array(HIDDEN) * LOWEST).tolist()),
            "lowest_constant": Values((np.array(HIDDEN) * LOWEST).tolist()).as_weight(),
            "lowest_beside_infinite": Values([LOWEST, -math.inf, LOWEST, -math.inf, -math.inf]),
        }.items()
    ),
    Case(
        "mask_by_where",
        lambda *x: filled(*x, LOWEST),
        only=3,
        becomes=RAISED,
        **ONE_RUN,
        hidden=Values(HIDDEN, "bool"),
    ),
    Case(
        "small_fill_stays",
        lambda *x: filled(*x, -5.0),
        becomes=KEPT,
        **ONE_RUN,
        hidden=Values(HIDDEN, "bool"),
    ),
    Case(
        "operands_that_broadcast",
        attend,
        becomes=RAISED,
        q=Fixed[1, 3, 4, 8].then(2, 3, 4, 8).then(1, 1, 4, 8),
        k=Fixed[2, 5, 4, 8].then(1, 5, 4, 8),
        v=Fixed[1, 5, 4, 8].then(2, 5, 4, 8).then(1, 5, 4, 8),
        mask=Fixed[1, 1, 3, 5].then(1, 1, 1, 5).then(3, 1, 2, 5),
    ),
    Case(
        "empty_axes",
        attend,
        only=3,
        becomes=RAISED,
        q=Fixed[2, 3, 4, 8].then(0, 3, 4, 8).then(2, 0, 4, 8),
        k=Fixed[2, 5, 4, 8].then(0, 5, 4, 8).then(2, 5, 4, 8),
        v=Fixed[2, 5, 4, 8].then(0, 5, 4, 8).then(2, 5, 4, 8),
        mask=Fixed[2, 1, 1, 5].then(0, 1, 1, 5).then(2, 1, 1, 5),
    ),
    Case(
        "no_keys",
        attend,
        only=3,
        becomes=RAISED,
        q=Fixed[2, 3, 4, 8],
        k=Fixed[2, 5, 4, 8].then(2, 0, 4, 8),
        v=Fixed[2, 5, 4, 6].then(2, 0, 4, 6),
    ),
    Case(
        "empty_grouped_heads",
        lambda q, k, v: attend(q, k.repeat_interleave(2, 2), v.repeat_interleave(2, 2)),
        only=3,
        becomes=RAISED,
        q=Fixed[2, 3, 4, 8].then(0, 3, 4, 8).then(2, 0, 4, 8),
        k=Fixed[2, 5, 2, 8].then(0, 5, 2, 8).then(2, 5, 2, 8),
        v=Fixed[2, 5, 2, 8].then(0, 5, 2, 8).then(2, 5, 2, 8),
    ),
    # Grouped heads have another spelling at opset 23.
    *(
        case
        for opset in (23, 24)
        for case in [
            Case(
                f"grouped_heads_{opset}",
                lambda q, k, v, mask: attend(q, tiled(k), tiled(v), mask),
                becomes=f"{opset}: Attention no Softmax",
                q=HEADS,
                k=SHARED_KEYS,
                v=SHARED_KEYS,
                mask=Fixed[2, 1, 3, 5].then(1, 1, 5, 2),
            ),
            Case(
                f"grouped_heads_in_front_{opset}",
                lambda q, k, v, mask: attend_in_front(q, expanded(k), expanded(v), lambda s: s + mask),
                becomes=f"{opset}: Attention no Softmax",
                q=Fixed[2, 4, 3, 8].free(0),
                k=Fixed[2, 2, 5, 8].free(0),
                v=Fixed[2, 2, 5, 8].free(0),
                mask=Fixed[3, 5],
            ),
            Case(
                f"one_head_of_keys_{opset}",
                attend,
                becomes=f"{opset}: Attention no Softmax",
                q=HEADS,
                k=Fixed[2, 5, 1, 8].then(1, 2, 1, 8),
                v=Fixed[2, 5, 1, 6].then(1, 2, 1, 6),
            ),
            Case(
                f"llama_{opset}",
                llama,
                becomes=f"{opset}: RMSNormalization RotaryEmbedding RotaryEmbedding Attention no Softmax",
                **LLAMA,
            ),
        ]
    ),
    Case(
        "grouped_heads_with_a_mask_each",
        lambda q, k, v, mask: attend(q, tiled(k), tiled(v), mask),
        becomes=RAISED,
        q=Fixed[2, 3, 4, 8],
        k=Fixed[2, 5, 2, 8],
        v=Fixed[2, 5, 2, 8],
        mask=Fixed[2, 4, 3, 5],
    ),
    Case(
        "cache",
        with_cache,
        becomes="24: Attention no Softmax Tile",
        q=Fixed[2, 1, 4, 8].then(1, 3, 4, 8),
        k=Fixed[2, 1, 2, 8].then(1, 3, 2, 8),
        v=Fixed[2, 1, 2, 8].then(1, 3, 2, 8),
        past_k=SHARED_KEYS,
        past_v=SHARED_KEYS,
    ),
    Case("heads_in_front_stay", attend_in_front, becomes=KEPT, **dict.fromkeys("qkv", Fixed[2, 4, 3, 8])),
    Case("weights_that_are_read_stay", also_weights, becomes=KEPT, q=HEADS, k=KEYS, v=KEYS),
    Case("negative_scale_stays", lambda *x: attend(*x, scale=-0.3), becomes=KEPT, q=HEADS, k=KEYS, v=KEYS),
    Case(
        "softmax_over_queries_stays",
        lambda q, k, v: F.softmax(front(q) @ k.transpose([0, 2, 3, 1]), 2) @ front(v),
        becomes=KEPT,
        q=HEADS,
        k=KEYS,
        v=KEYS,
    ),
    Case("float64_stays", attend, becomes=KEPT, **{name: x.astype("float64") for name, x in ONE_RUN.items()}),
    # RMSNormalization.
    Case("rms", lambda x, k: k * rms(x), becomes=NORMALIZED, x=TOKENS, k=Weight[8]),
    Case("rms_without_scale", rms, becomes=NORMALIZED, x=TOKENS),
    Case(
        "rms_by_division",
        lambda x, k: k * x / paddle.sqrt(1e-5 + (x * x).mean([1, 2], keepdim=True)),
        becomes=NORMALIZED,
        x=Fixed[2, 3, 8].free(0),
        k=Fixed[3, 8],
    ),
    Case(
        "rms_with_a_scale_for_each_row",
        lambda x, k: rms(x) * k,
        becomes="23: RMSNormalization Mul",
        x=Fixed[2, 8, 8],
        k=Weight[8, 1],
    ),
    Case("rms_of_channels_stays", lambda x: rms(x, 1), becomes="23: no RMSNormalization", x=Fixed[2, 8, 8]),
    # RotaryEmbedding.
    Case("halves", lambda x, p: rotate(x, twice(angles(p))), becomes=ROTATED, x=HEADS, positions=POSITIONS),
    Case(
        "pairs",
        lambda x, p: rotate(x, angles(p).repeat_interleave(2, 3), by_pairs),
        becomes=ROTATED,
        x=HEADS,
        positions=POSITIONS,
    ),
    Case(
        "halves_from_tables",
        looked_up(by_halves),
        becomes=ROTATED,
        x=HEADS,
        positions=POSITIONS,
        **tables(lambda t: np.tile(t, 2)),
    ),
    Case(
        "pairs_from_tables",
        looked_up(by_pairs),
        becomes=ROTATED,
        x=HEADS,
        positions=POSITIONS,
        **tables(lambda t: t.repeat(2, -1)),
    ),
    Case(
        "halves_of_a_part",
        lambda x, p: halves_apart(x, angles(p)),
        becomes=ROTATED,
        x=Fixed[2, 3, 4, 12].then(1, 5, 4, 12),
        positions=POSITIONS,
    ),
    Case(
        "pairs_apart", lambda x, p: pairs_apart(x, angles(p)), becomes=ROTATED, x=HEADS, positions=POSITIONS
    ),
    *(
        Case(f"rotation_{name}", lambda x, turn: rotate(x, twice(turn)), becomes=ROTATED, x=x, turn=turn)
        for name, (x, turn) in {
            "in_front": (Fixed[2, 4, 3, 8].then(1, 2, 5, 8), Fixed[3, 4].then(5, 4)),
            "without_heads": (TOKENS, Fixed[2, 3, 4].then(1, 5, 4)),
            "without_a_batch": (Fixed[3, 2, 8].then(5, 2, 8), Fixed[3, 1, 4].then(5, 1, 4)),
            "that_broadcasts": (Fixed[1, 1, 4, 8].then(2, 3, 4, 8), Fixed[2, 3, 1, 4].then(1, 1, 1, 4)),
        }.items()
    ),
    Case(
        "rotation_of_nothing",
        lambda x, turn: rotate(x, twice(turn)),
        only=3,
        becomes=ROTATED,
        x=Fixed[2, 3, 8].then(0, 3, 8),
        turn=Fixed[3, 4],
    ),
    Case("unknown_angles_stay", rotate, becomes=NOT_ROTATED, x=HEADS, turn=Fixed[8]),
    Case(
        "halves_with_angles_in_pairs_stay",
        lambda x, p: rotate(x, angles(p).repeat_interleave(2, 3)),
        becomes=NOT_ROTATED,
        x=HEADS,
        positions=POSITIONS,
    ),
    Case(
        "pairs_with_tables_in_halves_stay",
        looked_up(by_pairs),
        becomes=NOT_ROTATED,
        x=HEADS,
        positions=POSITIONS,
        **tables(lambda t: np.tile(t, 2)),
    ),
    Case(
        "angles_of_each_head_stay",
        lambda x, turn: rotate(x, twice(turn)),
        becomes=NOT_ROTATED,
        x=Fixed[2, 3, 4, 8],
        turn=Fixed[3, 4, 4],
    ),
    # DeformConv.
    Case("deform", DeformAndNorm(), becomes="23: DeformConv no Conv Add BatchNormalization", **DEFORM),
    Case(
        "deform_written_out", DeformAndNorm(), becomes="22: Conv no DeformConv BatchNormalization", **DEFORM
    ),
]
