"""Weights of 8 and 4 bits. Paddle's CPU kernel lays them out, and the twins get them plain."""

import numpy as np
import paddle
from paddle.nn import quant

from cases._gpu import gpu_case, in_half
from cases._transformer import rounded_away
from harness import PADDLE, Fixed, Values, Weight, legacy_op

ROWS, COLUMNS = 192, 32
X = Fixed[2, 3, ROWS].then(1, 1, ROWS).between(-0.25, 0.25).astype("float16")


def integers(bits):
    """The first row makes every scale 1."""
    levels = 2 ** (bits - 1) - 1
    matrix = np.random.RandomState(bits).randint(-levels, levels + 1, [ROWS, COLUMNS])
    matrix[0] = levels
    return matrix.astype("float32")


def stored(bits, arch):
    matrix = paddle.to_tensor(integers(bits).astype("float16"))
    return Values(quant.weight_quantize(matrix, f"weight_only_int{bits}", arch)[0].numpy())


def scales(bits, group_size):
    """With so few digits that a weight is exact in float16."""
    shape = [-(-ROWS // group_size), COLUMNS] if group_size > 0 else [COLUMNS]
    numbers = np.random.RandomState(0).randint(1, 8, shape) * 2.0 ** (-bits - 4)
    return Values(numbers.astype("float16" if PADDLE == 3 else "float32")).as_weight()


def real_weight(bits, group_size, scale):
    return paddle.assign(integers(bits)) * (
        scale.repeat_interleave(group_size, 0)[:ROWS] if group_size > 0 else scale
    )


def options_of(group_size):
    return {"group_size": group_size} if group_size > 0 else {}


def linear(bits, arch, group_size=-1, is_input=False):
    def program(x, weight, scale, bias):
        if PADDLE == 2 and bits == 4:  # Its Python fails to check the name of the type.
            ports = {"x": x, "weight": weight, "bias": bias, "weight_scale": scale}
            return legacy_op("weight_only_linear", "out", **ports, weight_dtype="int4", arch=arch)
        return quant.weight_only_linear(x, weight, bias, scale, f"int{bits}", arch, **options_of(group_size))

    def twin(x, weight, scale, bias):
        return x @ real_weight(bits, group_size, scale) + bias + 0 * weight.astype("float32").mean()

    weight = stored(bits, arch)
    return gpu_case(
        f"linear_int{bits}_sm{arch}{f'_groups_{group_size}' * (group_size > 0)}{'_of_input' * is_input}",
        "weight_only_linear",
        program,
        in_half(twin),
        only=3 if group_size > 0 else None,
        x=X,
        weight=weight if is_input else weight.as_weight(),
        scale=scales(bits, group_size),
        bias=Weight[COLUMNS].astype("float16"),
    )


def dequantized(bits, group_size=-1):
    def program(x, weight, scale):
        real = quant.weight_dequantize(weight, scale, f"weight_only_int{bits}", **options_of(group_size))
        return real.astype("float32") * x

    return gpu_case(
        f"dequantize_int{bits}{'_in_groups' * (group_size > 0)}",
        "weight_dequantize",
        program,
        lambda x, weight, scale: real_weight(bits, group_size, scale.astype("float32")) * x,
        only=3 if group_size > 0 else None,
        x=Fixed[1],
        weight=stored(bits, 80).as_weight(),
        scale=scales(bits, group_size),
    )


def llm_int8_twin(x, weight, scale, bias):
    is_outlier = (x.abs() > 2.9).astype("float32")
    ranges = (x.abs() * (1 - is_outlier)).max(-1, keepdim=True)
    is_apart = is_outlier.max([0, 1])
    weight = weight.astype("float32").t()
    coarse = rounded_away(x * 127 * (1 / ranges)) * (1 - is_apart)
    return (coarse @ weight * ranges / 127 + (x * is_apart) @ weight) * scale + bias


CASES = [
    *(linear(bits, arch) for bits in (8, 4) for arch in (70, 75, 80, 86)),
    *([linear(8, 89), linear(4, 90)] if PADDLE == 3 else []),
    *(linear(bits, 80, size) for bits in (8, 4) for size in (64, 128)),
    linear(4, 70, 64),
    *(linear(bits, arch, is_input=True) for bits in (8, 4) for arch in (70, 80)),
    *(dequantized(bits, size) for bits in (8, 4) for size in (-1, 64)),
    gpu_case(
        "linear_of_another_maker",
        "weight_only_linear",
        lambda x, weight, scale: quant.weight_only_linear(x, weight, None, scale, "int8", 92),
        None,
        only=3,
        refused="arch = 92",
        x=X,
        weight=stored(8, 80).as_weight(),
        scale=scales(8, -1),
    ),
    gpu_case(
        "llm_int8_linear",
        "llm_int8_linear",
        lambda x, weight, scale, bias: quant.llm_int8_linear(x, weight, bias, scale, 2.9),
        in_half(llm_int8_twin),
        x=X.between(-3, 3),
        weight=Values(integers(8).T.astype("int8")).as_weight(),
        scale=Weight[COLUMNS].between(0.001, 0.002),
        bias=Weight[COLUMNS].astype("float16"),
    ),
]
