"""A loop that generates text, as PaddleNLP's generate() does, and the rarer fused steps of such models."""

import numpy as np
import paddle
import paddle.incubate.nn.functional as fused
import paddle.nn.functional as F
from paddle.nn.functional.flash_attention import flash_attention, sdp_kernel

from cases._gpu import gpu_case
from cases._transformer import attend, distances, places, rotated
from harness import Fixed, Values, Weight

END = 3


def generate(attention, draw):
    def program(prompt, top_p, limit, table, weight):
        def project(tokens):
            return (F.embedding(tokens, table) @ weight).reshape([0, 0, 6, 4]).split(3, 2)

        def step(tokens, keys, values, is_open):
            q, k, v = project(tokens[:, -1:])
            keys, values = paddle.concat([keys, k], 1), paddle.concat([values, v], 1)
            token = draw(F.softmax(attention(q, keys, values).flatten(1) @ table.T), top_p)
            token = paddle.where(is_open, token, paddle.full_like(token, END))
            return [paddle.concat([tokens, token], 1), keys, values, is_open & (token != END)]

        def goes_on(tokens, keys, values, is_open):
            return (paddle.shape(tokens)[1].astype("int64") < limit) & is_open.any()

        _, keys, values = project(prompt[:, :-1])
        return paddle.static.nn.while_loop(goes_on, step, [prompt, keys, values, top_p < 1])[:2]

    return program


def flash(q, k, v):
    with sdp_kernel(enable_math=False, enable_flash=True, enable_mem_efficient=False):
        return flash_attention(q, k, v, training=False)[0]


def as_in_the_first_betas(graph):
    """Their operator takes the bounds without the last axis."""
    ops = graph["program"]["regions"][0]["blocks"][0]["ops"]
    unsqueeze, attention = (
        next(op for op in ops if op["#"] == name) for name in ("1.unsqueeze", "1.flashmask_attention")
    )
    attention["#"] = "1.flash_attn_with_sparse_mask"
    attention["I"][3] = unsqueeze["I"][0]
    attention["A"].append({"AT": {"#": "0.a_i32", "D": 1}, "N": "attn_mask_start_row"})


def with_a_float8_cache(graph):
    cache = [op for op in graph["program"]["regions"][0]["blocks"][0]["ops"] if op["#"] == "1.data"][1]
    cache["O"][0]["TT"]["D"][0] = {"#": "0.t_f8e4m3fn"}


def partial_rope_twin(x, cos, sin):
    pairs = paddle.concat([x[..., 4::2], x[..., 5::2]], -1)
    return paddle.concat([x[..., :4], rotated(pairs, cos, sin, False)], -1)


CASES = [
    # With a p of 0, the likeliest token is drawn.
    gpu_case(
        "sampling_loop",
        "flash_attn top_p_sampling",
        generate(flash, lambda shares, p: paddle.tensor.top_p_sampling(shares, p)[1]),
        generate(attend, lambda shares, p: shares.argmax(1, keepdim=True)),
        prompt=Values([[1, 5, 2], [7, 0, 4]]).then([[6, 6]]).then([[2, 8, 1, 1]]),
        top_p=Values(np.zeros([2, 1], "float32")).then([[0.0]]).then([[0.0]]),
        limit=Values(9).then(7).then(2),
        table=Weight[9, 8].between(-1, 1),
        weight=Weight[8, 24].between(-1, 1),
    ),
    gpu_case(
        "flash_attn_with_sparse_mask",
        "flashmask_attention",
        lambda q, k, v, starts: F.flashmask_attention(q, k, v, starts.unsqueeze(-1), causal=True),
        lambda q, k, v, starts: attend(
            q,
            k,
            v,
            visible=(distances(q, k) <= 0) & (places(q).unsqueeze(1) < starts.astype("int64").unsqueeze(2)),
        ),
        only=3,
        edit=as_in_the_first_betas,
        **dict.fromkeys("qkv", Fixed[1, 6, 4, 8]),
        starts=Fixed[1, 4, 6].astype("int32").between(1, 7),
    ),
    gpu_case(
        "float8_cache",
        "masked_multihead_attention",
        lambda x, cache, steps: fused.masked_multihead_attention(x, cache, sequence_lengths=steps)[0],
        None,
        only=3,
        edit=with_a_float8_cache,
        refused="its cache is",
        x=Fixed[2, 3 * 2 * 8],
        cache=Fixed[2, 2, 2, 5, 8],
        steps=Values([[1], [3]], "int32"),
    ),
    gpu_case(
        "partial_rope",
        "fused_partial_rope",
        lambda x, cos, sin: fused.fused_partial_rope(x, cos, sin),
        partial_rope_twin,
        only=3,
        x=Fixed[2, 3, 4, 8].free(0),
        cos=Fixed[1, 3, 1, 4],
        sin=Fixed[1, 3, 1, 4],
    ),
    gpu_case(
        "per_channel_scale",
        "apply_per_channel_scale",
        lambda x, scales: paddle.nn.quant.apply_per_channel_scale(x, scales),
        lambda x, scales: x * scales,
        only=3,
        x=Fixed[3, 8].free(0),
        scales=Weight[8],
    ),
]
