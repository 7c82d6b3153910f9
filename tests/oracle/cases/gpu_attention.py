"""FlashAttention, memory-efficient and sparse attention, and one step of decoding."""

import numpy as np
import paddle
import paddle.incubate.nn.functional as fused
import paddle.nn.functional as F
from paddle.incubate.nn import attn_bias
from paddle.incubate.nn.memory_efficient_attention import memory_efficient_attention
from paddle.nn.functional.flash_attention import flash_attention, flash_attn_unpadded, sdp_kernel

from cases._gpu import gpu_case, in_half
from cases._transformer import attend, causal, count, distances, front, places, rotated, scores_of
from harness import IS_PIR, Dynamic, Fixed, Values, Weight, legacy_op, pir_op

RAISED = "23: Attention no Softmax"
QUERIES = Fixed[2, 3, 4, 8].then(1, 5, 4, 8).between(-1, 1)
KEYS = Fixed[2, 5, 4, 8].then(1, 2, 4, 8).between(-1, 1)
SHARED = Fixed[2, 5, 2, 8].then(1, 2, 2, 8).between(-1, 1)
PLAIN = {"q": QUERIES, "k": KEYS, "v": KEYS}
GROUPED = {"q": QUERIES, "k": SHARED, "v": SHARED}
SELF = {"q": Fixed[1, 6, 4, 8], "k": Fixed[1, 6, 2, 8], "v": Fixed[1, 6, 2, 8]}
MASK = Fixed[2, 1, 3, 5].then(1, 1, 5, 2)
# The second run has an empty sequence, and the third one that has queries but no keys.
PACKED = {
    "q": Fixed[6, 4, 8].then(4, 4, 8).then(3, 4, 8),
    "k": Fixed[7, 2, 8].then(5, 2, 8).then(2, 2, 8),
    "v": Fixed[7, 2, 8].then(5, 2, 8).then(2, 2, 8),
    "q_bounds": Values([0, 2, 6], "int32").then([0, 1, 1, 4]).then([0, 1, 3]),
    "k_bounds": Values([0, 4, 7], "int32").then([0, 3, 3, 5]).then([0, 0, 2]),
}
BOUNDS = Values([0, 2, 6], "int32").then([0, 4, 5])
DECODING = {"x": Fixed[2, 8 * 8], "cache": Fixed[2, 2, 2, 5, 8]}
STEPS = Values([[1], [3]], "int32").then([[4], [2]])


def only_flash(function, *arguments, **options):
    with sdp_kernel(enable_math=False, enable_flash=True, enable_mem_efficient=False):
        return function(*arguments, **options)[0]


def flash(q, k, v, mask=None, is_causal=False):
    if mask is None:
        return only_flash(flash_attention, q, k, v, 0.1, is_causal, training=False)
    if IS_PIR:
        return pir_op("flash_attn", q, k, v, None, mask, 0.0, is_causal, False, True, "")[0]
    return legacy_op("flash_attn", "out", q=q, k=k, v=v, attn_mask=mask, causal=is_causal)


def attend_in_four_heads(q, k, v):
    return attend(*(x.reshape([0, 0, -1, 8]).reshape([0, 0, n, 8]) for x, n in [(q, 4), (k, 2), (v, 2)]))


def unpacked(qkv):
    return qkv[..., :-2, :, :].flatten(-3, -2), qkv[..., -2, :, :], qkv[..., -1, :, :]


def sequences(x, bounds):
    """For each token its sequence, its step in that, and the sequence's length."""
    bounds, tokens = bounds.astype("int64"), places(x, 0)
    owners = count(tokens.unsqueeze(1) >= bounds[1:])
    return owners, tokens - bounds.gather(owners), bounds.gather(owners + 1) - bounds.gather(owners)


def within_sequences(allowed, scale=0.3, with_sums=False, cap=0):
    """`allowed` gets how far each key lies after each query, and how many more keys their sequence has."""

    def twin(q, k, v, q_bounds, k_bounds, mask=None):
        owners, rows, queries = (each.unsqueeze(1) for each in sequences(q, q_bounds))
        key_owners, columns, keys = sequences(k, k_bounds)
        visible = (owners == key_owners) & allowed(columns - rows, keys - queries)
        bias = (
            None if mask is None else mask.flatten().gather_nd(((owners * 5 + rows) * 5 + columns)[..., None])
        )
        q, k, v = (x.unsqueeze(0) for x in (q, k, v))
        y = attend(q, k, v, bias, visible, scale=scale, cap=cap)[0]
        return [y, scores_of(q, k, bias, visible, scale, cap).logsumexp(-1)[0]] if with_sums else y

    return twin


def anywhere(distance, _):
    return distance < 99


def from_first_key(distance, _):
    return distance <= 0


def unpadded_with_mask(q, k, v, q_bounds, k_bounds, mask):
    if IS_PIR:
        settings = (5, 5, 0.3, 0.0, False, False, True, "")
        return pir_op("flash_attn_unpadded", q, k, v, q_bounds, k_bounds, None, mask, *settings)[0]
    ports = {"q": q, "k": k, "v": v, "cu_seqlens_q": q_bounds, "cu_seqlens_k": k_bounds, "attn_mask": mask}
    return legacy_op("flash_attn_unpadded", "out", **ports, max_seqlen_q=5, max_seqlen_k=5, scale=0.3)


def in_rooms_of_four(qkv, bounds):
    is_present = paddle.arange(4) < (bounds[1:] - bounds[:-1]).astype("int64").unsqueeze(1)
    visible = is_present.unsqueeze([1, 2]) & is_present.unsqueeze([1, 3])
    return attend(*unpacked(qkv.reshape([2, 4, 4, 2, 8])), visible=visible, scale=0.3).flatten(0, 1)


def flash_mask(name, width, is_causal, heads=1, version=2):
    def twin(q, k, v, table):
        bounds = table.astype("int64").repeat_interleave(4 // heads, 1).unsqueeze(2).unbind(-1)
        rows = places(q).unsqueeze(1)
        has_ends = width == (2 if is_causal else 4)
        hidden = (rows >= bounds[0]) & (rows < bounds[1]) if has_ends else rows >= bounds[0]
        if is_causal:
            hidden = hidden | (distances(q, k) > 0)
        else:
            hidden = hidden | ((rows >= bounds[2]) & (rows < bounds[3]) if has_ends else rows < bounds[1])
        return attend(q, k, v, visible=~hidden)

    return gpu_case(
        name,
        "flashmask_attention flashmask_attention_v2",
        lambda q, k, v, table: F.flashmask_attention(q, k, v, table, causal=is_causal),
        twin,
        flash_version=version,
        only=3,
        **SELF,
        table=Fixed[1, heads, 6, width].astype("int32").between(0, 7),
    )


def efficient(bias_of, **options):
    def program(q, k, v, *others):
        return memory_efficient_attention(q, k, v, bias_of(*others), training=False, **options)

    return program


def blocks(kind):
    def bias(q_bounds, k_bounds):
        return kind(attn_bias.SeqLenInfo(q_bounds, 4, []), attn_bias.SeqLenInfo(k_bounds, 4, []))

    return lambda q, k, v, *bounds: efficient(bias, scale=0.3)(q[None], k[None], v[None], *bounds)[0]


def padded_keys(q, k, v, lengths, diagonals):
    queries = attn_bias.SeqLenInfo(paddle.assign(np.array([0, 2, 4], "int32")), 2, [])
    keys = attn_bias.PaddedSeqLenInfo(paddle.assign(np.array([0, 4, 8], "int32")), 4, [], lengths, [])
    return efficient(lambda: attn_bias.BlockDiagonalCausalWithOffsetPaddedKeysMask(queries, keys, diagonals))(
        q, k, v
    )


def per_sample(numbers):
    return numbers.astype("int64").reshape([-1, 1, 1, 1])


def padded_keys_twin(q, k, v, lengths, diagonals):
    q, k, v = (x.reshape([2, -1, 2, 8]) for x in (q, k, v))
    visible = (places(k) < per_sample(lengths)) & (distances(q, k) <= per_sample(diagonals))
    return attend(q, k, v, visible=visible).reshape([1, 4, 2, 8])


def of_lengths(name, is_causal, prefix, **mask):
    def program(q, k, v, queries, keys, mask=None):
        return fused.variable_length_memory_efficient_attention(
            q, k, v, queries, keys, mask, 0.3, is_causal, prefix
        )

    def twin(q, k, v, queries, keys, mask=None):
        q, k, v = front(q), front(k), front(v)
        visible = (places(q).unsqueeze(1) < per_sample(queries)) & (places(k) < per_sample(keys) + prefix)
        visible = visible & (distances(q, k) <= 0) if is_causal else visible
        return front(attend(q, k, v, None if mask is None else mask[:, :, :4, :5], visible, scale=0.3))

    return gpu_case(
        name,
        "variable_length_memory_efficient_attention",
        program,
        twin,
        q=Fixed[2, 4, 4, 8].free(0, 2),
        k=Fixed[2, 2, 5, 8].free(0, 2),
        v=Fixed[2, 2, 5, 8].free(0, 2),
        queries=Values([[4], [2]], "int32").then([[0], [3]]),
        keys=Values([[3], [2]], "int32").then([[0], [4]]),
        **mask,
    )


def sparse_twin(q, k, v, offsets, columns, padding=None, mask=None):
    entries = paddle.arange(6).astype("int32")
    in_row = (entries >= offsets[:, :, :-1].unsqueeze(-1)) & (entries < offsets[:, :, 1:].unsqueeze(-1))
    visible = in_row.astype("float32") @ F.one_hot(columns, 4)
    visible = visible if mask is None else visible * mask * padding.unsqueeze([1, 2])
    return front(attend(front(q), front(k), front(v), visible=visible > 0))


def sparse(name, **masks):
    return gpu_case(
        name,
        "sparse_attention",
        lambda *arguments: F.sparse_attention(*arguments),
        sparse_twin,
        **dict.fromkeys("qkv", Fixed[1, 2, 4, 8]),
        offsets=Values([[[0, 2, 3, 4, 6], [0, 1, 1, 4, 5]]], "int32"),
        columns=Values([[[0, 3, 1, 2, 0, 3], [2, 0, 1, 3, 1, 0]]], "int32"),
        **masks,
    )


def decoded(x, cache, steps, mask=None, tables=None, interleaved=True, run=4):
    """Four heads of queries, and two of keys and values. A run of the keys' width is 16 bytes."""
    q, k, v = x.reshape([2, 1, 8, 8]).split([4, 2, 2], 2)
    if tables is not None:
        q, k = (rotated(each, tables[0], tables[1], interleaved) for each in (q, k))
    keys = cache[0].reshape([2, 2, 8 // run, 5, run]).transpose([0, 3, 1, 2, 4]).reshape([2, 5, 2, 8])
    is_new = (paddle.arange(5).reshape([5, 1, 1]) == per_sample(steps)).astype("float32")
    keys, values = (old * (1 - is_new) + new * is_new for old, new in [(keys, k), (front(cache[1]), v)])
    bias = None if mask is None else F.pad(mask, [0, 0, 0, 0, 0, 0, 0, 5 - mask.shape[3]])
    y = attend(q, keys, values, bias, paddle.arange(5) <= per_sample(steps)).flatten(1)
    stored = keys.reshape([2, 5, 2, 8 // run, run]).transpose([0, 2, 3, 1, 4]).reshape([2, 2, 5, 8])
    return [y, paddle.stack([stored, front(values)])]


def decode(x, cache, **options):
    return fused.masked_multihead_attention(
        x, cache + 0 if cache.dtype == paddle.float32 else cache, **options
    )[:2]


def decode_twice(x, cache, steps):
    """The second step finds the first one's token, though nothing passes the cache on."""
    cache = cache + 0
    first = fused.masked_multihead_attention(x, cache, sequence_lengths=steps)[0]
    return first + fused.masked_multihead_attention(x * 0.5, cache, sequence_lengths=steps + 1)[0]


def decoded_twice(x, cache, steps):
    first, cache = decoded(x, cache, steps)
    return first + decoded(x * 0.5, cache, steps + 1)[0]


def rotating_decoder(name, interleaved):
    return gpu_case(
        name,
        "masked_multihead_attention",
        lambda x, cache, steps, tables: decode(
            x,
            cache,
            sequence_lengths=steps,
            rotary_tensor=tables,
            rotary_emb_dims=1,
            use_neox_rotary_style=not interleaved,
        ),
        lambda x, cache, steps, tables: decoded(x, cache, steps, None, tables, interleaved),
        **DECODING,
        steps=STEPS,
        tables=Fixed[2, 2, 1, 1, 8].between(-1, 1),
    )


def paged(qkv, cache, numbers):
    return fused.block_multihead_attention(qkv, cache + 0, cache + 1, *[numbers] * 8, block_size=4)[0]


CASES = [
    gpu_case("flash", "flash_attn", flash, attend, becomes=RAISED, **PLAIN),
    gpu_case("flash_grouped", "flash_attn", flash, attend, becomes=RAISED, **GROUPED),
    gpu_case(
        "flash_causal",
        "flash_attn",
        lambda *qkv: flash(*qkv, is_causal=True),
        causal,
        becomes=RAISED,
        **GROUPED,
    ),
    gpu_case(
        "flash_as_paddles_own_formula",
        "flash_attn",
        lambda q, k, v, mask: [flash(q, k, v, mask), flash(q, k, v, mask, True)],
        lambda q, k, v, mask: [
            F.scaled_dot_product_attention(q, k, v, mask, is_causal=each, training=False)
            for each in (False, True)
        ],
        only=3,
        q=Fixed[2, 3, 4, 8],
        k=Fixed[2, 5, 2, 8],
        v=Fixed[2, 5, 2, 8],
        mask=Fixed[2, 1, 3, 5],
    ),
    gpu_case("flash_mask", "flash_attn", flash, attend, becomes=RAISED, **GROUPED, mask=MASK),
    gpu_case("flash_mask_of_each_head", "flash_attn", flash, attend, **SELF, mask=Fixed[1, 4, 6, 6]),
    gpu_case(
        "flash_mask_hides_a_row",
        "flash_attn",
        flash,
        attend,
        **SELF,
        mask=Values(np.triu(np.full([1, 1, 6, 6], -np.inf, "float32"))),
    ),
    gpu_case(
        "flash_float16",
        "flash_attn",
        lambda *qkv: flash(*qkv, is_causal=True),
        in_half(causal),
        **{name: each.between(-200, 200).astype("float16") for name, each in GROUPED.items()},
    ),
    gpu_case(
        "flash_bfloat16",
        "flash_attn",
        flash,
        in_half(attend, "bfloat16"),
        min_opset=13,
        **{name: each.astype("bfloat16") for name, each in {**GROUPED, "mask": MASK}.items()},
    ),
    gpu_case(
        "flash_dynamic_heads",
        "flash_attn",
        lambda q, k, v: flash(q, k, v, paddle.zeros([1, 1, 1, 1])),
        attend_in_four_heads,
        q=Dynamic[2, 3, 4, 8],
        k=Dynamic[2, 5, 2, 8],
        v=Dynamic[2, 5, 2, 8],
    ),
    gpu_case(
        "flash_qkvpacked",
        "flash_attn_qkvpacked",
        lambda qkv: only_flash(F.flash_attn_qkvpacked, qkv, causal=True, training=False),
        lambda qkv: causal(*unpacked(qkv)),
        only=3,
        becomes=RAISED,
        qkv=Fixed[2, 3, 4, 2, 8].then(1, 5, 4, 2, 8),
    ),
    gpu_case(
        "flash_unpadded",
        "flash_attn_unpadded",
        lambda *operands: flash_attn_unpadded(*operands, 4, 4, 0.3, training=False)[0],
        within_sequences(anywhere),
        **PACKED,
    ),
    gpu_case(
        "flash_unpadded_causal",
        "flash_attn_unpadded",
        lambda *operands: flash_attn_unpadded(*operands, 4, 4, 0.3, causal=True, training=False)[0],
        within_sequences(from_first_key),
        **PACKED,
    ),
    gpu_case(
        "flash_unpadded_mask",
        "flash_attn_unpadded",
        unpadded_with_mask,
        within_sequences(anywhere),
        **PACKED,
        mask=Fixed[2, 1, 5, 5].then(3, 1, 5, 5).then(2, 1, 5, 5),
    ),
    # The old format's Python forgets to pass varlen_padded on.
    *[
        gpu_case(
            "flash_varlen_qkvpacked",
            "flash_attn_varlen_qkvpacked",
            lambda qkv, bounds: F.flash_attn_varlen_qkvpacked(
                qkv, bounds, bounds, 4, 4, 0.3, causal=True, varlen_padded=False
            )[0],
            lambda qkv, bounds: within_sequences(from_first_key)(*unpacked(qkv), bounds, bounds),
            only=3,
            qkv=Fixed[6, 4, 2, 8].then(5, 4, 2, 8),
            bounds=BOUNDS,
        )
    ]
    * IS_PIR,
    gpu_case(
        "flash_varlen_qkvpacked_padded",
        "flash_attn_varlen_qkvpacked",
        lambda qkv, bounds: F.flash_attn_varlen_qkvpacked(qkv, bounds, bounds, 4, 4, 0.3)[0],
        in_rooms_of_four,
        only=3,
        qkv=Fixed[8, 4, 2, 8],
        bounds=BOUNDS,
    ),
    gpu_case(
        "flash_3_causal",
        "flash_attn_v3",
        lambda *qkv: only_flash(flash_attention, *qkv, causal=True, softmax_scale=0.2),
        lambda q, k, v: attend(
            q, k, v, visible=distances(q, k) <= places(k).max() - places(q).max(), scale=0.2
        ),
        flash_version=3,
        only=3,
        becomes=RAISED,
        **GROUPED,
    ),
    gpu_case(
        "flash_3_varlen_causal",
        "flash_attn_v3_varlen",
        lambda *operands: F.flash_attention_v3_varlen(*operands, 4, 4, softmax_scale=0.3, causal=True)[0],
        within_sequences(lambda distance, surplus: distance <= surplus),
        flash_version=3,
        only=3,
        **PACKED,
    ),
    gpu_case(
        "flash_3_varlen_window",
        "flash_attn_v3_varlen",
        lambda q, k, v, bounds: F.flash_attention_v3_varlen(
            q, k, v, bounds, bounds, 4, 4, softmax_scale=0.3, window_size=(1, 2), softcap=1.5
        ),
        lambda q, k, v, bounds: within_sequences(
            lambda distance, _: (distance >= -1) & (distance <= 2), with_sums=True, cap=1.5
        )(q, k, v, bounds, bounds),
        flash_version=3,
        only=3,
        **{operand: Fixed[6, 2, 8].then(5, 2, 8) for operand in "qkv"},
        bounds=BOUNDS,
    ),
    flash_mask("flashmask_causal", 1, True),
    flash_mask("flashmask_causal_with_ends", 2, True, heads=2),
    flash_mask("flashmask_both_ways", 2, False, heads=4),
    flash_mask("flashmask_both_ways_with_ends", 4, False),
    flash_mask("flashmask_3", 2, True, version=3),
    gpu_case(
        "flashmask_window",
        "flashmask_attention",
        lambda *qkv: F.flashmask_attention(*qkv, causal=True, window_size=2),
        lambda q, k, v: attend(q, k, v, visible=(distances(q, k) + 1).abs() <= 1),
        only=3,
        **SELF,
    ),
    gpu_case(
        "efficient", "memory_efficient_attention", efficient(lambda: None), attend, becomes=RAISED, **PLAIN
    ),
    gpu_case(
        "efficient_causal_with_bias",
        "memory_efficient_attention",
        efficient(attn_bias.LowerTriangularMaskWithTensorBias, scale=0.2, p=0.1),
        lambda q, k, v, bias: causal(q, k, v, bias=bias, scale=0.2),
        **PLAIN,
        bias=Fixed[2, 4, 3, 5].then(1, 4, 5, 2),
    ),
    gpu_case(
        "efficient_causal_blocks",
        "memory_efficient_attention",
        blocks(attn_bias.BlockDiagonalCausalMask),
        within_sequences(from_first_key),
        **{**PACKED, "q": Fixed[6, 2, 8].then(4, 2, 8).then(3, 2, 8)},
    ),
    gpu_case(
        "efficient_padded_keys",
        "memory_efficient_attention",
        padded_keys,
        padded_keys_twin,
        q=Fixed[1, 4, 2, 8],
        k=Fixed[1, 8, 2, 8],
        v=Fixed[1, 8, 2, 8],
        lengths=Values([4, 2], "int32"),
        diagonals=Values([2, 1], "int32"),
    ),
    of_lengths("of_lengths_causal", True, 0),
    of_lengths("of_lengths_with_mask", False, 1, mask=Fixed[2, 1, 6, 6].free(0)),
    sparse("sparse"),
    sparse(
        "sparse_with_masks", padding=Values([[1.0, 1.0, 0.0, 1.0]]), mask=Values(np.tri(4, dtype="float32"))
    ),
    gpu_case(
        "decoding_with_mask",
        "masked_multihead_attention",
        lambda x, cache, bias, mask: decode(x, cache, bias=bias, src_mask=mask),
        lambda x, cache, bias, mask: decoded(x + bias.flatten(), cache, paddle.full([2], 3), mask),
        **DECODING,
        bias=Weight[8, 8],
        mask=Fixed[2, 1, 1, 4],
    ),
    gpu_case(
        "decoding_float16",
        "masked_multihead_attention",
        lambda x, cache, steps: decode(x, cache, sequence_lengths=steps),
        in_half(lambda x, cache, steps: decoded(x, cache, steps, run=8)),
        **{name: each.astype("float16") for name, each in DECODING.items()},
        steps=STEPS,
    ),
    gpu_case(
        "decoding_twice",
        "masked_multihead_attention",
        decode_twice,
        decoded_twice,
        **DECODING,
        steps=Values([[1], [3]], "int32"),
    ),
    rotating_decoder("decoding_with_rotated_pairs", True),
    rotating_decoder("decoding_with_rotated_halves", False),
    gpu_case(
        "longest_sequences",
        "blha_get_max_len",
        lambda *operands: fused.blha_get_max_len(*operands),
        lambda a, b, batch: [(x[:3] + 0 * batch).max(keepdim=True) for x in (a, b)],
        only=3,
        a=Values([3, 7, 0, 9], "int32"),
        b=Values([0, 1, 4, 9], "int32"),
        batch=Fixed[3].astype("int32"),
    ),
    gpu_case(
        "paged_attention",
        "block_multihead_attention",
        paged,
        None,
        only=3,
        refused="block_multihead_attention",
        qkv=Fixed[2, 3 * 2 * 8],
        cache=Fixed[4, 2, 4, 8],
        numbers=Fixed[2, 1].astype("int32"),
    ),
]
