"""Direct factorisations and solvers. Random matrices can be ill-conditioned, so most cases use float64."""

import paddle
from paddle import linalg

from harness import Case, Fixed, Values, pir_op

INF = float("inf")
SQUARE = Fixed[4, 4].astype("float64")
BATCH = Fixed[2, 3, 4, 4].then(1, 2, 3, 3).astype("float64")
TALL = Fixed[2, 5, 3].astype("float64")
WIDE = Fixed[3, 5].astype("float64")
ANY_SHAPE = Fixed[2, 5, 3].then(3, 2, 4).then(2, 3, 3).astype("float64")
NEEDS_PIVOTS = Values(
    [
        [[0.0, 2.0, 1.0], [1.0, 0.0, -1.0], [3.0, 1.0, 0.5]],
        [[2.0, 0.5, 0.0], [0.0, 0.0, 1.0], [1.0, 3.0, 0.0]],
    ]
)
SINGULAR = Values([[[1.0, 2.0, 3.0], [2.0, 4.0, 6.0], [0.0, 0.0, 1.0]], [[0.0, 0.0, 0.0]] * 3])
POSITIVE = Values(
    [
        [[4.0, 1.0, -1.0], [1.0, 3.0, 0.5], [-1.0, 0.5, 2.0]],
        [[2.0, 0.0, 1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 5.0]],
    ]
)
TRIANGLES = Fixed[2, 1, 4, 4].between(1, 2).astype("float64")


def doubles(*shape):
    return Fixed[shape].astype("float64")


def unpacked(x):
    return linalg.lu_unpack(*linalg.lu(x))


def without_nan(node):
    """Paddle cannot load the NaN that it saves for matrix_exp. Finite matrices never reach it."""
    if isinstance(node, dict) and node.pop("VD", None):
        node["D"] = 0.0
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        without_nan(child)


CASES = [
    Case("det", lambda x: [linalg.det(x), linalg.slogdet(x)], x=NEEDS_PIVOTS),
    Case("det_float64", lambda x: [linalg.det(x), linalg.slogdet(x)], x=BATCH),
    Case("det_of_one_matrix", lambda x: [linalg.det(x), linalg.slogdet(x)], x=Fixed[3, 3]),
    Case("det_singular", lambda x: [linalg.det(x), linalg.slogdet(x)], x=SINGULAR.astype("float64")),
    Case("slogdet_in_two_parts", lambda x: pir_op("slogdet_v2", x), only=3, x=NEEDS_PIVOTS),
    Case("inverse", paddle.inverse, x=NEEDS_PIVOTS),
    Case("inverse_float64", linalg.inv, x=BATCH),
    Case("inverse_of_one_number", linalg.inv, x=Fixed[1, 1]),
    Case(
        "matrix_power",
        lambda x: [linalg.matrix_power(x, n) for n in (0, 1, 2, 5, 6, -1, -3)],
        x=doubles(2, 4, 4).between(-1, 1),
    ),
    Case("solve", linalg.solve, x=NEEDS_PIVOTS, y=Fixed[2, 3, 2]),
    Case("solve_broadcasts", linalg.solve, x=doubles(2, 1, 4, 4), y=doubles(3, 4, 2)),
    Case("solve_for_one_vector", linalg.solve, x=doubles(2, 4, 4), y=doubles(4)),
    Case("solve_for_vectors", linalg.solve, x=doubles(2, 4, 4).then(4, 4, 4), y=doubles(2, 4).then(4, 4)),
    Case("solve_free_sizes", linalg.solve, x=SQUARE.then(2, 2), y=doubles(4, 3).then(2, 5)),
    Case(
        "triangular_solve",
        lambda x, y: [linalg.triangular_solve(x, y, bool(n & 1), bool(n & 2), bool(n & 4)) for n in range(8)],
        x=TRIANGLES,
        y=doubles(3, 4, 2),
    ),
    Case("cholesky", lambda x: [linalg.cholesky(x), linalg.cholesky(x, upper=True)], x=POSITIVE),
    Case(
        "cholesky_free_sizes",
        lambda x: linalg.cholesky(paddle.matmul(x, x, transpose_y=True)),
        x=WIDE.then(5, 9),
    ),
    Case(
        "cholesky_reads_one_triangle",
        lambda x: [linalg.cholesky(x), linalg.cholesky(x, True)],
        x=Values([[4.0, 1.0], [2.0, 3.0]]),
    ),
    Case(
        "cholesky_solve",
        lambda y, x: [linalg.cholesky_solve(y, x), linalg.cholesky_solve(y, x, True)],
        y=doubles(3, 4, 2),
        x=TRIANGLES,
    ),
    Case(
        "cholesky_inverse", lambda x: linalg.cholesky_inverse(x), only=3, x=Values([[2.0, 0.0], [1.0, 3.0]])
    ),
    Case("lu", lambda x: linalg.lu(x, get_infos=True), x=NEEDS_PIVOTS),
    Case("lu_of_one_matrix", lambda x: linalg.lu(x, get_infos=True), x=WIDE),
    Case("lu_singular", lambda x: linalg.lu(x, get_infos=True), x=SINGULAR),
    Case("lu_free_sizes", linalg.lu, x=ANY_SHAPE),
    Case("lu_unpack", lambda x, y, z: [unpacked(x), unpacked(y), unpacked(z)], x=SQUARE, y=TALL, z=WIDE),
    Case(
        "lu_solve",
        lambda x, y: [linalg.lu_solve(y, *linalg.lu(x), trans) for trans in "NT"],
        only=3,
        x=doubles(2, 4, 4),
        y=doubles(2, 4, 3),
    ),
    Case("qr", lambda x: [linalg.qr(x, mode) for mode in ("reduced", "complete", "r")], x=TALL),
    Case("qr_wide", linalg.qr, x=WIDE),
    Case("qr_float32", linalg.qr, x=NEEDS_PIVOTS),
    Case("qr_of_triangle", linalg.qr, x=Values([[2.0, 1.0], [0.0, -3.0], [0.0, 0.0]])),
    Case("qr_free_sizes", linalg.qr, x=ANY_SHAPE),
    Case(
        "householder_product",
        linalg.householder_product,
        x=Fixed[4, 3].between(-1, 1),
        tau=Fixed[3].between(0, 1),
    ),
    Case(
        "ormqr",
        lambda x, tau, y: linalg.ormqr(x, tau, y),
        only=3,
        x=Fixed[3, 3].between(-1, 1),
        tau=Fixed[3].between(0, 1),
        y=Fixed[3, 2],
    ),
    Case("matrix_exp", lambda x: linalg.matrix_exp(x), only=3, edit=without_nan, x=doubles(2, 3, 3)),
    Case("cond", lambda x: [linalg.cond(x, p) for p in ("fro", 1, -1, INF, -INF)], x=NEEDS_PIVOTS),
    Case("lstsq_tall", lambda x, y: linalg.lstsq(x, y)[:3], x=TALL, y=doubles(2, 5, 2)),
    Case("lstsq_wide", lambda x, y: linalg.lstsq(x, y)[:3], x=WIDE, y=doubles(3, 2)),
    Case("lstsq_gels", lambda x, y: linalg.lstsq(x, y, driver="gels")[:2], x=TALL, y=doubles(2, 5, 2)),
    Case("lstsq_gels_wide", lambda x, y: linalg.lstsq(x, y, driver="gels")[:2], x=WIDE, y=doubles(3, 2)),
    # Paddle takes the order of the columns from uninitialised memory, so these two must not depend on it.
    Case(
        "lstsq_singular",
        lambda u, v, y: linalg.lstsq(u @ v, y, 1e-9)[:3:2],
        u=doubles(2, 5, 2),
        v=doubles(2, 2, 4),
        y=doubles(2, 5, 2),
    ),
    Case(
        "lstsq_cuts_the_rank",
        lambda x, y: linalg.lstsq(x, y, 0.4)[2],
        x=doubles(60, 3, 2),
        y=doubles(60, 3, 1),
    ),
    Case(
        "lstsq_by_svd",
        lambda x, y: linalg.lstsq(x, y, driver="gelsd")[0],
        refused="gelsd",
        x=WIDE,
        y=doubles(3, 2),
    ),
    Case(
        "empty_batch",
        lambda x: [linalg.det(x), linalg.inv(x), linalg.cholesky(x), linalg.qr(x)],
        only=3,
        x=Fixed[0, 3, 3],
    ),
]
