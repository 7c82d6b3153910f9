"""Fused norms, activations, rotary embeddings and blocks of a transformer, and top-p sampling."""

import json

import numpy as np
import paddle
import paddle.incubate.nn as layers
import paddle.incubate.nn.functional as fused
import paddle.nn.functional as F
from paddle.nn.functional.flash_attention import flash_attention, sdp_kernel

from cases._gpu import gpu_case, in_half
from cases._transformer import as_int8, attend, causal, front, glu, layer_norm, places, rms_norm, rotated
from harness import IS_PIR, PADDLE, Fixed, Values, Weight, legacy_op, pir_op

EPSILON = 1e-3
TOKENS = Fixed[2, 3, 8].then(1, 5, 8)
HEADS = Fixed[2, 3, 4, 8].then(1, 5, 4, 8)
FEWER_HEADS = Fixed[2, 3, 2, 8].then(1, 5, 2, 8)
MASK = Fixed[2, 1, 3, 3].then(1, 1, 5, 5)
AFFINE = {"scale": Weight[8], "shift": Weight[8]}
RESIDUAL = {"x": TOKENS, **AFFINE, "bias": Weight[8], "residual": TOKENS}
INT8 = {"quant_scale": 0.25, "quant_round_type": 1, "quant_max_bound": 127.0, "quant_min_bound": -127.0}
ANGLES = np.outer(np.arange(10), 10.0 ** -np.arange(4)).astype("float32")
POSITIONS = Values([[0, 1, 2], [4, 5, 9]]).then([[3, 4, 5, 6, 7]])
PROBABILITIES = np.tile(np.array([0.1, 0.4, 0.05, 0.25, 0.2], "float32"), [3000, 1])
RMS, LAYER_NORM, ROPE = (
    "fused_rms_norm_quant rms_norm",
    "fused_bias_residual_layernorm",
    "fused_rotary_position_embedding",
)


def first(results):
    """Paddle 2 returns only the results that exist."""
    return results[0] if isinstance(results, (list, tuple)) else results


def as_before_3_3(graph):
    graph.update(json.loads(json.dumps(graph).replace("1.fused_rms_norm_quant", "1.rms_norm")))


def residual_rms_norm(x, scale, shift, bias, residual, **options):
    return fused.fused_rms_norm(x, scale, shift, EPSILON, 2, bias, residual, **options)[:2]


def residual_rms_twin(x, scale, shift, bias, residual):
    return [rms_norm(x + bias + residual, scale, EPSILON) + shift, x + bias + residual]


def residual_layer_norm(x, scale, shift, bias, residual, **options):
    return fused.fused_layer_norm(x, scale, shift, EPSILON, 0.5, 2, bias, residual, **options)[:2]


def residual_layer_twin(x, scale, shift, bias, residual):
    total = x + bias + 0.5 * residual
    return [layer_norm(total, scale, shift, EPSILON), total]


def inverse_rms(x):
    return ((x * x).mean(-1) + EPSILON) ** -0.5


def rope(interleaved):
    def program(q, k, positions=None):
        tables = [paddle.assign(each) for each in tables_of(interleaved)]
        return fused.fused_rotary_position_embedding(q, k, None, *tables, positions, interleaved)[:2]

    def twin(q, k, positions):
        sin, cos = (
            F.embedding(positions, paddle.assign(each)).unsqueeze(2) for each in tables_of(interleaved)
        )
        return [rotated(x, cos, sin, interleaved) for x in (q, k)]

    return program, twin


def tables_of(interleaved):
    angles = ANGLES.repeat(2, 1) if interleaved else np.tile(ANGLES, 2)
    return np.sin(angles), np.cos(angles)


def by_own_angles(x, base=10000.0):
    frequencies = paddle.assign((base ** -(np.arange(8) // 2 / 4)).astype("float32"))
    angles = places(x).astype("float32").reshape([-1, 1, 1]) * frequencies
    return rotated(x, angles.cos(), angles.sin(), True)


def swap(x):
    return x.transpose([1, 0, 2, 3])


def bias_act(method, formula, **options):
    return gpu_case(
        f"bias_{method}",
        "fused_bias_act",
        lambda x, bias: fused_bias_act(x, bias=bias, act_method=method),
        lambda x, bias: formula(x + bias),
        x=TOKENS,
        bias=Weight[8],
        **options,
    )


def fused_bias_act(x, **arguments):
    if PADDLE == 3:
        return fused.fused_bias_act(x, **arguments)
    return legacy_op("fused_bias_act", "out", x=x, **arguments)


def self_attention(x, qkv_weight, qkv_bias, weight, bias, mask=None, cache=None, formula=attend):
    qkv = F.linear(x, qkv_weight.reshape([-1, 8]).t(), qkv_bias.flatten())
    q, k, v = qkv.reshape([0, 0, 3, 2, 4]).unbind(2)
    if cache is not None:
        k, v = (paddle.concat([front(old), new], 1) for old, new in [(cache[0], k), (cache[1], v)])
    y = F.linear(formula(q, k, v, bias=mask).flatten(2), weight, bias)
    return y if cache is None else (y, paddle.stack([front(k), front(v)]))


def around(x, branch, scale, shift, is_first):
    if is_first:
        return x + branch(layer_norm(x, scale, shift, 1e-5))
    return layer_norm(x + branch(x), scale, shift, 1e-5)


def attention_layer_twin(layer, x, mask):
    norm = (
        (layer.pre_ln_scale, layer.pre_ln_bias) if layer.normalize_before else (layer.ln_scale, layer.ln_bias)
    )
    qkv_weight = layer.qkv_weight.t() if layer.transpose_qkv_wb else layer.qkv_weight
    weights = (qkv_weight, layer.qkv_bias, layer.linear_weight, layer.linear_bias)
    return around(x, lambda y: self_attention(y, *weights, mask), *norm, layer.normalize_before)


def feed_forward_twin(layer, x):
    def branch(y):
        y = getattr(F, layer._act_method)(F.linear(y, layer._linear1_weight, layer._linear1_bias))
        return F.linear(y, layer._linear2_weight, layer._linear2_bias)

    is_first = layer._normalize_before
    norm = (layer._ln1_scale, layer._ln1_bias) if is_first else (layer._ln2_scale, layer._ln2_bias)
    return around(x, branch, *norm, is_first)


def stack(**options):
    biases = {f"{part}_bias_attrs": True for part in ("ln", "qkv", "linear", "ffn_ln", "ffn1", "ffn2")}
    return layers.FusedMultiTransformer(8, 2, 12, num_layers=2, **biases, **options)


def stack_twin(layer, x, mask):
    """Paddle 3's kernel is causal, whatever the mask."""
    masks = {"mask": mask} if PADDLE == 2 else {"mask": mask * 0, "formula": causal}
    for i in range(2):

        def attention(y, i=i):
            weights = (
                layer.qkv_weights[i],
                layer.qkv_biases[i],
                layer.linear_weights[i],
                layer.linear_biases[i],
            )
            return self_attention(y, *weights, **masks)

        def feed_forward(y, i=i):
            y = F.gelu(F.linear(y, layer.ffn1_weights[i], layer.ffn1_biases[i]))
            return F.linear(y, layer.ffn2_weights[i], layer.ffn2_biases[i])

        x = around(x, attention, layer.ln_scales[i], layer.ln_biases[i], layer.normalize_before)
        x = around(x, feed_forward, layer.ffn_ln_scales[i], layer.ffn_ln_biases[i], layer.normalize_before)
    return x


def with_a_test_flag_for_each_dropout(graph):
    """As the first releases with these operators wrote them."""
    prefixes = {"fused_attention": ("attn_dropout", "dropout"), "fused_feedforward": ("dropout1", "dropout2")}
    for op in (op for op in graph.blocks[0].ops if op.type in prefixes):
        flag = next(attribute for attribute in op.attrs if attribute.name == "is_test")
        op.attrs.append(flag)
        flag.name, op.attrs[-1].name = (f"{prefix}_is_test" for prefix in prefixes[op.type])


def encoder_layer(name, **options):
    return layer_case(
        name,
        "fused_attention fused_feedforward",
        lambda: layers.FusedTransformerEncoderLayer(8, 2, 12),
        lambda layer, x, mask: feed_forward_twin(layer.ffn, attention_layer_twin(layer.fused_attn, x, mask)),
        x=TOKENS,
        mask=MASK,
        **options,
    )


def decoder_layer(x, scale, qkv, out, up, down, positions):
    """As PaddleNLP's Llama is exported with its fused operators."""
    q, k, v = (first(fused.fused_rms_norm(x, scale, None, EPSILON, 2)) @ qkv).split([32, 16, 16], -1)
    q, k = rope(False)[0](q.reshape([0, 0, 4, 8]), k.reshape([0, 0, 2, 8]), positions)
    with sdp_kernel(enable_math=False, enable_flash=True, enable_mem_efficient=False):
        y = flash_attention(q, k, v.reshape([0, 0, 2, 8]), causal=True, training=False)[0]
    y, x = fused.fused_rms_norm(y.reshape([0, 0, 32]) @ out, scale, None, EPSILON, 2, residual=x)[:2]
    return x + fused_bias_act(y @ up, act_method="swiglu") @ down


def decoder_layer_twin(x, scale, qkv, out, up, down, positions):
    q, k, v = (rms_norm(x, scale, EPSILON) @ qkv).reshape([0, 0, 8, 8]).split([4, 2, 2], 2)
    x = x + causal(*rope(False)[1](q, k, positions), v).flatten(2) @ out
    return x + glu(rms_norm(x, scale, EPSILON) @ up, F.silu) @ down


def decoder(name, **options):
    shapes = {"scale": (8,), "qkv": (8, 64), "out": (32, 8), "up": (8, 12), "down": (6, 8)}
    return gpu_case(
        name,
        f"{RMS} {ROPE} flash_attn fused_bias_act",
        decoder_layer,
        decoder_layer_twin,
        x=TOKENS,
        **{name: Weight[shape].between(-0.5, 0.5) for name, shape in shapes.items()},
        positions=POSITIONS,
        **options,
    )


def layer_case(name, operators, make, twin, call=lambda layer, *inputs: layer(*inputs), **options):
    """Both programs make the layer, and so get the same parameters."""
    return gpu_case(
        name,
        operators,
        lambda *inputs: call(make(), *inputs),
        lambda *inputs: twin(make(), *inputs),
        **options,
    )


def grouped_stack(x, scale, qkv, out, up, down, **options):
    return fused.fused_multi_transformer(
        *(x, [scale], None, [qkv], None, [out], None, [scale], None, [up], None, [down], None),
        activation="swiglu",
        trans_qkvw=False,
        norm_type="rmsnorm",
        gqa_group_size=1,
        **options,
    )


def grouped_stack_twin(x, scale, qkv, out, up, down):
    q, k, v = (rms_norm(x, scale, 1e-5) @ qkv.flatten(1)).reshape([0, 0, 4, 4]).split([2, 1, 1], 2)
    x = x + causal(q, k, v).flatten(2) @ out
    return x + glu(rms_norm(x, scale, 1e-5) @ up, F.silu) @ down


GROUPED_STACK = {
    "x": TOKENS,
    "scale": Weight[8],
    "qkv": Weight[8, 4, 4],
    "out": Weight[8, 8],
    "up": Weight[8, 12],
    "down": Weight[6, 8],
}


def attention_with_cache(x, qkv_weight, qkv_bias, weight, bias, cache):
    return fused.fused_multi_head_attention(
        *(x, qkv_weight, weight, True),
        qkv_bias=qkv_bias,
        linear_bias=bias,
        cache_kv=cache,
        dropout_rate=0.25,
        attn_dropout_rate=0.5,
        training=False,
        mode="downscale_in_infer",
        add_residual=False,
    )


def attention_with_cache_twin(x, qkv_weight, qkv_bias, weight, bias, cache):
    y, cache = self_attention(
        layer_norm(x, None, None, 1e-5), qkv_weight, qkv_bias, weight * 0.5, bias, None, cache
    )
    return [y * 0.75, cache]


def sampling(name, shares, threshold=None, **options):
    """`shares` are what the tokens' chances should be, by their numbers."""

    def program(x, p):
        least = None if threshold is None else paddle.full_like(p, threshold)
        return paddle.tensor.top_p_sampling(x, p, least, **options)

    def twin(x, p):
        ids = paddle.multinomial(paddle.assign(np.array(shares, "float32")) + 0 * x * p)
        return [x.take_along_axis(ids, 1), ids]

    return gpu_case(
        name,
        "top_p_sampling",
        program,
        twin,
        random=True,
        only=3 if options else None,
        x=Values(PROBABILITIES).free(0),
        p=Values(np.full([3000, 1], 0.7, "float32")).free(0),
    )


CASES = [
    gpu_case(
        "rms_norm",
        RMS,
        lambda x, scale: first(fused.fused_rms_norm(x, scale, None, EPSILON, 2)),
        lambda x, scale: rms_norm(x, scale, EPSILON),
        becomes="23: RMSNormalization no ReduceMean Mul",
        x=TOKENS,
        scale=Weight[8],
    ),
    gpu_case(
        "rms_norm_of_two_axes",
        RMS,
        lambda x, scale: first(fused.fused_rms_norm(x, scale, None, EPSILON, 1)),
        lambda x, scale: rms_norm(x, scale.reshape([3, 8]), EPSILON, [1, 2]),
        x=Fixed[2, 3, 8].free(0),
        scale=Weight[24],
    ),
    gpu_case("rms_norm_residual", RMS, residual_rms_norm, residual_rms_twin, **RESIDUAL),
    *(
        [
            gpu_case(
                "rms_norm_of_3_0", RMS, residual_rms_norm, residual_rms_twin, edit=as_before_3_3, **RESIDUAL
            )
        ]
        if IS_PIR
        else []
    ),
    gpu_case(
        "rms_norm_float16",
        RMS,
        lambda x, scale: first(fused.fused_rms_norm(x, scale, None, EPSILON, 2)),
        in_half(lambda x, scale: rms_norm(x, scale, EPSILON)),
        x=TOKENS.between(-900, 900).astype("float16"),
        scale=Weight[8].astype("float16"),
    ),
    gpu_case(
        "rms_norm_to_int8",
        RMS,
        lambda *operands: residual_rms_norm(*operands, **INT8)[0].astype("int32"),
        lambda *operands: as_int8(residual_rms_twin(*operands)[0], 0.25).astype("int32"),
        **RESIDUAL,
    ),
    gpu_case(
        "rms_norm_function",
        "rms_norm",
        lambda x, scale: first(F.rms_norm(x, [8], scale, EPSILON)),
        lambda x, scale: rms_norm(x, scale, EPSILON),
        only=3,
        x=TOKENS,
        scale=Weight[8],
    ),
    gpu_case(
        "fast_rms_norm",
        "fast_rms_norm",
        lambda x, scale: fused.fast_rms_norm(x, scale, EPSILON),
        lambda x, scale: [rms_norm(x, scale, EPSILON), inverse_rms(x)],
        only=3,
        x=TOKENS,
        scale=Weight[8],
    ),
    gpu_case(
        "rms_norm_ext",
        "fused_rms_norm_ext",
        lambda x, scale: fused.fused_rms_norm_ext(x, scale, EPSILON),
        lambda x, scale: [rms_norm(x, scale, EPSILON), inverse_rms(x).flatten()],
        only=3,
        x=TOKENS,
        scale=Weight[8],
    ),
    gpu_case(
        "layer_norm",
        LAYER_NORM,
        lambda x, scale, shift: first(fused.fused_layer_norm(x, scale, shift, EPSILON, begin_norm_axis=2)),
        lambda x, scale, shift: layer_norm(x, scale, shift, EPSILON),
        x=TOKENS,
        **AFFINE,
    ),
    gpu_case("layer_norm_residual", LAYER_NORM, residual_layer_norm, residual_layer_twin, **RESIDUAL),
    gpu_case(
        "layer_norm_statistics",
        LAYER_NORM,
        lambda x, scale, shift: fused.fused_layer_norm(x, scale, shift, EPSILON, begin_norm_axis=2)[2:],
        lambda x, scale, shift: [x.mean(-1).flatten(), x.var(-1, unbiased=False).flatten()],
        only=3,
        x=Fixed[2, 3, 8],
        **AFFINE,
    ),
    gpu_case(
        "layer_norm_that_only_adds",
        LAYER_NORM,
        lambda x, bias, residual: residual_layer_norm(x, None, None, bias, residual)[0],
        lambda x, bias, residual: x + bias + 0.5 * residual,
        x=TOKENS,
        bias=Weight[8],
        residual=TOKENS,
    ),
    gpu_case(
        "fast_layer_norm",
        "fast_ln",
        lambda x, scale, shift: fused.fast_ln(x, scale, shift, EPSILON),
        lambda x, scale, shift: [
            layer_norm(x, scale, shift, EPSILON),
            x.mean(-1),
            inverse_rms(x - x.mean(-1, keepdim=True)),
        ],
        only=3,
        x=TOKENS,
        **AFFINE,
    ),
    gpu_case(
        "bias_dropout_residual_layer_norm",
        "fused_bias_dropout_residual_layer_norm",
        lambda x, scale, shift, bias, residual: fused.fused_bias_dropout_residual_layer_norm(
            x, residual, bias, scale, shift, 0.25, EPSILON, False, "downscale_in_infer"
        ),
        lambda x, scale, shift, bias, residual: layer_norm(
            (x + bias) * 0.75 + residual, scale, shift, EPSILON
        ),
        **RESIDUAL,
    ),
    layer_case(
        "bias_dropout_residual_layer_norm_layer",
        "fused_bias_dropout_residual_layer_norm",
        lambda: layers.FusedBiasDropoutResidualLayerNorm(8),
        lambda layer, x, y: layer_norm(x + layer.linear_bias + y, layer.ln_scale, layer.ln_bias, 1e-5),
        x=TOKENS,
        y=TOKENS,
    ),
    gpu_case(
        "rope_pairs",
        ROPE,
        *rope(True),
        becomes="23: RotaryEmbedding RotaryEmbedding",
        q=HEADS,
        k=HEADS,
        positions=POSITIONS,
    ),
    gpu_case(
        "rope_halves",
        ROPE,
        *rope(False),
        becomes="23: RotaryEmbedding RotaryEmbedding",
        q=HEADS,
        k=FEWER_HEADS,
        positions=POSITIONS,
    ),
    gpu_case(
        "rope_given_tables_float16",
        ROPE,
        lambda q, sin, cos: fused.fused_rotary_position_embedding(
            q, sin=sin, cos=cos, use_neox_rotary_style=False
        )[0],
        in_half(lambda q, sin, cos: rotated(q, cos, sin, False)),
        q=HEADS.astype("float16"),
        sin=Fixed[1, 3, 1, 8].then(1, 5, 1, 8).astype("float16"),
        cos=Fixed[1, 3, 1, 8].then(1, 5, 1, 8).astype("float16"),
    ),
    gpu_case(
        "rope_own_tables",
        ROPE,
        lambda q, k, v: fused.fused_rotary_position_embedding(q, k, v),
        lambda *qkv: [by_own_angles(x) for x in qkv],
        q=HEADS,
        k=HEADS,
        v=HEADS,
    ),
    gpu_case(
        "rope_time_major",
        ROPE,
        lambda q: fused.fused_rotary_position_embedding(q, time_major=True, rotary_emb_base=50.0)[0],
        lambda q: swap(by_own_angles(swap(q), 50.0)),
        only=3,
        q=Fixed[3, 2, 4, 8].then(5, 1, 4, 8),
    ),
    gpu_case(
        "rope_of_some_columns",
        ROPE,
        lambda q, sin, cos: fused.fused_rotary_position_embedding(q, sin=sin, cos=cos)[0],
        lambda q, sin, cos: paddle.concat(
            [rotated(q[..., :4], cos[:, None], sin[:, None], True), q[..., 4:]], -1
        ),
        only=3,
        q=Fixed[2, 3, 4, 8],
        sin=Fixed[3, 4],
        cos=Fixed[3, 4],
    ),
    gpu_case(
        "softmax_mask_fuse_upper_triangle",
        "",
        lambda x: paddle.incubate.softmax_mask_fuse_upper_triangle(x),
        lambda x: F.softmax(x + paddle.triu(paddle.full_like(x, -1e9), 1)),
        x=Fixed[1, 2, 4, 4].then(2, 2, 3, 3),
    ),
    bias_act("gelu", F.gelu),
    bias_act("relu", F.relu, only=3),
    bias_act("geglu", lambda x: glu(x, F.gelu)),
    bias_act("swiglu", lambda x: glu(x, F.silu)),
    gpu_case(
        "bias_act_between_integers",
        "fused_bias_act",
        lambda x, scales, shift, smooth: fused_bias_act(
            x,
            dequant_scales=scales,
            shift=shift,
            smooth=smooth,
            act_method="swiglu",
            compute_dtype="fp32",
            **INT8,
        ).astype("int32"),
        lambda x, scales, shift, smooth: as_int8(
            (glu(x.astype("float32") * scales, F.silu) + shift) * smooth, 0.25
        ).astype("int32"),
        x=Fixed[5, 8].astype("int32"),
        scales=Weight[8],
        shift=Weight[4],
        smooth=Weight[4],
    ),
    gpu_case(
        "dropout_add",
        "fused_dropout_add",
        lambda x, y: [
            fused.fused_dropout_add(x, y, 0.25, False, "downscale_in_infer"),
            layers.FusedDropoutAdd(0.25)(x, y),
        ],
        lambda x, y: [x * 0.75 + y, x + y],
        x=TOKENS,
        y=TOKENS,
    ),
    gpu_case(
        "dropout_add_operator",
        "fused_dropout_add",
        lambda x, y: pir_op("fused_dropout_add", x, y, None, 0.25, True, "downscale_in_infer", 0, False)[0],
        lambda x, y: x * 0.75 + y,
        only=3,
        x=TOKENS,
        y=TOKENS,
    ),
    gpu_case(
        "linear",
        "fused_gemm_epilogue",
        lambda x, w, bias: [
            fused.fused_linear(x, w, bias, transpose_weight=True),
            fused.fused_linear_activation(x, w, bias, trans_y=True, activation="gelu"),
            fused.fused_linear_activation(x, w, bias, trans_y=True, activation="relu"),
        ],
        lambda x, w, bias: [
            f(F.linear(x, w.t(), bias)) for f in (paddle.assign, lambda y: F.gelu(y, True), F.relu)
        ],
        x=TOKENS,
        w=Weight[128, 8],
        bias=Weight[128],
    ),
    gpu_case(
        "matmul_bias",
        "fused_gemm_epilogue",
        lambda x, w, bias: fused.fused_matmul_bias(x, w, bias, transpose_x=True),
        lambda x, w, bias: F.linear(x.t(), w, bias),
        x=Fixed[4, 3].then(4, 1),
        w=Weight[4, 5],
        bias=Weight[5],
    ),
    layer_case(
        "linear_layer",
        "fused_gemm_epilogue",
        lambda: layers.FusedLinear(8, 5),
        lambda layer, x: F.linear(x, layer.weight, layer.bias),
        x=TOKENS,
    ),
    layer_case(
        "attention_layer",
        "fused_attention",
        lambda: layers.FusedMultiHeadAttention(8, 2, normalize_before=True, transpose_qkv_wb=True),
        attention_layer_twin,
        lambda layer, x, mask: layer(x, attn_mask=mask),
        becomes="23: Attention no Softmax",
        x=TOKENS,
        mask=MASK,
    ),
    gpu_case(
        "attention_with_cache",
        "fused_attention",
        attention_with_cache,
        attention_with_cache_twin,
        x=TOKENS,
        qkv_weight=Weight[3, 2, 4, 8],
        qkv_bias=Weight[3, 2, 4],
        weight=Weight[8, 8],
        bias=Weight[8],
        cache=Fixed[2, 2, 2, 4, 4].then(2, 1, 2, 1, 4),
    ),
    gpu_case(
        "attention_on_several_devices",
        "fused_attention",
        lambda x, qkv, w: fused.fused_multi_head_attention(x, qkv, w, training=False, ring_id=0),
        None,
        refused="tensor parallelism",
        x=TOKENS,
        qkv=Weight[3, 1, 4, 8],
        w=Weight[4, 8],
    ),
    layer_case(
        "feed_forward_layer",
        "fused_feedforward",
        lambda: layers.FusedFeedForward(8, 12, activation="gelu", normalize_before=True),
        feed_forward_twin,
        x=TOKENS,
    ),
    gpu_case(
        "feed_forward",
        "fused_feedforward",
        lambda x, up, down: fused.fused_feedforward(
            x, up, down, dropout1_rate=0.25, training=False, mode="downscale_in_infer"
        ),
        lambda x, up, down: layer_norm(x + F.relu(x @ up) @ down * 0.375, None, None, 1e-5),
        x=TOKENS,
        up=Weight[8, 12],
        down=Weight[12, 8],
    ),
    encoder_layer("encoder_layer"),
    encoder_layer("early_encoder_layer", only=2, edit=with_a_test_flag_for_each_dropout),
    decoder(
        "decoder", becomes="23: RMSNormalization RotaryEmbedding RotaryEmbedding Attention RMSNormalization"
    ),
    decoder("decoder_with_fp16", options="fp16: true", precision="float16"),
    layer_case(
        "stack",
        "fused_multi_transformer",
        stack,
        stack_twin,
        x=TOKENS,
        mask=MASK,
    ),
    layer_case(
        "stack_normalized_after",
        "fused_multi_transformer",
        lambda: stack(normalize_before=False),
        stack_twin,
        x=TOKENS,
        mask=MASK,
    ),
    gpu_case(
        "stack_grouped", "fused_multi_transformer", grouped_stack, grouped_stack_twin, only=3, **GROUPED_STACK
    ),
    gpu_case(
        "stack_float16",
        "fused_multi_transformer",
        grouped_stack,
        in_half(grouped_stack_twin),
        only=3,
        **{name: each.between(-0.4, 0.4).astype("float16") for name, each in GROUPED_STACK.items()},
    ),
    gpu_case(
        "stack_with_caches",
        "fused_multi_transformer",
        lambda *operands: grouped_stack(*operands[:-1], cache_kvs=[operands[-1]])[0],
        None,
        only=3,
        refused="its caches are not supported",
        **GROUPED_STACK,
        cache=Fixed[2, 2, 1, 6, 4].free(1),
    ),
    sampling("top_p", [0, 0.4, 0, 0.25, 0.05]),
    sampling("top_p_above_threshold", [0, 0.4, 0, 0.3, 0], threshold=0.22),
    sampling("top_p_of_whole_tokens", [0, 0.4, 0, 0.25, 0.2], mode="non-truncated", seed=7),
    gpu_case(
        "top_p_of_zero",
        "top_p_sampling",
        lambda x, p: paddle.tensor.top_p_sampling(x, p, k=3, return_top=True),
        lambda x, p: [*paddle.topk(x + p, 1), *paddle.topk(x, 3)],
        only=3,
        x=Fixed[2, 9].then(1, 5).between(0.01, 0.2),
        p=Values([[0.0], [0.0]]).then([[0.0]]),
    ),
]
