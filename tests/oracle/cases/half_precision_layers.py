"""Layers of a model in half precision. Paddle's CPU build has no such kernels, so it runs them in float32."""

from functools import partial

import paddle.nn.functional as F

from harness import Case, Fixed, Weight, legacy_op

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


CASES = [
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
