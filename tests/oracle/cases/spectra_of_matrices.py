"""Singular values and eigenvalues. A vector's sign is LAPACK's choice, so the cases compare what lacks it."""

import numpy as np
import paddle
from paddle import linalg

from harness import Case, Fixed, Values

ANY_SHAPE = Fixed[2, 5, 3].then(3, 2, 4).then(1, 6, 6).then(2, 1, 1).astype("float64")
SQUARE = Fixed[2, 4, 4].then(1, 7, 7).then(3, 1, 1).astype("float64")
DEFICIENT = Values([[[1.0, 2.0, 3.0], [2.0, 4.0, 6.0], [0.0, 0.0, 1.0]], [[0.0] * 3] * 3, np.eye(3).tolist()])
OPPOSITE = Values([[[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]], [[0.0] * 3] * 3, [[1.0] * 3] * 3])
GRADED = Values([np.diag([4.0, 0.5, 1e-3, 0.0]).tolist(), np.diag([-9.0, 2.0, 0.2, 1e-9]).tolist()])


def product(x, y):
    return paddle.matmul(x, y, transpose_y=True)


def singular(x):
    u, s, vh = linalg.svd(x)
    return [s, u.abs(), vh.abs(), (u * s.unsqueeze(-2)) @ vh]


def bases(x, full_matrices):
    u, s, vh = linalg.svd(x, full_matrices)
    return [s, product(u, u), product(vh, vh)]


def eigenpairs(x, triangle):
    values, vectors = linalg.eigh(x, triangle)
    return [values, product(vectors * values.unsqueeze(-2), vectors), product(vectors, vectors)]


def restored(factorize, left, right):
    u, s, v = factorize(left @ right, 3)
    return [s[:2], product(u * s, v)]


def ranks_by_both_tolerances(x, bounds):
    tolerances = [
        {"atol": 0.3},
        {"atol": 0.0},
        {"rtol": 0.1},
        {"atol": bounds, "rtol": 0.01},
        {"atol": bounds},
    ]
    return [linalg.matrix_rank(x, **each) for each in tolerances]


LOW_RANK = {"left": Fixed[7, 2].astype("float64"), "right": Fixed[2, 5].astype("float64")}

CASES = [
    Case("svd", singular, x=ANY_SHAPE),
    Case("svd_float32", singular, x=Fixed[3, 4]),
    Case("svd_large", singular, x=Fixed[40, 33].astype("float64")),
    Case("svd_full", lambda x: bases(x, True), x=ANY_SHAPE),
    Case("svd_deficient", lambda x: bases(x, False), x=DEFICIENT),
    Case(
        "svd_of_extremes",
        lambda x, k: linalg.svd(x * k)[1] / k,
        x=Fixed[3, 3].astype("float64"),
        k=Values([1e200], "float64").astype("float64").then([1e-200]),
    ),
    Case("svdvals", lambda x: linalg.svdvals(x), only=3, x=ANY_SHAPE),
    Case("svd_lowrank", lambda *x: restored(linalg.svd_lowrank, *x), only=3, **LOW_RANK),
    Case("pca_lowrank", lambda *x: restored(linalg.pca_lowrank, *x), only=3, **LOW_RANK),
    Case("eigh", lambda x: [eigenpairs(x, "L"), eigenpairs(x, "U"), linalg.eigh(x)[1].abs()], x=SQUARE),
    Case("eigh_repeated", lambda x: eigenpairs(x, "L"), x=OPPOSITE),
    Case("eigvalsh", lambda x: [linalg.eigvalsh(x), linalg.eigvalsh(x, "U")], x=SQUARE),
    Case("pinv", linalg.pinv, x=ANY_SHAPE),
    Case("pinv_deficient", lambda x: linalg.pinv(x, 1e-5), x=DEFICIENT),
    Case("pinv_symmetric", lambda x: linalg.pinv(x, 1e-5, hermitian=True), x=OPPOSITE),
    Case("cond", lambda x: [linalg.cond(x, p) for p in (2, -2, "nuc")], x=Fixed[2, 3, 3].astype("float64")),
    Case("rank", linalg.matrix_rank, x=DEFICIENT),
    Case("rank_of_one_matrix", linalg.matrix_rank, x=Fixed[3, 5].then(4, 2)),
    Case("rank_symmetric", lambda x: linalg.matrix_rank(x, hermitian=True), x=OPPOSITE),
    Case(
        "rank_above",
        lambda x, bounds: [linalg.matrix_rank(x, 0.3), linalg.matrix_rank(x, bounds)],
        x=GRADED,
        bounds=Values([1e-4, 3.0]),
    ),
    Case("rank_by_both_tolerances", ranks_by_both_tolerances, only=3, x=GRADED, bounds=Values([1e-4, 0.0])),
    Case("empty_batch", lambda x: [linalg.svd(x), linalg.eigh(x)], only=3, x=Fixed[0, 3, 3]),
    Case("eig", lambda x: linalg.eig(x)[0].real(), refused="eig", x=Fixed[3, 3]),
    Case("eigvals", lambda x: linalg.eigvals(x).real(), refused="eigvals", x=Fixed[3, 3]),
]
