"""The public names of language models that a CPU runs."""

import numpy as np
import paddle
from paddle.nn import quant

from harness import PADDLE, Case, Fixed, Values


def with_exact_scales(algorithm):
    """Paddle 2's CPU build rounds to float16 towards zero, and a GPU to the nearest."""
    matrix = np.random.RandomState(0).uniform(-3, 3, [192, 32])
    matrix[5] = -3.5 if algorithm.endswith("4") else 127 / 32
    return Values(matrix, "float16")


def quantized(algorithm, arch, group_size=-1):
    def program(x):
        weight, scale = quant.weight_quantize(x, algorithm, arch, *[group_size] * (group_size > 0))
        return weight.astype("int32"), scale

    return Case(
        f"{algorithm.replace('.', '_')}_sm{arch}{'_in_groups' * (group_size > 0)}",
        program,
        only=3 if group_size > 0 else None,
        x=Fixed[192, 32].astype("float16") if PADDLE == 3 else with_exact_scales(algorithm),
    )


CASES = [
    *(quantized(f"weight_only_int{bits}", arch) for bits in (8, 4) for arch in (70, 80)),
    quantized("weight_only_int8", 80, 128),
    quantized("weight_only_int4", 86, 64),
    quantized("llm.int8", 80),
    Case("stub", lambda x: quant.Stub()(paddle.tanh(x)), x=Fixed[2, 3]),
]
