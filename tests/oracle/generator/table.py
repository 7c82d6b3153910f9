"""The operators that programs are drawn from.

A row's template is an expression. `<<a|b>>` is a choice, and `{hole}` is a method of generator.holes.Holes.
A draw that Paddle rejects is drawn again, so a row need not rule out every misfit.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any

from generator.program import Rounding
from harness import PADDLE

LETTERS = {"float32": "f", "float64": "d", "int64": "i", "int32": "i", "bool": "b"}
LETTERS |= dict.fromkeys(["uint8", "int8", "int16"], "n")
NARROW = "n" if PADDLE == 3 else ""  # Paddle 2 runs many operators on these, but saves few.
FLOATS, WIDE = "fd", "fdi"
INTEGERS, NUMBERS, ANY = "i" + NARROW, WIDE + NARROW, WIDE + "b" + NARROW

VECTORS, MATRICES, IMAGES = range(1, 6), range(2, 6), [4]


@dataclass(frozen=True)
class Row:
    template: str
    types: str  # Those of {x}, as LETTERS.
    ranks: Container[int] = range(6)
    needs: str = ""  # This and the rest are as in generator.program.Step.
    rounding: Rounding = Rounding.NONE
    takes_infinity: bool = True
    takes_nothing: bool = False
    needs_pixels: bool = False


@dataclass(frozen=True)
class Family:
    weight: int
    neighbours: str  # The families that follow it more often, as optimisers rewrite such pairs.
    rows: list[Row]
    has_images: bool = False


def rows(*templates: str, types: str, **traits: Any) -> list[Row]:
    return [Row(template, types, **traits) for template in templates]


EXACT_ON_FEW_BITS = {"rounding": Rounding.POLYNOMIAL}
ROUNDS = {"rounding": Rounding.RELATIVE}
CANCELS = {"rounding": Rounding.ABSOLUTE}
# These mix elements, so whether an infinity meets a zero depends on the implementation.
SUMS = {"rounding": Rounding.POLYNOMIAL, "takes_infinity": False}
BLENDS = {"rounding": Rounding.RELATIVE, "takes_infinity": False}
SPREADS = {"rounding": Rounding.SPREAD, "takes_infinity": False}

ARITHMETIC = [
    *rows(
        "{x} <<+|-|*>> {y}",
        "{x} <<+|-|*>> {y}",
        "{y} <<+|-|*>> {x}",
        "{x} <<+|-|*>> {c}",
        "<<{c} - {x}|-{x}|paddle.square({x})|{x} * {x}>>",
        "paddle.scale({x}, {c}, {c:2}, {flag})",
        types=NUMBERS,
        **EXACT_ON_FEW_BITS,
    ),
    Row("paddle.add_n([{x}, {twin}<<|, {twin:2}>>])", WIDE, **EXACT_ON_FEW_BITS),
    Row("paddle.lerp({x}, {y}, {c})", FLOATS, **SUMS),
    Row("paddle.pow({x}, <<0|1|2|3>>)", "i", needs="within({x}, -999, 999)"),
    Row("paddle.pow({x}, {y})", "i", needs="within({x}, -9, 10) and within({y}, 0, 9)"),
    Row("paddle.pow({x}, <<0|1|2|2|3|-1|-2|0.5|-0.5|1.5>>)", FLOATS, **BLENDS),
    Row("paddle.pow({x}, {y})", "f", **BLENDS),
    *rows(
        "paddle.<<maximum|minimum>>({x}, {y})",
        "paddle.<<maximum|minimum>>({y}, {x})",
        "paddle.clip({x}, <<None|-1|0|0|1>>, <<None|1|2|6>>)",
        "paddle.<<abs|abs|sign>>({x})",
        types=WIDE,
    ),
    Row("paddle.<<fmax|fmin>>({x}, {y})", FLOATS),
    Row("paddle.<<floor|ceil|round|trunc>>({x})", FLOATS),
    Row("paddle.bitwise_<<and|or|xor>>({x}, {y})", INTEGERS),
    Row("paddle.bitwise_not({x})", INTEGERS),
    Row("paddle.bitwise_<<left|right>>_shift({x}, {y})", INTEGERS, needs="within({y}, 0, 7)"),
    # Paddle 2's nextafter reads past an operand that it should broadcast.
    Row(
        "paddle.{one_of:heaviside;copysign;nextafter}({x}, {y})",
        FLOATS,
        needs="{y}.all() and ({y}.shape == {x}.shape"
        " or '{one_of:heaviside;copysign;nextafter}' != 'nextafter')",
    ),
]

DIVISION = [
    Row("{x} / {y}", FLOATS, needs="divides({x}, {y})", **ROUNDS),
    Row("{y} / {x}", FLOATS, needs="divides({y}, {x})", **ROUNDS),
    Row("<<1 / {x} * {y}|{y} * (1 / {x})>>", FLOATS, needs="divides({x}, {x})", **ROUNDS),
    Row("{x} / <<1|-1|2|3|6|0.5|255>>", WIDE, **ROUNDS),
    Row("<<1 / {x}|{c} / {x}|paddle.reciprocal({x})>>", FLOATS, needs="divides({x}, {x})", **ROUNDS),
    Row("paddle.<<floor_divide|remainder>>({x}, {y})", NUMBERS, needs="divides({x}, {y})", **SUMS),
    Row("paddle.<<floor_divide|remainder|divide>>({y}, {x})", "i", needs="divides({y}, {x})"),
    Row("{x} <<//|%>> <<1|-1|2|2|-2|3|7>>", "fi", needs="divides({x}, -1)", **SUMS),
    Row("paddle.divide({x}, {y}, rounding_mode='trunc')", "i", needs="divides({x}, {y})"),
    *rows(
        "paddle.<<log|log|log|log2|log10|log1p>>({x})",
        "paddle.log(paddle.abs({x})<<| + 1| + 1e-6>>)",
        types=FLOATS,
        **ROUNDS,
    ),
    # Paddle's root of infinity depends on the element's position.
    Row("paddle.<<sqrt|rsqrt>>(<<{x}|paddle.abs({x})|paddle.abs({x}) + 1e-6>>)", FLOATS, **BLENDS),
]

ACTIVATION = [
    Row("F.<<relu|relu|relu6|hardtanh>>({x})", FLOATS),
    Row("<<paddle.clip(F.relu({x}), {c}, 100.0)|F.relu(paddle.clip({x}, -2.0, {c}))>>", FLOATS),
    Row("F.<<hardshrink|thresholded_relu>>({x}, <<0.5|1.0>>)", FLOATS),
    Row(
        "F.dropout({x}, 0.25, training=False, mode=<<'upscale_in_train'|'downscale_in_infer'>>)",
        "f",
        **ROUNDS,
    ),
    *rows(
        "F.<<sigmoid|sigmoid|tanh|silu|swish>>({x})",
        "paddle.<<exp|exp|expm1>>({x})",
        types=FLOATS,
        **ROUNDS,
    ),
    Row("F.leaky_relu({x}, <<0.0|0.1|1.0|-1.0|2.0>>)", FLOATS, **BLENDS),
    Row("F.softmax({x}, {axis})", FLOATS, VECTORS, **ROUNDS),
    Row("F.log_softmax({x}, {axis})", FLOATS, VECTORS, **CANCELS),
    *rows(
        "F.<<hardswish|hardsigmoid|softsign|softshrink>>({x})",
        "paddle.<<sin|cos|tan|asin|acos|atan|sinh|cosh|asinh|acosh|atanh|erf|stanh>>({x})",
        "paddle.<<erfinv|logit|i0|i0e|i1|i1e>>({x})",
        "paddle.atan2({x}, {y})",
        "{x} * F.sigmoid(<<{x}|{x} * 1.702|{y}>>)",
        "{x} * <<F.relu6({x} + 3) / 6|F.hardsigmoid({x})|paddle.clip({x} + 3, 0, 6) / <<6|5>> >>",
        types="f",
        **ROUNDS,
    ),
    *rows(
        "F.<<elu|selu|celu|softplus|log_sigmoid|mish|tanhshrink>>({x})",
        "F.gelu({x}, {flag})",
        "paddle.<<lgamma|digamma>>({x})",
        "0.5 * {x} * (1 + paddle.erf({x} / <<1.4142135|1.4142135|1.41>>))",
        types="f",
        **CANCELS,
    ),
    Row("F.prelu({x}, {weight:<<1|s[1]>>})", "f", MATRICES, **BLENDS),
]

COMPARISON = [
    *rows(
        "paddle.<<equal|not_equal|less_than|less_equal|greater_than|greater_equal>>({x}, {y})",
        "{x} << == | != | < | <= | > | >= >> {c}",
        types=ANY,
    ),
    Row("paddle.<<isfinite|isinf|isnan>>({x})", WIDE),
    Row("paddle.<<isclose|allclose>>({x}, {twin}, <<0.0|0.3>>, <<1e-08|0.3>>)", FLOATS, takes_infinity=False),
    Row("paddle.equal_all({x}, {twin})", "fib"),
]

LOGIC = [
    Row("paddle.logical_<<and|or|xor>>({x}, {y})", "b"),
    Row("paddle.logical_not({x})", "bfi"),
    Row("paddle.bitwise_<<and|or|xor>>({x}, {y})", "b"),
    Row("paddle.where({mask}, <<{x}, {y}|{y}, {x}>>)", WIDE),
    Row("paddle.where(<<{x} > {c}|{x} == {c}|paddle.logical_not({mask})>>, <<{x}, {y}|{y}, {x}>>)", WIDE),
    Row("paddle.where({x}, <<1.0, 0.0|0.0, -np.inf|1, 0|-1, 2>>)", "b"),
    Row("paddle.masked_fill({x}, {mask}, {c})", WIDE),
    Row("paddle.masked_fill({x}, {mask}, <<-np.inf|-1e9>>)", FLOATS),
    Row("paddle.masked_select({x}, <<{flags:*s}|{x} > {c}>>)", WIDE, VECTORS),
    Row("{x}[{flags:s[0]}]", WIDE, VECTORS),
    Row("paddle.nonzero({x})", "fib", VECTORS),
]

CAST = [
    Row("paddle.cast({x}, {type})", ANY, needs="fits({x}, {type})"),
    Row("paddle.cast({x}, {type})", ANY, needs="fits({x}, {type})"),
    Row("paddle.cast(paddle.cast({x}, {type}), {own_type})", "fib", needs="within({x}, 0, 127)"),
    Row(
        "paddle.cast(paddle.cast({x}, <<'bool'|'float32'|'int32'|'uint8'>>), 'int64')",
        "i",
        needs="fits({x} * 2.0, 'int64')",
    ),
    Row("paddle.cast({x}, 'float32')", "dinb"),
]

LENGTHS = [
    *rows(
        "paddle.shape({x})<<||[{axis}]|[{axis}]|[1:]|[:1]|[::-1]>>",
        "paddle.shape({x})[{axis}] <<+|-|*|//|%>> <<1|2|3>>",
        "paddle.<<numel|numel|is_empty>>({x})",
        "paddle.prod(paddle.shape({x}))",
        "paddle.arange(<<0|0|1|-1>>, paddle.shape({x})[{axis}], <<1|1|2>>, <<'int64'|'int32'|'float32'>>)",
        "paddle.arange(paddle.shape({x})[{axis}], <<0|-1>>, <<-1|-2>>, 'int64')",
        "paddle.full(<<paddle.shape({x})|[{length}, 2]|[{length}]>>, {c}, {own_type})",
        "paddle.eye(paddle.shape({x})[{axis}]<<|, 3>>)",
        types="fdib",
        ranks=VECTORS,
        takes_nothing=True,
    ),
    Row("<<paddle.zeros_like({x})|paddle.ones_like({x})|paddle.full_like({x}, {c})>>", "fdib"),
    Row(
        "paddle.linspace(<<0|-1>>, <<1|0|5>>, paddle.shape({x})[{axis}].astype('int32'))",
        "fi",
        VECTORS,
        **CANCELS,
    ),
    Row("{x} <<+|*|/>> paddle.shape({x})[{axis}].astype({own_type})", "f", VECTORS, **ROUNDS),
    # Values that are lengths.
    Row("paddle.arange({x})", "i", [0], "within({x}, -9, 30)"),
    Row("paddle.full(<<[{x}]|[2, {x}]>>, <<0|1|-1>>, 'float32')", "i", [0], "within({x}, 0, 30)"),
    Row("paddle.ones({x})", "i", [1], "within({x}, 0, 7) and {x}.size < 5"),
    Row("F.sequence_mask({x}, <<None|4>>)", "i", [1, 2], "within({x}, 0, 30)"),
    Row("F.one_hot({x}, 10)", "i", range(3), "within({x}, 0, 10)"),
    Row("paddle.bincount({x}, minlength=<<0|4>>)", "i", [1], "within({x}, 0, 30)"),
]

RESHAPING = [
    Row("paddle.reshape({x}, {new_shape})", ANY),
    Row("paddle.reshape({x}, {new_shape})", ANY),
    Row("paddle.unsqueeze({x}, <<{new_axis}|{new_axis}|[0, -1]>>)", ANY),
    Row("paddle.assign({x})", "fdib"),
    *rows(
        "paddle.reshape({x}, paddle.shape({twin}))",
        "paddle.flatten({x}<<|, {front_axis}|, 0, {axis}>>)",
        "paddle.transpose({x}, {order})",
        "paddle.transpose({x}, {order})",
        types=ANY,
        ranks=VECTORS,
    ),
    Row(
        "paddle.squeeze({x}, {number:[axis for axis, n in enumerate(s) if n == 1]})",
        ANY,
        VECTORS,
        "{x}.shape == {number:s}",
    ),
    Row("paddle.squeeze({x}, {axis})", ANY, VECTORS, "{x}.shape[{axis}] == 1"),
]

JOINING = [
    *rows(
        "paddle.concat(<<[{x}, {tensor:*s[:a], <<1|2|0|s[a]>>, *s[a + 1 :]}]|[{twin}, {x}]|[{x}]>>, {axis})",
        "paddle.concat([{tensor:*s[:a], 1, *s[a + 1 :]}, {x}, {twin}], {axis})",
        types="fdib",
        ranks=VECTORS,
        takes_nothing=True,
    ),
    Row("paddle.stack([{x}<<|, {twin}|, {twin}, {x}>>], {new_axis})", WIDE),
    *rows(
        "paddle.tile({x}, [<<|2, |1, >>{each_axis:1;1;2}])",
        "paddle.expand({x}, [<<|2, |1, >>{each_axis:-1;-1;1;3}])",
        "paddle.expand_as({x}, {tensor:<<|2, >>*[3 if n == 1 else n for n in s]})",
        "paddle.broadcast_to({y}, paddle.shape({x}))",
        "paddle.broadcast_tensors([{x}, {y}])[<<0|1>>]",
        types="fib",
        ranks=VECTORS,
    ),
    Row("paddle.repeat_interleave({x}, <<1|2|3>>, <<{axis}|{axis}|None>>)", WIDE, VECTORS),
    Row("paddle.repeat_interleave({x}, {index:3; s[a]}, {axis})", WIDE, VECTORS),
    Row("paddle.meshgrid({x}, {tensor:<<1|3|s[0]>>})[<<0|1>>]", WIDE, [1]),
]

SLICING = [
    *rows("{x}[{subscript}]", "{x}[{subscript}]", "{x}[{subscript}]", types="fdib", ranks=VECTORS),
    *rows(
        "paddle.slice({x}, [{front_axis}], [<<0|1|-1|-2|{length} // 2>>],"
        " [<<1|-1|2147483647|{length}|{length} - 1>>])",
        "paddle.strided_slice({x}, [{front_axis}], [<<0|1>>], [<<-1|3|100>>], [<<1|2>>])",
        "paddle.split({x}, <<1|2|3>>, {axis})[<<0|-1>>]",
        "paddle.<<unbind|unstack>>({x}, {axis})[{number:s[a] - 1}]",
        "paddle.flip({x}, {axis})",
        "paddle.roll({x}, <<0|1|-1|2|7>>, <<{axis}|{axis}|None>>)",
        "paddle.static.setitem({x}.clone(), np.s_[{subscript}], <<{c}|{tensor:1}|{tensor:s[-1]}>>)",
        types=WIDE,
        ranks=VECTORS,
    ),
    *rows(
        "paddle.<<tril|triu>>({x}, <<0|0|1|-1|5>>)",
        "paddle.diagonal({x}, <<0|0|1|-1>>, {axis}, {other_axis})",
        types="fib",
        ranks=MATRICES,
    ),
    Row(
        "paddle.split({x}, <<[1, -1]|[-1, 1]|[1, -1, 0]>>, {axis})[<<0|1>>]",
        WIDE,
        VECTORS,
        "{x}.shape[{axis}]",
    ),
    Row(
        "paddle.strided_slice({x}, [{front_axis}], [<<-1|2|100>>], [<<0|-3|-100>>], [<<-1|-2>>])",
        WIDE,
        VECTORS,
        "{x}.shape[{front_axis}]",
    ),
    Row("paddle.crop({x}, [{each_axis:-1;-1;1}], [{each_axis:0;0;1}])", WIDE, VECTORS),
    Row("paddle.diag({x}, <<0|1|-1>>)", WIDE, [1, 2]),
    Row("paddle.diag_embed({x}, <<0|1|-1>>, 0, 1)", WIDE, [1, 2]),
]

PADDING = [
    Row("F.pad({x}, [{each_axis:0, 0;0, 0;1, 0;0, 1;1, 2}], value=<<0.0|0.0|1.0|-1.0>>)", WIDE, VECTORS),
    *rows(
        "F.pad({x}, <<[1, 1, 1, 1]|[0, 1, 0, 1]|[2, 0, 1, 0]|[0, 0, 0, 0]>>, value=<<0.0|0.0|-1.0|-np.inf>>)",
        "F.pad({x}, <<[1, 1, 1, 1]|[0, 1, 0, 1]|[1, 0, 0, 0]>>, <<'reflect'|'replicate'|'circular'>>)",
        types="f",
        ranks=IMAGES,
        needs_pixels=True,
    ),
    Row(
        "F.pad({x}, <<[1, 1]|[0, 2]>>, <<'constant'|'reflect'|'replicate'>>, data_format='NCL')",
        "fi",
        [3],
        needs_pixels=True,
    ),
]

INDEXING = [
    *rows(
        "paddle.<<gather|index_select>>({x}, {any_index:s[a]; <<1|3|s[0]>>}, {front_axis})",
        "paddle.gather({x}, {index:s[a];}, {front_axis})",
        "paddle.gather({x}, paddle.arange(<<0, {length}|1, {length} - 1|{length} - 1, -1, -1>>),"
        " {front_axis})",
        "paddle.gather_nd({x}, {index:s[0]; <<2, 1|1|s[0], 1>>})",
        "paddle.take_along_axis({x}, {index:s[a]; *s[:a], <<1|2>>, *s[a + 1 :]}, {axis})",
        "{x}[{any_index:s[0]; <<2|2, 2|1>>}]",
        "paddle.put_along_axis({x}, {index:s[a]; *s[:a], 1, *s[a + 1 :]},"
        " {tensor:*s[:a], 1, *s[a + 1 :]}, {axis})",
        types=WIDE,
        ranks=VECTORS,
    ),
    *rows(
        "paddle.scatter({x}, {index:s[0]; 2}, {tensor:2, *s[1:]}, {flag})",
        "paddle.scatter_nd_add({x}, {index:s[0]; 3, 1}, {tensor:3, *s[1:]})",
        "paddle.index_add({x}, {index:s[a]; 2}, {front_axis}, {tensor:*s[:a], 2, *s[a + 1 :]})",
        "paddle.index_put({x}, [{index:s[0]; 1}], {tensor:1, *s[1:]}, {flag})",
        "paddle.put_along_axis({x}, {index:s[a]; *s}, {twin}, {axis}, <<'add'|'mul'|'amax'|'amin'>>)",
        types=WIDE,
        ranks=VECTORS,
        **SUMS,
    ),
    Row("paddle.gather_nd({x}, {index:min(s[:2]); <<3, 2|2>>})", WIDE, MATRICES),
    Row("paddle.multiplex([{x}, {twin}], {index:2; s[0], 1})", WIDE, MATRICES),
    Row(
        "F.cross_entropy({x}, {index:s[1]; s[0]}.astype('int64'), reduction='none')",
        "f",
        [2],
        "within({x}, -30, 30)",
        **CANCELS,
    ),
    Row("paddle.index_sample({x}, {index:s[1]; s[0], 2})", WIDE, [2]),
    Row("F.embedding({any_index:s[0]; <<3|2, 2>>}, {x}<<||, {number:s[0] - 1}>>)", FLOATS, [2]),
    Row("paddle.gather(paddle.arange(10.0, 20.0), {x})", "i", [0, 1], "within({x}, 0, 10)"),
]

REDUCTION = [
    Row("paddle.sum({x}, {axes}, keepdim={flag})", "fdib", takes_nothing=True, **EXACT_ON_FEW_BITS),
    Row("paddle.sum({x}, {axes}, keepdim={flag})", "fdib", takes_nothing=True, **EXACT_ON_FEW_BITS),
    # Whether a zero meets a product that has overflowed depends on the order.
    Row(
        "paddle.prod({x}, {axes}, keepdim={flag})",
        WIDE,
        needs="{x}.dtype.kind != 'f' or {x}.all() or np.log(np.abs({x}).clip(1)).sum() < 88",
        takes_nothing=True,
        **SUMS,
    ),
    Row("paddle.mean({x}, {axes}, {flag})", FLOATS, **ROUNDS),
    Row("paddle.<<max|min|max|min|amax|amin>>({x}, {axes}, {flag})", WIDE),
    Row("paddle.<<all|any>>({x}, {axes}, {flag})", "b", takes_nothing=True),
    Row("paddle.<<argmax|argmin>>({x}, <<{axis}|{axis}|None>>, {flag}<<|, 'int32'>>)", WIDE, VECTORS),
    Row("paddle.count_nonzero({x}, {axes}, {flag})", "fi", VECTORS),
    Row("paddle.logsumexp({x}, {axes}, {flag})", FLOATS, range(5), takes_infinity=False, **CANCELS),
    Row("paddle.<<var|std>>({x}, {axes}, False, {flag})", FLOATS, VECTORS, **BLENDS),
    Row("paddle.linalg.norm({x}, <<1|2|2|np.inf|0|3>>, {axis}, {flag})", "f", VECTORS, **BLENDS),
    Row("paddle.dist({x}, {y}, <<1|2|np.inf>>)", "f", VECTORS, **BLENDS),
    Row("<<paddle.cumsum({x}, <<{axis}|None>>)|paddle.cumprod({x}, {axis})>>", WIDE, VECTORS, **SUMS),
    Row("paddle.logcumsumexp({x}, {axis})", "f", VECTORS, takes_infinity=False, **CANCELS),
    Row("paddle.<<cummax|cummin>>({x}, {axis})[<<0|1>>]", WIDE, VECTORS),
    Row("paddle.trace({x}, <<0|1|-1>>, {axis}, {other_axis})", WIDE, MATRICES, **SUMS),
]

SORTING = [
    *rows(
        "paddle.sort({x}, {axis}, {flag})",
        "paddle.topk({x}, <<1|2|{length}>>, {axis}, {flag})[0]",
        "paddle.kthvalue({x}, <<1|2>>, {axis}, {flag})[0]",
        "paddle.unique({x}, return_inverse=True, return_counts=True)[<<0|1|2>>]",
        "paddle.unique_consecutive({x}, return_counts=True)[<<0|1>>]",
        "paddle.searchsorted(paddle.sort({tensor:4}), {x}, right={flag})",
        types=WIDE,
        ranks=VECTORS,
        takes_infinity=False,
    ),
    *rows(
        "paddle.argsort({x}, {axis}, {flag})",
        "paddle.topk({x}, <<1|2>>, {axis}, {flag})[1]",
        types=WIDE,
        ranks=VECTORS,
        needs="distinct({x}, {axis})",
    ),
    Row("paddle.<<median|nanmedian>>({x}, {axis}, {flag})", FLOATS, VECTORS, **SUMS),
    Row("paddle.mode({x}, {axis}, {flag})[0]", WIDE, VECTORS),
]

PRODUCTS = [
    # Paddle 3 multiplies integer matrices in float32, and Paddle 2 cannot save that.
    Row(
        "paddle.matmul({x}, {tensor:s[-1], 2})",
        "i" if PADDLE == 3 else "f",
        VECTORS,
        "within({x}, -999, 999) and within({tensor:s[-1], 2}, -999, 999)",
        **SUMS,
    ),
    *rows(
        "paddle.matmul({x}, {tensor:<<s[-1], 3|s[-1], 1|s[-1]|2, s[-1], 2>>})",
        "paddle.matmul({x}, {tensor:<<2|1|*s[:-1]>>, s[-1]}, transpose_y=True)",
        "paddle.matmul({x}, {twin}, <<True, False|False, True>>)",
        types=FLOATS,
        ranks=VECTORS,
        **SUMS,
    ),
    *rows(
        "F.linear({x}, {weight:s[-1], 3}<<|, {weight:3}>>)",
        "paddle.matmul({tensor:2, s[-2]}, {x})",
        "paddle.einsum(<<'...i,...i->...'|'...ij,...kj->...ik'|'...ij,...ij->...j'>>, {x}, {twin})",
        "paddle.matmul(F.softmax(paddle.matmul({x}, {twin}, transpose_y=True) * <<0.5|1.0>>), {twin:2})",
        types="f",
        ranks=MATRICES,
        **BLENDS,
    ),
    Row("paddle.addmm({tensor:<<1|s[0]>>, 3}, {x}, {tensor:s[1], 3}, {c}, {c:2})", FLOATS, [2], **SUMS),
    Row(
        "paddle.matmul(paddle.transpose({x}, {order}), paddle.transpose({x}, {order}), False, True)",
        "f",
        MATRICES,
        **SUMS,
    ),
    Row("paddle.as_real(paddle.fft.<<fft|rfft>>({x}, axis={axis}))", "f", range(1, 5), **SPREADS),
    Row("paddle.mv({x}, {tensor:s[1]})", FLOATS, [2], **SUMS),
    Row("paddle.bmm({x}, {tensor:s[0], s[2], 2})", FLOATS, [3], **SUMS),
    Row("paddle.<<dot|kron>>({x}, {twin})", WIDE, [1, 2], **SUMS),
]

BATCH_NORM = Row(
    "F.batch_norm({x}, {weight:s[1]}, {positive_weight:s[1]}, {weight:s[1]#2}, {weight:s[1]#3})",
    "f",
    MATRICES,
    "{x}.shape[1] == {number:s[1]}",
    **BLENDS,
)

NORMALIZATION = [
    *rows(
        "F.layer_norm({x}, {number:s[-1]}<<|, {weight:s[-1]}, {weight:s[-1]#2}>>)",
        "({x} - {x}.mean(-1, True)) / paddle.sqrt((({x} - {x}.mean(-1, True)) ** <<2|2|4>>).mean(-1, True)"
        " + 1e-5)<<| * {y}| * {y} + {y:2}>>",
        types="f",
        ranks=MATRICES,
        needs="varies({x}, -1)",
        **BLENDS,
    ),
    *rows(
        "F.normalize({x}, <<1|2|2>>, {axis})",
        "{x} * paddle.rsqrt(paddle.mean({x} <<* {x}|** 2>>, {axis}, True) + 1e-6)<<| * {y}>>",
        "{x} / paddle.sqrt(({x} ** <<2|2|4>>).mean(-1, <<True|True|False>>) + 0.5) * {y}",
        types="f",
        ranks=MATRICES,
        **BLENDS,
    ),
    BATCH_NORM,
    replace(BATCH_NORM, ranks=[3, 4]),
    Row("F.local_response_norm({x}, {number:min(3, *s)})", "f", [3, 4], **BLENDS),
    *rows(
        "F.instance_norm({x}, weight={weight:s[1]}, bias={weight:s[1]#2})",
        "F.group_norm({x}, <<1|2|{number:s[1]}>>, 1e-5, {weight:s[1]}, {weight:s[1]#2})",
        types="f",
        ranks=[3, 4],
        needs="varies({x}, 2)",
        **BLENDS,
    ),
]

WINDOW = "<<1|2|2|3|(1, 2)>>, <<1|2|None>>, <<0|0|1>>"
STRIDE_AND_PADDING = "<<1|1|2>>, <<0|1|'SAME'|[0, 1, 0, 1]>>"

WINDOWS = [
    *rows(
        "F.conv2d({x}, {weight:2, s[1], <<1, 1|3, 3|2, 1>>}, <<None|{weight:2}>>, "
        + STRIDE_AND_PADDING
        + ")",
        "F.conv2d({x}, {weight:2, s[1], <<1, 1|2, 2>>}, <<None|{weight:2}>>, 1, <<0|1>>, <<1|2>>)",
        "F.conv2d({x}, {weight:s[1], 1, 3, 3}, None, " + STRIDE_AND_PADDING + ", groups={number:s[1]})",
        "F.conv2d({x}, {weight:2, s[3], 2, 2}, None, 1, <<0|1>>, data_format='NHWC')",
        "F.conv2d_transpose({x}, {weight:s[1], 2, <<2, 2|3, 1>>}, <<None|{weight:2}>>, <<1|2>>, <<0|1>>)",
        types="f",
        ranks=IMAGES,
        **SUMS,
    ),
    Row(
        "F.conv1d({x}, {weight:2, s[1], <<1|2|3>>}, <<None|{weight:2}>>, <<1|2>>, <<0|1>>)", "f", [3], **SUMS
    ),
    *rows(
        "F.max_pool2d({x}, " + WINDOW + ", ceil_mode={flag})",
        "F.max_pool2d({x}, " + WINDOW + ", ceil_mode={flag})",
        "F.max_pool2d({x}, 2, <<1|2>>, return_mask=True)[<<0|1>>]",
        "F.adaptive_max_pool2d({x}, <<1|2|(1, 3)>>)",
        "F.unfold({x}, <<1|2|[1, 2]>>, <<1|2>>, <<0|1>>)",
        "F.interpolate({x}, <<scale_factor=1|scale_factor=2|scale_factor=0.5|size=[3, 4]|size=[1, 1]>>)",
        "F.<<pixel_shuffle|pixel_unshuffle|channel_shuffle>>({x}, <<1|2|2>>)",
        "F.maxout({x}, 2)",
        types="f",
        ranks=IMAGES,
        takes_infinity=False,
    ),
    *rows(
        "F.avg_pool2d({x}, " + WINDOW + ", {flag}, {flag:2})",
        "F.adaptive_avg_pool2d({x}, <<1|1|2|(3, 1)>>)",
        types="f",
        ranks=IMAGES,
        **BLENDS,
    ),
    *rows(
        "F.interpolate({x}, <<scale_factor=<<1|2>>|size=[3, 4]|size=[1, 1]"
        "|size=paddle.shape({x})[2:] + 1>>, mode=<<'bilinear'|'bilinear'|'bicubic'>>, align_corners={flag})",
        "F.grid_sample({x}, {tensor:s[0], 2, 2, 2} / 2, 'bilinear', <<'zeros'|'border'>>, {flag})",
        types="f",
        ranks=IMAGES,
        **SPREADS,
    ),
    Row("F.<<max|avg>>_pool1d({x}, <<2|3>>, <<1|2>>, <<0|1>>, ceil_mode={flag})", "f", [3], **BLENDS),
    Row(
        "F.interpolate({x}, [<<1|4>>], mode='linear', align_corners={flag}, data_format='NCW')",
        "f",
        [3],
        **SPREADS,
    ),
    Row("F.conv3d({x}, {weight:2, s[1], 1, 2, 2}, None, 1, <<0|1>>)", "f", [5], **SUMS),
    Row("F.<<max|avg>>_pool3d({x}, 2, <<1|2>>, <<0|1>>, ceil_mode={flag})", "f", [5], **BLENDS),
]
WINDOWS = [replace(row, needs_pixels=True) for row in WINDOWS]

LOSSES = [
    Row(
        "F.smooth_l1_loss({x}, {twin}, 'none', <<1.0|0.5>>)", FLOATS, VECTORS, takes_infinity=False, **CANCELS
    ),
    *rows(
        "F.binary_cross_entropy_with_logits({x}, F.sigmoid({twin}), reduction='none')",
        "F.binary_cross_entropy(F.sigmoid({x}), F.sigmoid({twin}), reduction='none')",
        "F.kl_div({x}, F.sigmoid({twin}), 'none')",
        "F.log_loss(F.sigmoid({x}).reshape([-1, 1]), F.sigmoid({twin}).reshape([-1, 1]))",
        types="f",
        ranks=VECTORS,
        needs="within({x}, -4, 4)",
        takes_infinity=False,
        **CANCELS,
    ),
    Row(
        "F.nll_loss({x}, {index:s[1]; s[0]}.astype('int64'), reduction='none')",
        FLOATS,
        [2],
        takes_infinity=False,
    ),
    Row("paddle.incubate.identity_loss({x}, <<0|1|2>>)", FLOATS, VECTORS, **BLENDS),
]


def derivative(function: str) -> str:
    """By `t`, which is {x}. The sine gives each element of the function's result a weight of its own."""
    watched = f"setattr(t, 'stop_gradient', False) or paddle.sin({function})"
    gradients = "(paddle.grad if paddle.in_dynamic_mode() else paddle.static.gradients)"
    return f"(lambda t: {gradients}([{watched}], [t])[0])(paddle.assign({{x}}))"


# These have no kinks, at which the derivative would be a convention.
DIFFERENTIATED = [
    "paddle.<<tanh|exp|cos|atan|erf|square|expm1>>(t)",
    "F.<<sigmoid|silu|softplus|gelu>>(t)",
    "<<t + t * t|t - t.exp()|t / (t * t + 1)>>",
    "paddle.<<log|sqrt|rsqrt|reciprocal>>(t * t + 1)",
    "F.<<softmax|log_softmax>>(t, {axis})",
    "paddle.<<sum|mean>>(t, {axis}, keepdim={flag})",
    "<<paddle.transpose(t, {order})|t.reshape([-1])|t.unsqueeze({new_axis})|t[..., :1]>>",
    "paddle.<<concat|stack>>([t, t * 2], {front_axis})",
    "paddle.matmul(t, t, transpose_y=True)",
]
DERIVATIVES = rows(
    *map(derivative, DIFFERENTIATED),
    types="f",
    ranks=range(1, 5),
    needs="{x}.size and within({x}, -3, 3)",
    takes_infinity=False,
    **CANCELS,
)

EDGES = "{index:s[0]; 3}.astype('int64'), {index:s[0]; 3,}.astype('int64')"
GRAM = "paddle.matmul({x}, {x}, transpose_y=True)"
# The elements of {x} at the first places of a matrix, and of an image with one channel.
PLACES = "paddle.to_tensor({})[:, : paddle.shape({{x}})[0]]"
SPARSE = (
    "paddle.sparse.sparse_coo_tensor("
    + PLACES.format([[0, 0, 1, 2, 2, 2], [0, 2, 1, 0, 1, 3]])
    + ", {x}, [3, 4])"
)
PIXELS = (
    "paddle.sparse.sparse_coo_tensor("
    + PLACES.format([[0] * 6, [0, 0, 1, 2, 2, 2], [0, 2, 1, 0, 1, 3]])
    + ", {x}.unsqueeze(1), [1, 3, 4, 1])"
)

STRUCTURES = [
    *rows(
        "paddle.geometric.send_u_recv({x}, " + EDGES + ", <<'sum'|'mean'|'max'|'min'>>)",
        "paddle.geometric.send_ue_recv({x}, {tensor:3, *s[1:]}, "
        + EDGES
        + ", <<'add'|'mul'>>, <<'sum'|'max'>>)",
        "paddle.geometric.send_uv({x}, {twin}, " + EDGES + ", <<'add'|'mul'>>)",
        types=FLOATS,
        ranks=[2, 3],
        needs="{x}.size",
        **BLENDS,
    ),
    *rows(
        "paddle.linalg.<<svd({x})[1]|svdvals({x})>>" if PADDLE == 3 else "paddle.linalg.svd({x})[1]",
        "paddle.linalg.<<eigvalsh(" + GRAM + ")|eigh(" + GRAM + ")[0]>>",
        "paddle.linalg.matrix_rank({x}, 0.3)",
        types=FLOATS,
        ranks=[2, 3],
        needs="{x}.size and within({x}, -99, 99)",
        **SPREADS,
    ),
]
if PADDLE == 3:  # Paddle 2 saves few of these.
    STRUCTURES += rows(
        "paddle.sparse.<<abs|asinh|atan|expm1|neg|sin|sinh|square|tanh|coalesce>>(" + SPARSE + ").to_dense()",
        "paddle.sparse.nn.functional.<<relu|relu6|leaky_relu|softmax>>(" + SPARSE + ").to_dense()",
        "paddle.sparse.<<add|subtract|multiply>>("
        + SPARSE
        + ", "
        + SPARSE.replace("{x}", "{twin}")
        + ").to_dense()",
        "paddle.sparse.sum(" + SPARSE + ", <<0|1>>).to_dense()",
        "paddle.sparse.transpose(" + SPARSE + ", [1, 0]).to_dense()",
        "paddle.sparse.reshape(" + SPARSE + ", [2, -1]).to_dense()",
        "paddle.sparse.nn.functional.<<conv2d|subm_conv2d>>(" + PIXELS + ", {weight:3, 3, 1, 2}).to_dense()",
        types="f",
        ranks=[1],
        needs="0 < {x}.size < 7 and within({x}, -30, 30)",
        **BLENDS,
    )

FAMILIES = {
    "arithmetic": Family(12, "arithmetic arithmetic division cast reduction products windows", ARITHMETIC),
    "division": Family(6, "arithmetic arithmetic division cast", DIVISION),
    "activation": Family(7, "division division arithmetic activation sorting", ACTIVATION),
    "comparison": Family(4, "logic logic cast reduction", COMPARISON),
    "logic": Family(5, "logic cast reduction indexing reshaping activation", LOGIC),
    "cast": Family(7, "cast arithmetic comparison reduction division", CAST),
    "lengths": Family(6, "lengths arithmetic division cast slicing comparison joining", LENGTHS),
    "reshaping": Family(10, "reshaping reshaping lengths slicing products reduction", RESHAPING),
    "joining": Family(5, "slicing joining reshaping arithmetic lengths", JOINING),
    "slicing": Family(8, "slicing slicing joining lengths reshaping padding", SLICING),
    "padding": Family(3, "windows windows padding slicing", PADDING),
    "indexing": Family(5, "indexing reshaping reduction", INDEXING),
    "reduction": Family(8, "reduction reshaping arithmetic division cast", REDUCTION),
    "sorting": Family(3, "indexing slicing cast", SORTING),
    "products": Family(4, "arithmetic arithmetic activation reshaping normalization", PRODUCTS),
    "normalization": Family(3, "arithmetic activation windows products", NORMALIZATION, has_images=True),
    "windows": Family(9, "windows arithmetic normalization activation padding", WINDOWS, has_images=True),
}
# Only some programs draw these, and then often, as few models have them.
SPECIAL_FAMILIES = {
    "losses": Family(10, "reduction arithmetic", LOSSES),
    "derivatives": Family(25, "arithmetic reduction derivatives", DERIVATIVES),
    "structures": Family(30, "arithmetic reduction slicing", STRUCTURES),
}

# What a branch tests, and how often a loop runs.
CONDITIONS = [
    Row("paddle.shape({x})[{axis}] > <<0|1|2|3>>", "fdib", VECTORS, takes_nothing=True),
    Row("paddle.numel({x}) > <<0|4>>", "fdib", takes_nothing=True),
    Row("paddle.<<any|all>>({x} > <<0|2|-2>>)", WIDE, takes_nothing=True),
    Row("paddle.sum({x}) > <<0|1>>", "fdib", takes_nothing=True, **EXACT_ON_FEW_BITS),
    Row("paddle.full([1], {flag}, 'bool')", ANY),
]
TRIPS = [
    Row("paddle.shape({x})[{axis}].astype('int64')", "fdib", VECTORS, takes_nothing=True),
    Row("paddle.full([1], <<0|1|2|3>>, 'int64')", ANY),
]
