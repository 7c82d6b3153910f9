"""Routing in a mixture of experts, its float8 blocks, and the fused gradients that go with them."""

from importlib import import_module

import numpy as np
import paddle
import paddle.incubate.nn.functional as fused
import paddle.nn.functional as F

from cases._gpu import gpu_case, in_half
from cases._transformer import count, glu, places
from harness import Fixed, Values, Weight

TOKENS = Fixed[7, 8].then(2, 8)
GATES = Fixed[7, 4].then(2, 4).between(0, 1)


def case(name, operators, program, twin, **options):
    in_bfloat16 = any(getattr(each, "dtype", "") == "bfloat16" for each in options.values())
    return gpu_case(
        name, operators, program, twin, only=3, **{"min_opset": 13 if in_bfloat16 else 11, **options}
    )


def bfloat16(*shape):
    return Fixed[shape].astype("bfloat16")


def dispatched(x, gates, bias=0, is_padded=True):
    """Two of four experts for each token, and three tokens for each expert."""
    choices = paddle.topk(gates + bias, 2)[1]
    queue = (choices.t() if is_padded else choices).flatten()
    turns = places(queue, 0)
    ahead = count((queue.unsqueeze(1) == queue) & (turns < turns.unsqueeze(1)))
    ahead = ahead.reshape([2, -1]).t() if is_padded else ahead.reshape([-1, 2])
    ends = count(queue <= paddle.arange(4).unsqueeze(1))
    rows = ahead + (choices * 3 if is_padded else count(queue < choices.unsqueeze(-1)))
    is_taken = (ahead < 3).astype("int64")
    every_row = (paddle.arange(12) if is_padded else turns).reshape([-1, 1, 1])
    y = count((every_row == rows) & (ahead < 3)).astype("float32") @ x
    weights = gates.take_along_axis(choices, 1, broadcast=False) * is_taken.astype("float32")
    return [y, weights, (rows * is_taken).t().astype("int32"), ends, choices.astype("int32")]


def dispatched_to_devices(x, gates):
    y, *others = dispatched(x, gates)
    return [y.reshape([2, 2, 3, 8]).transpose([1, 0, 2, 3]), *others]


def modality_twin(ids):
    ids = ids + paddle.arange(2, dtype="int32") * 3
    return ids // 4 * 8 + ids % 4 + 4


def balancing_loss(name, **masks):
    def arguments(gates, counts, present=None, sent=None):
        return gates, counts, present, sent, 4, True, 2, 1e-6

    def twin(*operands):
        return import_module("paddle.incubate.nn.functional.cal_aux_loss").math_cal_aux_loss(
            *arguments(*operands)
        )

    return case(
        name,
        "cal_aux_loss",
        lambda *operands: fused.cal_aux_loss(*arguments(*operands)),
        twin,
        gates=Fixed[6, 4].between(0, 1),
        counts=Fixed[4].astype("int64").between(0, 5),
        **masks,
    )


def sources_twin(counts):
    experts = paddle.arange(4).repeat_interleave(counts)
    return [(experts // 2).astype("int32"), (experts % 2).astype("int32")]


def float8_blocks(x, height=1, power_of_two=False):
    x = x.astype("float32")
    rows, columns = x.shape
    ranges = F.pad(x.abs(), [0, 0, 0, -columns % 128]).reshape([rows // height, height, -1, 128]).max([1, 3])
    factors = paddle.full_like(ranges, 448) / paddle.where(ranges > 0, ranges, paddle.full_like(ranges, 448))
    if power_of_two:
        factors = (
            2 ** factors.astype("float64").log2().add(paddle.full([], 1e-12, "float64")).floor()
        ).astype("float32")
    spread = factors.repeat_interleave(height, 0).repeat_interleave(128, 1)[:, :columns]
    return [(x * spread).clip(-448, 448).astype("float8_e4m3fn").astype("float32"), 1 / factors]


def readable(*results):
    flat = [each for result in results for each in (result if isinstance(result, list) else [result])]
    return [each.astype("float32") if each.dtype == paddle.float8_e4m3fn else each for each in flat]


def both_ways(x, height):
    pairs = [float8_blocks(each, height, True) for each in (x.astype("float32"), x.astype("float32").t())]
    return [each for numbers, scales in pairs for each in (numbers, scales.t())]


def for_experts(x, power_of_two):
    numbers, scales = float8_blocks(x.t(), 1, power_of_two)
    return [*numbers.split([128, 256], 1), *scales.t().split([1, 2])]


def stacked(transposes):
    return case(
        f"float8_stack{'_transposed' * transposes}",
        "fused_stack_quant fused_stack_transpose_quant",
        lambda *matrices: readable(*fused.fused_stack_transpose_quant(matrices, transposes)),
        lambda *matrices: float8_blocks(
            paddle.concat([x.astype("float32").t() if transposes else x.astype("float32") for x in matrices]),
            128,
        ),
        a=bfloat16(128, 256),
        b=bfloat16(128, 256),
    )


def round_trip_twin(x):
    numbers, scales = float8_blocks(x, 1, True)
    return numbers * scales.repeat_interleave(128, 1)


def dispatched_as_float8(x, gates):
    y, *others = dispatched(x.astype("float32"), gates)
    return [*float8_blocks(y.reshape([12, 256]), 1, True), *others]


def swiglu_gradient_twin(x, upstream, weights):
    gate, other = x.astype("float32").chunk(2, -1)
    upstream, sigmoid = upstream.astype("float32"), F.sigmoid(gate)
    slope = sigmoid + gate * sigmoid * (1 - sigmoid)
    gradient = paddle.concat([other * slope, F.silu(gate)], -1) * (upstream * weights).tile([1, 2])
    y = F.silu(gate) * other
    return [
        gradient.astype("bfloat16"),
        (upstream * y).sum(-1, keepdim=True),
        (y * weights).astype("bfloat16"),
    ]


def add_to_table(table, tokens, gradient):
    table = table + 1
    return fused.embedding_grad_add_to_(tokens, table, gradient) + table  # The second is changed too.


CASES = [
    case(
        "dispatch",
        "moe_gate_dispatch",
        lambda x, gates, bias: fused.moe_gate_dispatch(x, gates, bias, 2, 3, True),
        dispatched,
        x=TOKENS,
        gates=GATES,
        bias=Weight[4].between(0, 0.3),
    ),
    case(
        "dispatch_unpadded",
        "moe_gate_dispatch",
        lambda x, gates: fused.moe_gate_dispatch(x, gates, None, 2, 3, False),
        lambda x, gates: dispatched(x, gates, is_padded=False),
        x=TOKENS,
        gates=GATES,
    ),
    case(
        "dispatch_to_devices",
        "moe_gate_dispatch_permute",
        lambda x, gates: fused.moe_gate_dispatch_permute(x, gates, None, 2, 3, 2),
        dispatched_to_devices,
        x=TOKENS,
        gates=GATES,
    ),
    case(
        "dispatch_to_some_experts",
        "moe_gate_dispatch_partial_nosoftmaxtopk",
        lambda *operands: fused.moe_gate_dispatch_partial_nosoftmaxtopk(
            *operands, 2, 3, 4, True, 0, 2, False
        )[0],
        None,
        refused="moe_gate_dispatch_partial_nosoftmaxtopk",
        x=Fixed[6, 8],
        weights=Fixed[6, 2],
        experts=Fixed[6, 2].astype("int32"),
    ),
    case(
        "combine",
        "moe_combine",
        lambda *operands: fused.moe_combine(*operands),
        lambda x, weights, rows: (F.embedding(rows, x) * weights.unsqueeze(2)).mean(1) * 2,
        x=Fixed[12, 8],
        weights=Fixed[7, 2].then(2, 2),
        rows=Fixed[7, 2].then(2, 2).astype("int32").between(0, 12),
    ),
    case(
        "expand_modality",
        "expand_modality_expert_id",
        lambda ids: fused.expand_modality_expert_id(ids, 4, 3, 1, True),
        modality_twin,
        ids=Fixed[7, 2].astype("int32").between(0, 9),
    ),
    case(
        "sources_of_tokens",
        "build_src_rank_and_local_expert_id",
        lambda counts: fused.build_src_rank_and_local_expert_id(counts, [1, 2, 0, 3], 2),
        sources_twin,
        counts=Values([1, 2, 0, 3]),
    ),
    case(
        "int_bincount",
        "int_bincount",
        lambda x: fused.int_bincount(x, 1, 6, "int32"),
        lambda x: paddle.bincount(x.flatten(), minlength=6)[1:6].astype("int32"),
        x=Fixed[9, 2].astype("int32").between(0, 6),
    ),
    balancing_loss("balancing_loss"),
    balancing_loss(
        "balancing_loss_with_masks",
        present=Values([1.0, 1.0, 0.0, 1.0, 1.0, 0.0]),
        sent=Values([True, False, True, True, True, True, False, True]),
    ),
    case(
        "float8_rows",
        "fp8_quant_blockwise",
        lambda x: readable(
            *fused.fp8_quant_blockwise(x, output_scale_transpose=False, using_pow2_scale=False)
        ),
        float8_blocks,
        x=Values(np.random.RandomState(0).randn(4, 256) ** 5 * [[1], [0], [1e-4], [1e4]], "bfloat16"),
    ),
    *(
        case(
            f"float8_both_ways_{method}",
            "fp8_quant_blockwise",
            lambda x, method=method: readable(*fused.fp8_quant_blockwise(x, 0.0, True, quant_method=method)),
            lambda x, height=height: both_ways(x, height),
            x=bfloat16(128, 256),
        )
        for method, height in [("1x128", 1), ("128x128", 128)]
    ),
    case(
        "float8_and_back",
        "fp8_quant_blockwise fused_act_dequant",
        lambda x: fused.fused_act_dequant(*fused.fp8_quant_blockwise(x, output_scale_transpose=False)),
        in_half(round_trip_twin, "bfloat16"),
        x=bfloat16(4, 256),
    ),
    case(
        "float8_as_an_output",
        "fp8_quant_blockwise",
        lambda x: fused.fp8_quant_blockwise(x),
        None,
        refused="UNSUPPORTED_TYPE",
        x=bfloat16(4, 256),
    ),
    stacked(False),
    stacked(True),
    case(
        "float8_for_experts",
        "fused_transpose_split_quant",
        lambda x: readable(*fused.fused_transpose_split_quant(x, None, [128, 256], True)),
        lambda x: for_experts(x.astype("float32"), True),
        x=bfloat16(384, 8),
    ),
    case(
        "float8_for_experts_of_devices",
        "fused_transpose_wlch_split_quant",
        lambda x: readable(*fused.fused_transpose_wlch_split_quant(x, [128, 256])),
        lambda x: for_experts(x.astype("float32").transpose([1, 0, 2, 3]).flatten(0, 2), False),
        x=bfloat16(2, 3, 64, 8),
    ),
    case(
        "float8_swiglu",
        "fused_weighted_swiglu_act_quant",
        lambda x, weights: readable(*fused.fused_weighted_swiglu_act_quant(x, weights, True)),
        lambda x, weights: float8_blocks(glu(x.astype("float32"), F.silu) * weights, 1, True),
        x=bfloat16(2, 272),
        weights=Fixed[2, 1],
    ),
    case(
        "float8_dispatch",
        "moe_gate_dispatch_and_quant",
        lambda x, gates: readable(*fused.moe_gate_dispatch_and_quant(x, gates, None, 2, 3, True, True)),
        dispatched_as_float8,
        x=bfloat16(7, 256),
        gates=Fixed[7, 4].between(0, 1),
    ),
    case(
        "float8_product",
        "fp8_gemm_blockwise",
        lambda x, scale: fused.fp8_gemm_blockwise(x, scale, x, scale, paddle.bfloat16),
        None,
        unsavable="We support construct Tensor",  # Its Python makes an eager tensor.
        x=Fixed[128, 128],
        scale=Fixed[1, 128],
    ),
    case(
        "swiglu_gradient",
        "fused_swiglu_weighted_bwd",
        lambda *operands: fused.fused_swiglu_weighted_bwd(*operands),
        swiglu_gradient_twin,
        x=bfloat16(3, 16),
        upstream=bfloat16(3, 8),
        weights=Fixed[3, 1],
    ),
    case(
        "cross_entropy_gradient",
        "cross_entropy_with_softmax_bwd_w_downcast",
        lambda *operands: fused.cross_entropy_with_softmax_bwd_w_downcast(*operands),
        lambda labels, softmax, upstream: (
            (softmax - (labels == paddle.arange(5)).astype("float32"))
            * upstream
            * (labels >= 0).astype("float32")
        ).astype("bfloat16"),
        min_opset=13,
        labels=Values([[[1], [-100], [4]]]),
        softmax=Fixed[1, 3, 5].between(0, 1),
        upstream=Fixed[1, 3, 1],
    ),
    case(
        "embedding_gradient",
        "embedding_grad_add_to",
        add_to_table,
        lambda table, tokens, gradient: (table + 1).index_add(tokens, 0, gradient.astype("float32")) * 2,
        table=Fixed[5, 8],
        tokens=Values([3, 0, 3, 1], "int32"),
        gradient=bfloat16(4, 8),
    ),
]
