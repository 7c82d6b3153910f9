"""Layers and functions that Paddle builds from other operators."""

import paddle.nn.functional as F
from paddle import nn

from harness import Case, Fixed, Weight

TOKENS = Fixed[2, 3, 8].then(1, 5, 8).between(-1, 1)
MEMORY = Fixed[2, 4, 8].then(1, 2, 8).between(-1, 1)
MASK = Fixed[2, 1, 3, 4].then(1, 1, 5, 2)
HEADS = Fixed[2, 3, 2, 4].between(-1, 1)


def through(layers, x):
    for layer in layers:
        x = layer(x)
    return x


def two_layers():
    return [nn.Linear(8, 4), nn.Linear(4, 3)]


def two_named_layers():
    return {"first": nn.Linear(8, 4), "second": nn.Linear(4, 3)}


def cached_attention(x, memory):
    attention = nn.MultiHeadAttention(8, 2)
    result, cache = attention(x, cache=attention.Cache(*attention.compute_kv(memory, memory)))
    return [result, cache.k, cache.v]


CASES = [
    Case("linear", nn.Linear(64, 128), x=Fixed[1, 64].between(-1, 1)),
    Case("linear_without_bias", nn.Linear(8, 3, bias_attr=False), x=TOKENS),
    Case("linear_function", F.linear, x=TOKENS, w=Weight[8, 3], bias=Weight[3]),
    Case("sequential", nn.Sequential(nn.Linear(8, 4), nn.ReLU(), nn.Linear(4, 2)), x=TOKENS),
    Case("identity", lambda x: nn.Identity()(x) * 2, x=TOKENS),
    Case("layer_list", lambda x: through(nn.LayerList(two_layers()), x), x=TOKENS),
    Case("layer_dict", lambda x: through(nn.LayerDict(two_named_layers()).values(), x), x=TOKENS),
    Case("module_list", lambda x: through(nn.ModuleList(two_layers()), x), only=3, x=TOKENS),
    Case(
        "module_dict",
        lambda x: through(nn.ModuleDict(two_named_layers()).values(), x),
        only=3,
        x=TOKENS,
    ),
    Case("multi_head_attention", nn.MultiHeadAttention(8, 2), x=TOKENS),
    Case(
        "cross_attention",
        nn.MultiHeadAttention(8, 2, need_weights=True),
        x=TOKENS,
        key=MEMORY,
        value=MEMORY,
        mask=MASK,
    ),
    Case("attention_cache", cached_attention, x=TOKENS, memory=MEMORY),
    Case("encoder_layer", nn.TransformerEncoderLayer(8, 2, 16, activation="gelu"), x=TOKENS),
    Case(
        "encoder",
        nn.TransformerEncoder(
            nn.TransformerEncoderLayer(8, 2, 16, normalize_before=True), 2, nn.LayerNorm(8)
        ),
        x=TOKENS,
    ),
    Case("decoder_layer", nn.TransformerDecoderLayer(8, 2, 16), x=TOKENS, memory=MEMORY),
    Case("decoder", nn.TransformerDecoder(nn.TransformerDecoderLayer(8, 2, 16), 2), x=TOKENS, memory=MEMORY),
    Case("transformer", nn.Transformer(8, 2, 1, 1, 16), source=MEMORY, target=TOKENS),
    Case(
        "scaled_dot_product_attention",
        lambda q, k, v, mask: [
            F.scaled_dot_product_attention(q, k, v, training=False),
            F.scaled_dot_product_attention(q, k, v, mask, training=False, scale=0.3),
            F.scaled_dot_product_attention(q, k, v, is_causal=True, training=False),
        ],
        only=3,
        q=HEADS,
        k=HEADS,
        v=HEADS,
        mask=Fixed[2, 1, 3, 3],
    ),
    Case(
        "flash_attn_qkvpacked",
        lambda qkv: F.flash_attn_qkvpacked(qkv, training=False)[0],
        only=3,
        qkv=Fixed[1, 4, 3, 2, 8].between(-1, 1),
    ),
]
