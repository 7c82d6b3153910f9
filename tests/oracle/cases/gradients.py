"""Each gradient operator. `physics` has whole models."""

from functools import partial

import paddle
import paddle.nn.functional as F
from paddle import geometric, nn

from cases._gradients import derivatives
from harness import Case, Dynamic, Fixed, Values, legacy_op, pir_op

SMALL = Dynamic[3, 4].between(-1, 1)
POSITIVE = Dynamic[3, 4].between(0.5, 2)
KINKS = Values([-7.0, -3, -1, -0.5, -0.2, 0, 0.2, 0.5, 1, 3, 6, 7]).free()
TIES = Values([[2.0, 2, -2, 0, 1], [0, 0, 0, 0, 0], [1, -3, 1, 0.5, -3]]).free()
# Whether an axis is broadcast changes from run to run.
LEFT = Fixed[2, 3, 4].then(2, 1, 4).then(1, 3, 1).then(2, 3, 4).between(0.5, 2)
RIGHT = Fixed[3, 4].then(3, 1).then(1, 4).then(3, 4).between(0.5, 2)
ROWS = Values([2, 0, 2, 1]).then([1, 1])
GROUPS = Values([0, 0, 1, 3])

SMOOTH = [
    *(paddle.asinh, paddle.atan, paddle.cosh, paddle.erf, paddle.exp, paddle.expm1, paddle.sinh),
    *(paddle.stanh, F.gelu, partial(F.gelu, approximate=True), F.log_sigmoid, F.mish, F.silu, F.softsign),
    *(F.swish, F.tanhshrink),
]
WITH_KINKS = [
    *(paddle.abs, paddle.ceil, paddle.floor, paddle.round, paddle.trunc, F.celu, F.elu, F.hardshrink),
    *(F.hardsigmoid, F.hardswish, F.hardtanh, F.leaky_relu, F.relu, F.relu6, F.selu, F.softshrink),
    *(F.thresholded_relu, partial(paddle.clip, min=-1, max=3), partial(F.elu, alpha=-0.5)),
    partial(F.softplus, beta=2, threshold=1),
]
OF_SECOND_ORDER = [
    *(paddle.abs, paddle.square, partial(F.celu, alpha=0.7), partial(F.elu, alpha=0.7), F.leaky_relu, F.relu),
    *(partial(paddle.clip, min=-0.5, max=0.5), partial(F.softplus, beta=2, threshold=1)),
]
ARITHMETIC = [paddle.add, paddle.subtract, paddle.multiply, paddle.divide, paddle.pow]
EXTREMES = [paddle.maximum, paddle.minimum, paddle.fmax, paddle.fmin]


def reductions(*functions):
    ways = [{}, {"axis": -1}, {"axis": 0, "keepdim": True}]
    return [partial(function, **way) for function in functions for way in ways]


def norms(*orders):
    return [partial(paddle.linalg.norm, p=order, axis=1) for order in orders]


def assign_column(x, y):
    return paddle.static.setitem(x * 2, (slice(None), slice(0, 4, 2)), y)


def swiglu(*halves):
    return paddle.incubate.nn.functional.swiglu(*halves)


def solve(x, y):
    return paddle.linalg.solve(x + paddle.eye(3) * 2, y)


def old_axis(name):
    return lambda x, y: legacy_op(f"elementwise_{name}", X=x, Y=y, axis=1)


def product_cases(name, x, y, **flags):
    return Case(f"matmul_{name}", derivatives(partial(paddle.matmul, **flags), order=2), x=x, y=y)


def small(*shape):
    return Dynamic[shape].between(-0.7, 0.7)


def layer(make):
    return derivatives(lambda x: make()(x))


CASES = [
    # Functions of one variable.
    Case("smooth", derivatives(*SMOOTH), x=Dynamic[3, 4]),
    Case("smooth_float64", derivatives(paddle.tanh, paddle.exp, F.silu), x=SMALL.astype("float64")),
    Case(
        "within_one",
        derivatives(paddle.acos, paddle.asin, paddle.atanh, paddle.erfinv, paddle.tan, paddle.logit),
        x=Dynamic[3, 4].between(0.1, 0.9),
    ),
    Case("logit_clipped", derivatives(partial(paddle.logit, eps=0.2)), x=KINKS),
    Case(
        "positive",
        derivatives(paddle.acosh, paddle.lgamma, paddle.log10, paddle.log1p, paddle.log2, paddle.reciprocal),
        x=Dynamic[3, 4].between(1.2, 3),
    ),
    Case("kinks", derivatives(*WITH_KINKS), x=KINKS),
    Case("second_order_kinks", derivatives(*OF_SECOND_ORDER, order=2), x=KINKS),
    Case("second_order_roots", derivatives(paddle.log, paddle.sqrt, paddle.rsqrt, order=2), x=POSITIVE),
    Case("third_order", derivatives(paddle.sin, paddle.cos, paddle.tanh, F.sigmoid, order=3), x=SMALL),
    Case("powers", derivatives(*(partial(paddle.pow, y=n) for n in (1.0, 2.0, 3.0)), order=2), x=TIES),
    Case(
        "third_order_power", derivatives(partial(paddle.pow, y=2.5), order=3), x=Dynamic[5].between(0.2, 0.8)
    ),
    Case(
        "dropout",
        derivatives(lambda x: F.dropout(x, 0.2, training=False, mode="downscale_in_infer")),
        x=SMALL,
    ),
    Case("rrelu", derivatives(partial(F.rrelu, training=False)), x=KINKS),
    Case(
        "swiglu",
        derivatives(swiglu, lambda x, y: swiglu(x)),
        only=3,
        **dict.fromkeys("xy", Fixed[3, 4].free(0)),
    ),
    Case("maxout", derivatives(partial(F.maxout, groups=3)), x=Fixed[2, 6, 2, 3].free(0)),
    Case("maxout_of_ties", derivatives(partial(F.maxout, groups=2, axis=3)), x=Values([[[[1.0, 1, 0, 2]]]])),
    # Broadcasting.
    Case("arithmetic", derivatives(*ARITHMETIC), x=LEFT, y=RIGHT),
    Case("arithmetic_swapped", derivatives(*ARITHMETIC), x=RIGHT, y=LEFT),
    Case("arithmetic_of_nothing", derivatives(*ARITHMETIC[:3]), only=3, x=Dynamic[0, 4], y=Dynamic[1, 4]),
    Case("arithmetic_scalar", derivatives(*ARITHMETIC), x=POSITIVE, y=Fixed[()].between(1, 2)),
    Case("second_order_arithmetic", derivatives(*ARITHMETIC[:4], order=2), x=POSITIVE, y=POSITIVE),
    Case(
        "second_order_broadcast",
        derivatives(*ARITHMETIC[:4], order=2),
        x=POSITIVE,
        y=Fixed[1, 4].then(3, 1).between(1, 2),
    ),
    Case("third_order_arithmetic", derivatives(paddle.add, paddle.multiply, order=3), x=SMALL, y=SMALL),
    Case(
        "old_axis",
        derivatives(*map(old_axis, ["add", "sub", "mul", "div"]), order=2),
        only=2,
        x=small(2, 3, 4),
        y=Dynamic[3].between(1, 2),
    ),
    Case("extremes", derivatives(*EXTREMES), x=TIES, y=Values([1.0, 0, -2, 0, 1])),
    Case("atan2", derivatives(paddle.atan2), x=SMALL, y=SMALL),
    Case("remainder", derivatives(paddle.remainder), only=3, x=Dynamic[3, 4], y=POSITIVE),
    Case("lerp", derivatives(lambda x, y: paddle.lerp(x, y, 0.3)), x=SMALL, y=small(4)),
    Case("where", derivatives(lambda x, y: paddle.where(x > 0, x, y)), x=SMALL, y=SMALL),
    Case("masked_fill", derivatives(lambda x: paddle.masked_fill(x, x > 0, 2.0)), only=3, x=SMALL),
    Case("prelu", derivatives(F.prelu), x=Fixed[2, 3, 4].free(0), alpha=Fixed[3]),
    Case("prelu_one_slope", derivatives(F.prelu), x=Fixed[2, 3, 4].free(0), alpha=Fixed[1]),
    # Products.
    product_cases("matrices", small(3, 4), small(4, 2)),
    product_cases("transposed", small(2, 4, 3), small(5, 4), transpose_x=True, transpose_y=True),
    product_cases("batches", small(2, 3, 4).then(1, 3, 4), small(1, 4, 2).then(3, 4, 2)),
    Case("matmul_row", derivatives(paddle.matmul), x=small(4), y=small(2, 4, 3)),
    Case("matmul_column", derivatives(paddle.matmul), x=small(2, 3, 4), y=small(4)),
    Case("matmul_vectors", derivatives(paddle.matmul, paddle.dot), x=small(4), y=small(4)),
    Case("matmul_third_order", derivatives(paddle.matmul, order=3), x=small(3, 4), y=small(4, 2)),
    Case(
        "old_matmul",
        derivatives(lambda x, y: legacy_op("matmul", X=x, Y=y, transpose_Y=True, alpha=0.5), order=2),
        only=2,
        x=small(2, 3, 4),
        y=small(5, 4),
    ),
    Case(
        "mul",
        derivatives(lambda x, y: legacy_op("mul", X=x, Y=y, x_num_col_dims=2)),
        translated=True,
        x=Fixed[2, 3, 4].free(0),
        y=Fixed[4, 5],
    ),
    Case("bmm", derivatives(paddle.bmm), x=small(2, 3, 4), y=small(2, 4, 5)),
    Case("mv", derivatives(paddle.mv), x=small(3, 4), y=small(4)),
    Case("einsum_scalar", derivatives(partial(paddle.einsum, "ij,ij->")), only=3, x=SMALL, y=SMALL),
    Case("dot_of_rows", derivatives(paddle.dot), x=SMALL, y=SMALL),
    Case("cross", derivatives(partial(paddle.cross, axis=1)), x=Fixed[4, 3].free(0), y=Fixed[4, 3].free(0)),
    Case(
        "addmm",
        derivatives(partial(paddle.addmm, beta=0.5, alpha=2)),
        z=Fixed[1, 2],
        x=Fixed[3, 4],
        y=Fixed[4, 2],
    ),
    Case(
        "linear_v2",
        derivatives(lambda x, w, b: pir_op("linear_v2", x, w, b, False)),
        only=3,
        x=Fixed[2, 3, 4].free(0),
        w=Fixed[4, 5],
        b=Fixed[5],
    ),
    Case(
        "einsum",
        derivatives(*(partial(paddle.einsum, e) for e in ["bij,bj->bi", "bij,bj->j", "bij,kj->kbi"])),
        x=Fixed[2, 3, 4].between(-1, 1),
        y=Fixed[2, 4].between(-1, 1),
    ),
    Case(
        "einsum_ellipsis",
        derivatives(partial(paddle.einsum, "...j,kj->k...")),
        only=3,
        x=small(2, 3, 4),
        y=small(2, 4),
    ),
    Case(
        "determinant_and_inverse",
        derivatives(
            lambda x: paddle.linalg.det(x + paddle.eye(3) * 2),
            lambda x: paddle.inverse(x + paddle.eye(3) * 2),
        ),
        x=Fixed[2, 3, 3].free(0).between(-0.5, 0.5),
    ),
    Case("solve", derivatives(solve), x=Fixed[2, 3, 3].free(0).between(-0.5, 0.5), y=Fixed[2, 3, 2].free(0)),
    Case("solve_for_a_vector", derivatives(solve), x=Fixed[3, 3].between(-0.5, 0.5), y=Fixed[3]),
    Case(
        "bilinear",
        derivatives(F.bilinear),
        x=Fixed[3, 4].free(0).between(-1, 1),
        y=Fixed[3, 2].free(0).between(-1, 1),
        w=Fixed[5, 4, 2].between(-1, 1),
        b=Fixed[1, 5],
    ),
    # Reductions.
    Case("cumprod", derivatives(partial(paddle.cumprod, dim=-1), partial(paddle.cumprod, dim=0)), x=TIES),
    Case(
        "order_statistics",
        derivatives(
            lambda x: [paddle.cummax(x, 1)[0], paddle.cummin(x, 0)[0]],
            lambda x: [paddle.kthvalue(x, 2)[0], paddle.kthvalue(x, 1, 0, keepdim=True)[0]],
        ),
        x=SMALL,
    ),
    Case("sums", derivatives(*reductions(paddle.sum, paddle.mean), order=2), x=SMALL),
    Case("reductions", derivatives(*reductions(paddle.prod, paddle.logsumexp)), x=POSITIVE),
    Case("ties", derivatives(*reductions(paddle.max, paddle.min, paddle.amax, paddle.amin)), x=TIES),
    Case("mean_all", derivatives(lambda x: legacy_op("mean", X=x)), translated=True, x=SMALL),
    Case("variance", derivatives(partial(paddle.var, axis=1), partial(paddle.std, axis=0)), x=SMALL),
    Case("norms", derivatives(*norms(2, 1, 3, 0, float("inf")), paddle.linalg.norm), x=TIES),
    Case("frobenius_norm", derivatives(partial(paddle.linalg.norm, p="fro", axis=[0, 1])), x=small(2, 3, 4)),
    Case("dist", derivatives(paddle.dist, partial(paddle.dist, p=3)), x=SMALL, y=small(4)),
    Case("cumsum", derivatives(paddle.cumsum, partial(paddle.cumsum, axis=-1)), x=Fixed[3, 4]),
    Case("softmax", derivatives(F.softmax, partial(F.log_softmax, axis=0)), x=Dynamic[3, 4]),
    Case("normalize", derivatives(F.normalize), x=SMALL),
    # Normalizations.
    Case(
        "layer_norm",
        derivatives(lambda x, w, b: F.layer_norm(x, [3, 4], w, b), lambda x, w, b: F.layer_norm(x, [4])),
        x=Fixed[2, 3, 4].free(0),
        w=Fixed[12],
        b=Fixed[12],
    ),
    Case("group_norm", layer(lambda: nn.GroupNorm(2, 4)), x=Fixed[2, 4, 3, 2].free(0, 2)),
    Case("group_norm_last", layer(lambda: nn.GroupNorm(2, 4, data_format="NHWC")), x=Fixed[2, 3, 2, 4]),
    Case(
        "instance_norm",
        derivatives(lambda x, w, b: F.instance_norm(x, weight=w, bias=b)),
        x=Fixed[2, 3, 5].free(0),
        w=Fixed[3],
        b=Fixed[3],
    ),
    Case("batch_norm", layer(lambda: nn.BatchNorm1D(3)), x=Fixed[2, 3, 5].free(0)),
    # Shapes.
    Case(
        "shapes",
        derivatives(
            lambda x: x.reshape([-1, 2]),
            lambda x: x.unsqueeze([0, 2]).squeeze(0),
            lambda x: x.transpose([2, 0, 1]),
            lambda x: x.flip(1),
            lambda x: x.tile([2, 1, 2, 3]),
            lambda x: x[:, :1].expand([2, -1, 3, 4]),
            lambda x: paddle.split(x, [1, 3], 2),
            lambda x: paddle.concat([x, x[:1] * 2]),
            order=2,
        ),
        x=Fixed[2, 3, 4].then(1, 3, 4).between(-0.7, 0.7),
    ),
    Case(
        "first_order_shapes",
        derivatives(
            lambda x: x.flatten(1),
            lambda x: paddle.broadcast_tensors([x[:, :1], x * 2]),
            lambda x: paddle.stack([x, x * 2], -1),
            lambda x: paddle.unstack(x, 1),
            lambda x: paddle.unbind(x, 2),
            lambda x: [paddle.tril(x, 1), paddle.triu(x)],
            lambda x: [paddle.trace(x, 1, 1, 2), paddle.diagonal(x, -1, 2, 1)],
            lambda x: [x.roll(2), x.roll([1, -1], [0, 2])],
            lambda x: [paddle.sort(x, 1), paddle.topk(x, 2)[0]],
        ),
        x=Fixed[2, 3, 4].then(1, 3, 4),
    ),
    Case(
        "meshgrid",
        derivatives(lambda *vectors: paddle.meshgrid(*vectors)),
        x=small(3),
        y=small(4),
        z=small(2),
    ),
    Case(
        "diag", derivatives(lambda x: [paddle.diag(x, 1), paddle.diag(x[0], -1, 2.0)]), only=3, x=Fixed[3, 4]
    ),
    Case("expand_as", derivatives(lambda x: paddle.expand_as(x[:1], x)), x=Fixed[3, 4]),
    Case(
        "slices",
        derivatives(lambda x: [x[:, 1], x[-2:, 1:-1], x[-1, -1], x[:, -9:9]], order=2),
        x=small(3, 4).then(2, 5),
    ),
    Case("strided_slices", derivatives(lambda x: [x[:, ::2], x[::-1, 1::3]]), x=small(3, 4).then(2, 5)),
    Case(
        "padding",
        derivatives(
            lambda x: F.pad(x, [0, 1, 2, 0, 1, 1], value=2),
            *(partial(F.pad, pad=[2, 1], mode=m, data_format="NCL") for m in ["reflect", "replicate"]),
            lambda x: F.pad(x, [2, 1], value=2, data_format="NCL"),
            order=2,
        ),
        x=Fixed[2, 3, 4].free(0),
    ),
    # Indices.
    Case(
        "gathers",
        derivatives(
            paddle.gather,
            partial(paddle.index_select, axis=-1),
            lambda x, rows: paddle.gather_nd(x, rows.unsqueeze(1)),
            lambda x, rows: paddle.take_along_axis(x, rows.unsqueeze(0).tile([3, 1]), 1),
            lambda x, rows: paddle.index_sample(x, rows.unsqueeze(0).tile([3, 1])),
            lambda x, rows: F.embedding(rows, x, padding_idx=0),
        ),
        x=Fixed[3, 4],
        rows=ROWS,
    ),
    # On a CPU, Paddle 2 gives every row the gradient of the first.
    Case("gather_columns", derivatives(partial(paddle.gather, axis=1)), only=3, x=SMALL, columns=ROWS),
    Case("masked_select", derivatives(lambda x: paddle.masked_select(x, x > 0)), x=SMALL),
    Case(
        "repeat_interleave",
        derivatives(lambda x, counts: [x.repeat_interleave(2, 0), x.repeat_interleave(counts, 1)]),
        x=Fixed[3, 4],
        counts=Values([1, 3, 1, 2]),
    ),
    Case(
        "scatters",
        derivatives(
            lambda x, y, rows: paddle.scatter(x, rows, y, overwrite=False),
            lambda x, y, rows: paddle.scatter_nd_add(x, rows.unsqueeze(1), y),
            lambda x, y, rows: paddle.index_add(x, rows, 0, y),
        ),
        x=Fixed[3, 2],
        y=Fixed[4, 2].then(2, 2),
        rows=ROWS,
    ),
    Case(
        "put_along_axis",
        derivatives(
            lambda x, y, places: [paddle.put_along_axis(x, places, y, 0, how) for how in ("add", "assign")]
        ),
        x=Fixed[3, 2],
        y=Fixed[2, 2],
        places=Values([[0, 2], [0, 1]]),
    ),
    Case(
        "index_put",
        derivatives(
            lambda x, y, rows: paddle.index_put(x, [rows], y, True),
            lambda x, y, rows: paddle.index_put(x, [rows[:2]], y),
            lambda x, y, rows: paddle.index_put(x, [x > 0], y[:1]),
        ),
        x=Fixed[3, 2],
        y=Fixed[2],
        rows=Values([2, 0, 2, 1]),
    ),
    Case("set_value", derivatives(assign_column), x=Fixed[3, 4].free(0), y=Fixed[2]),
    Case("set_value_constant", derivatives(lambda x: assign_column(x, 2.0)), x=Fixed[3, 4].free(0)),
    Case(
        "segments",
        derivatives(geometric.segment_sum, geometric.segment_mean, geometric.segment_max),
        x=Dynamic[4, 3],
        groups=GROUPS,
    ),
    Case(
        "send_u_recv",
        derivatives(*(partial(geometric.send_u_recv, reduce_op=how) for how in ["sum", "mean", "min"])),
        x=Dynamic[4, 3],
        sources=Values([2, 0, 2, 1]),
        targets=GROUPS,
    ),
    Case(
        "messages",
        derivatives(
            *(partial(geometric.send_uv, message_op=how) for how in ["sub", "mul"]),
            *(
                partial(geometric.send_ue_recv, message_op="mul", reduce_op=how)
                for how in ["sum", "mean", "max"]
            ),
            geometric.send_ue_recv,
        ),
        x=Fixed[4, 2, 3],
        y=Fixed[4, 1, 3],
        sources=Values([2, 0, 2, 1]),
        targets=GROUPS,
    ),
]
