"""Products of matrices and vectors."""

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import IS_PIR, Case, Dynamic, Fixed, Values, Weight, legacy_op, pir_op


def matmul_forms(x, y, v):
    return [
        paddle.matmul(x, y),
        paddle.matmul(x, v),
        paddle.matmul(v, y),
        paddle.matmul(v, v),
        paddle.matmul(v, y, transpose_x=True),
        paddle.matmul(x, v, transpose_y=True),
        paddle.matmul(y, x, True, True),
    ]


def old_matmul(x, y, transpose_x=False, transpose_y=False, alpha=1.0):
    return legacy_op("matmul", X=x, Y=y, transpose_X=transpose_x, transpose_Y=transpose_y, alpha=alpha)


def as_translated_matmul(graph):
    """Paddle 3 writes this operator only when it saves a program of Paddle 1 again."""
    (op,) = (op for op in graph["program"]["regions"][0]["blocks"][0]["ops"] if op["#"] == "1.matmul")
    op["#"] = "1.legacy_matmul"
    op["A"].append({"N": "alpha", "AT": {"#": "0.a_f32", "D": 0.25}})


def mul(x, y, x_axis=1, y_axis=1):
    if IS_PIR:
        return pir_op("matmul_with_flatten", x, y, x_axis, y_axis)
    return legacy_op("mul", X=x, Y=y, x_num_col_dims=x_axis, y_num_col_dims=y_axis)


def fc(x, w, bias, axis, activation="", padded=False):
    if IS_PIR:
        return pir_op("fc", x, w, bias, axis, activation, padded)
    ports = {"Input": x, "W": w} if bias is None else {"Input": x, "W": w, "Bias": bias}
    return legacy_op("fc", in_num_col_dims=axis, activation_type=activation, padding_weights=padded, **ports)


def einsums(*equations):
    return lambda *operands: [paddle.einsum(equation, *operands) for equation in equations]


NAN = float("nan")


def splitting_heads(operator):
    """Paddle 2.5 moved these attributes from matmul_v2 to an operator of their own."""

    def program(x, y):
        product = legacy_op(operator, X=x, Y=y, trans_y=True)
        product.op.desc._set_bool_attr("use_mkldnn", True)
        for operand in "XY":
            product.op._set_attr(f"fused_reshape_{operand}", [0, 0, 2, 4])
            product.op._set_attr(f"fused_transpose_{operand}", [0, 2, 1, 3])
        return product

    return program


CASES = [
    Case(
        "matmul_splits_heads",
        splitting_heads("matmul_v2"),
        cpu_twin=splitting_heads("fused_matmul"),
        only=2,
        x=Fixed[2, 3, 8],
        y=Fixed[2, 5, 8],
    ),
    *[
        Case(
            f"matmul_{dtype}",
            matmul_forms,
            x=Dynamic[2, 1, 3, 4].astype(dtype),
            y=Dynamic[3, 4, 5].astype(dtype),
            v=Dynamic[4].astype(dtype),
        )
        for dtype in ("float32", "float64")
    ],
    *[
        Case(
            f"matmul_{dtype}",
            matmul_forms,
            only=3,
            x=Fixed[3, 4].astype(dtype),
            y=Fixed[4, 5].astype(dtype),
            v=Fixed[4].astype(dtype),
        )
        for dtype in ("int32", "int64")
    ],
    Case(
        "matmul_transposed", lambda x, y: paddle.matmul(x, y, True, True), x=Dynamic[2, 4, 3], y=Weight[5, 4]
    ),
    Case("matmul_empty", paddle.matmul, only=3, x=Fixed[0, 4].then(2, 0), y=Fixed[4, 3].then(0, 3)),
    Case("matmul_aliases", lambda x, y: [paddle.mm(x, y), x @ y], x=Dynamic[3, 4], y=Dynamic[4, 5]),
    Case(
        "linalg_products",
        lambda x, y: [
            paddle.linalg.matmul(x, paddle.linalg.matrix_transpose(y)),
            paddle.matrix_transpose(x),
            paddle.ger(x[0], y[1]),
            paddle.linalg.cross(x, y, axis=1),
            paddle.linalg.vecdot(x, y),
            paddle.vecdot(x, y, axis=0),
        ],
        only=3,
        x=Fixed[4, 3],
        y=Fixed[4, 3],
    ),
    Case(
        "matmul_with_alpha",
        lambda x, y: old_matmul(x, y, False, True, 0.25),
        only=2,
        x=Dynamic[2, 3, 4],
        y=Dynamic[2, 5, 4],
    ),
    Case(
        "old_matmul_of_vectors",
        lambda x, v: [
            old_matmul(x, v),
            old_matmul(v, x, False, True),
            old_matmul(v, v),
            old_matmul(v, v, True, True),
        ],
        only=2,
        x=Fixed[2, 3, 4],
        v=Fixed[4],
    ),
    Case("translated_matmul", paddle.matmul, only=3, edit=as_translated_matmul, x=Fixed[3, 4], y=Fixed[4, 5]),
    Case("linear", nn.Linear(4, 3), x=Fixed[2, 4].then(5, 4)),
    Case("linear_on_sequence", nn.Linear(4, 3), x=Fixed[2, 3, 4].then(1, 5, 4)),
    Case(
        "linear_function",
        lambda x, w, b: [F.linear(x, w, b), F.linear(x, w)],
        x=Fixed[4],
        w=Weight[4, 3],
        b=Weight[3],
    ),
    Case(
        "linear_v2",
        lambda x, w, b: [pir_op("linear_v2", x, w, b, False), pir_op("linear_v2", x, w, b, True)],
        only=3,
        x=Fixed[2, 3, 4].then(1, 5, 4),
        w=Weight[4, 4],
        b=Weight[4],
    ),
    Case("mul", mul, x=Fixed[2, 3, 4].free(0), w=Weight[12, 5]),
    Case("mul_keeps_two_axes", lambda x, w: mul(x, w, 2), x=Fixed[2, 3, 4].then(1, 5, 4), w=Weight[4, 5]),
    Case("mul_flattens_both", lambda x, w: mul(x, w, 1, 2), x=Fixed[2, 6].free(0), w=Weight[2, 3, 4, 2]),
    Case(
        "fc", lambda x, w, b: fc(x, w, b, 1, "relu"), x=Fixed[2, 3, 4].free(0), w=Weight[12, 5], b=Weight[5]
    ),
    Case("fc_without_bias", lambda x, w: fc(x, w, None, 2), x=Fixed[2, 3, 4].then(1, 5, 4), w=Weight[4, 5]),
    Case(
        "fc_padded",
        lambda x, w, b: fc(x, w, b, 1, padded=True),
        only=2,
        x=Fixed[2, 3],
        w=Weight[7, 9],
        b=Weight[1, 5],
    ),
    Case("bmm", paddle.bmm, x=Dynamic[2, 3, 4], y=Dynamic[2, 4, 5]),
    Case("mv", paddle.mv, x=Dynamic[3, 4], v=Dynamic[4]),
    Case("dot", paddle.dot, x=Dynamic[4], y=Dynamic[4]),
    Case("dot_of_rows", paddle.dot, x=Fixed[3, 4].astype("int64"), y=Fixed[3, 4].astype("int64")),
    Case(
        "addmm",
        lambda c, x, y: [paddle.addmm(c, x, y), paddle.addmm(c, x, y, beta=0.5, alpha=-2.0)],
        c=Fixed[1, 5],
        x=Fixed[3, 4],
        y=Fixed[4, 5],
    ),
    Case("addmm_float64", lambda x: paddle.addmm(x, x, x, 0.5, 2.0), x=Fixed[3, 3].astype("float64")),
    Case(
        "addmm_without_input",
        lambda c, x: paddle.addmm(c, x, x, beta=0.0),
        c=Values([[NAN, 1.0]]),
        x=Fixed[2, 2],
    ),
    Case(
        "baddbmm",
        lambda c, x, y: paddle.baddbmm(c, x, y, beta=0.5, alpha=-2.0),
        only=3,
        c=Fixed[2, 1, 5],
        x=Fixed[2, 3, 4],
        y=Fixed[2, 4, 5],
    ),
    Case(
        "multi_dot",
        lambda x, y, v: [
            paddle.linalg.multi_dot(factors) for factors in ([x, y], [v, x, y], [x, y, v], [v, x, y, v])
        ],
        x=Fixed[3, 4],
        y=Fixed[4, 3],
        v=Fixed[3],
    ),
    Case("kron", lambda x, y: [paddle.kron(x, y), paddle.kron(y, x)], x=Dynamic[2, 3, 2], y=Dynamic[4, 5]),
    Case(
        "empty_products",
        lambda x, y: [paddle.kron(y, x), paddle.einsum("ij,kj->ik", x, y), paddle.dot(x, x), paddle.trace(x)],
        only=3,
        x=Fixed[0, 3],
        y=Fixed[2, 3],
    ),
    Case("kron_of_integers", paddle.kron, x=Fixed[2, 3].astype("int32"), y=Fixed[3, 2].astype("int32")),
    Case(
        "cross",
        lambda x, y: [paddle.cross(x, y), paddle.cross(x, y, axis=-1)],
        x=Fixed[2, 3, 3],
        y=Fixed[2, 3, 3],
    ),
    Case(
        "cross_finds_its_axis_at_run_time", paddle.cross, x=Fixed[2, 3].then(3, 3), y=Fixed[2, 3].then(3, 3)
    ),
    Case(
        "outer_and_inner",
        lambda x, y: [paddle.outer(x, y), paddle.inner(x, y)],
        x=Fixed[2, 3, 4],
        y=Fixed[5, 4],
    ),
    Case(
        "tensordot",
        lambda x, y: [paddle.tensordot(x, y, 2), paddle.tensordot(x, y, [[1], [0]])],
        x=Fixed[2, 3, 4],
        y=Fixed[3, 4, 5],
    ),
    Case("bilinear_layer", nn.Bilinear(3, 4, 5), x=Fixed[2, 3].then(6, 3), y=Fixed[2, 4].then(6, 4)),
    Case("bilinear", F.bilinear, x=Fixed[2, 3], y=Fixed[2, 4], w=Weight[5, 3, 4]),
    Case(
        "trace",
        lambda x: [paddle.trace(x), paddle.trace(x, 1, 2, 0), paddle.trace(x, -2, -2, -1)],
        x=Dynamic[3, 4, 5],
    ),
    Case("trace_ignores_the_rest", paddle.trace, x=Values([[1.0, NAN], [float("inf"), 2.0]])),
    Case("trace_of_integers", lambda x: paddle.trace(x, 1), x=Fixed[3, 4].astype("int32")),
    Case(
        "einsum_of_one",
        einsums("ijk->kij", "ijk->j", "ijk->", "kji", "...k->k...", "iji->ji", "iji", "ijk->ijk"),
        x=Dynamic[3, 4, 3],
    ),
    Case("einsum_onto_a_diagonal", einsums("ij->iji", "ij->jj"), x=Fixed[3, 4]),
    Case(
        "einsum_of_two",
        einsums(
            "bqhd,bkhd->bhqk",
            "bqhd,bkhd->bqk",
            "bqhd,bkhd->qk",
            "bqhd,bkxy->bqhdkxy",
            "bqhd,bkhd->",
            "bqhd,xkyd->qxbkhy",
            "bqhd,bkhd->bhd",
            "bqhd,bkhd->dkbq",
            "bqhd,bkhd->bk",
            "bqhd,bkhd->qb",
        ),
        x=Dynamic[2, 3, 4, 5].between(-1, 1),
        y=Dynamic[2, 6, 4, 5].between(-1, 1),
    ),
    Case(
        "einsum_masks",
        einsums("bqc,bchw->bqhw"),
        x=Fixed[2, 3, 4].then(1, 3, 4),
        y=Fixed[2, 4, 5, 6].then(1, 4, 2, 3),
    ),
    Case("einsum_of_vectors", einsums("i,i", "i,j", "i,i->i", "i,j->"), x=Dynamic[4], y=Dynamic[4]),
    Case(
        "einsum_with_ellipsis",
        einsums("...ij,...jk->...ik", "...ij,...jk"),
        x=Fixed[2, 1, 3, 4],
        y=Fixed[5, 4, 6],
    ),
    Case(
        "einsum_broadcasts", einsums("ij,ij->ij", "ij,ij->i", "ij,ij->"), only=3, x=Fixed[3, 1], y=Fixed[1, 4]
    ),
    # Paddle fails at a repeated label beside a second operand.
    Case("einsum_of_three", einsums("ij,jk,kl->il"), x=Fixed[2, 3], y=Weight[3, 4], z=Weight[4, 5]),
    Case(
        "einsum_float64",
        einsums("ij,kj->ki"),
        x=Fixed[2, 3].astype("float64"),
        y=Fixed[4, 3].astype("float64"),
    ),
    Case(
        "einsum_keeps_its_ellipsis",
        lambda x, y: legacy_op("einsum", Operands=[x, y], equation="i...j,...jk->k...i"),
        only=2,
        x=Dynamic[3, 2, 5, 4],
        y=Dynamic[2, 5, 4, 6],
    ),
]
