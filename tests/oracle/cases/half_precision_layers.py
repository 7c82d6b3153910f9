"""Layers of a model in half precision. Paddle's CPU build has no such kernels, so it runs them in float32."""

import json
from functools import partial

import paddle
import paddle.nn.functional as F

from harness import IS_PIR, Case, Fixed, Weight, legacy_op

IMAGE = Fixed[2, 4, 5, 6].then(1, 4, 3, 3).astype("float16")
# Their squares overflow float16.
LARGE = IMAGE.between(-900, 900)
AFFINE = {"scale": Weight[4], "bias": Weight[4]}


def in_half(name, program, **inputs):
    def twin(*arguments):
        return program(*(each.astype("float32") for each in arguments)).astype("float16")

    return Case(name, program, only=2, cpu_twin=twin, **inputs)


def norm(kind, **attributes):
    return lambda x, scale, bias: legacy_op(kind, "Y", X=x, Scale=scale, Bias=bias, **attributes)


def network(x, kernel, bias, matrix, scale):
    x = F.max_pool2d(F.relu(F.conv2d(x, kernel, bias, padding=1)), 2)
    x = paddle.flatten(x, 1) @ matrix
    return F.gelu(x) * scale + F.softmax(x)


def computed_in(inner, outer):
    return lambda *arguments: network(*(each.astype(inner) for each in arguments)).astype(outer)


def bfloat16_to_float16(graph):
    graph.update(json.loads(json.dumps(graph).replace("t_bf16", "t_f16").replace("bfloat16", "float16")))


def saved_in(dtype, **options):
    """A whole model whose weights, input and output all have the type."""

    def weight(*shape):
        return Weight[shape].between(0, 0.4).astype(dtype)

    # Paddle 3's CPU build does not even add float16 layers to a program, so they are retyped in the file.
    is_retyped = IS_PIR and dtype == "float16"
    return Case(
        f"network_{dtype}{'_with_fp16' if options else ''}",
        computed_in("bfloat16", dtype) if is_retyped else network,
        edit=bfloat16_to_float16 if is_retyped else None,
        cpu_twin=computed_in("float32", dtype),
        min_opset=13 if dtype == "bfloat16" else 11,
        x=Fixed[1, 2, 4, 4].then(2, 2, 4, 4).between(0, 1).astype(dtype),
        kernel=weight(2, 2, 3, 3),
        bias=weight(2),
        matrix=weight(8, 3),
        scale=weight(3),
        **options,
    )


CASES = [
    saved_in("float16"),
    saved_in("bfloat16"),
    saved_in("float16", options="fp16: true"),
    saved_in("bfloat16", options="fp16: true"),
    in_half("batch_norm", F.batch_norm, x=LARGE, mean=Weight[4], variance=Weight[4].between(1, 2), **AFFINE),
    in_half("group_norm", norm("group_norm", groups=2), x=LARGE, **AFFINE),
    in_half("instance_norm", norm("instance_norm"), x=LARGE, **AFFINE),
    in_half(
        "layer_norm",
        norm("layer_norm", begin_norm_axis=2),
        x=Fixed[2, 3, 4].between(-900, 900).astype("float16"),
        **AFFINE,
    ),
    in_half("conv2d", F.conv2d, x=IMAGE, w=Weight[2, 4, 3, 3].astype("float16")),
    in_half("max_pool2d", partial(F.max_pool2d, kernel_size=2, padding=2), x=IMAGE),
    in_half(
        "avg_pool2d",
        partial(F.avg_pool2d, kernel_size=3, padding=1, ceil_mode=True, exclusive=False),
        x=IMAGE,
    ),
    in_half("adaptive_avg_pool2d", partial(F.adaptive_avg_pool2d, output_size=2), x=IMAGE.between(2e4, 6e4)),
    in_half("bicubic", partial(F.interpolate, size=[1, 7], mode="bicubic"), x=IMAGE),
]
