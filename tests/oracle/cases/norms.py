"""Norms, distances and covariance."""

import paddle
import paddle.nn.functional as F
from paddle import linalg, nn

from harness import IS_PIR, Case, Dynamic, Fixed, Values, legacy_op, pir_op

INF = float("inf")
ORDERS = (0, 1, 2, 3, 0.5, -1, INF, -INF)
WITH_ZEROS = Values([[0.0, 0.0, 0.0], [1.5, 0.0, -2.0], [-0.5, 4.0, 3.0]])


def p_norm(x, order, axis, keepdim=False, asvector=False):
    if IS_PIR:
        return pir_op("p_norm", x, float(order), axis, 1e-12, keepdim, asvector)
    return legacy_op("p_norm", X=x, porder=float(order), axis=axis, keepdim=keepdim, asvector=asvector)


def l2_normalize(x, axis, epsilon):
    if IS_PIR:
        return pir_op("norm", x, axis, epsilon, False)[0]
    return legacy_op("norm", X=x, axis=axis, epsilon=epsilon)


def whole_tensor_norms(x):
    if IS_PIR:
        return [
            pir_op("squared_l2_norm", x),
            pir_op("l1_norm", x),
            *[pir_op("clip_by_norm", x, m) for m in (2.0, 99.0)],
        ]
    clipped = [legacy_op("clip_by_norm", X=x, max_norm=limit) for limit in (2.0, 99.0)]
    return [legacy_op("squared_l2_norm", X=x), legacy_op("l1_norm", X=x), *clipped]


CASES = [
    Case("p_norm", lambda x: [p_norm(x, p, 1) for p in ORDERS], x=Dynamic[2, 3, 4]),
    Case(
        "p_norm_float64",
        lambda x: [p_norm(x, p, -1, True) for p in ORDERS],
        x=Dynamic[2, 3].astype("float64"),
    ),
    Case("p_norm_with_zeros", lambda x: [p_norm(x, p, -1) for p in ORDERS], x=WITH_ZEROS),
    Case(
        "p_norm_as_vector",
        lambda x: [p_norm(x, 3, -1, keep, True) for keep in (False, True)],
        x=Dynamic[2, 3, 4],
    ),
    Case(
        "p_norm_of_nothing",
        lambda x: [p_norm(x, p, axis) for p in (1, 2) for axis in (0, 1)],
        only=3,
        x=Fixed[0, 3],
    ),
    Case("p_norm_of_scalar", lambda x: [linalg.norm(x, p) for p in (0, 2, INF)], only=3, x=Values(-1.5)),
    Case(
        "norm",
        lambda x: [
            paddle.norm(x),
            linalg.norm(x, "fro", [0, 2], keepdim=True),
            linalg.norm(x, "fro", [1, 2]),
            linalg.norm(x, 1, -1),
            linalg.norm(x, INF, [0, 1]),
            linalg.norm(x, 1, [1, 2]),
        ],
        x=Dynamic[2, 3, 4],
    ),
    Case(
        "vector_norm",
        lambda x: [linalg.vector_norm(x, p, a) for p in (0, 2, 3, INF) for a in (None, [0, 2])],
        only=3,
        x=Dynamic[2, 3, 4],
    ),
    Case(
        "matrix_norm",
        lambda x: [linalg.matrix_norm(x, p) for p in ("fro", 1, -1, INF, -INF)],
        only=3,
        x=Dynamic[2, 3, 4],
    ),
    Case("spectral_norm_of_matrix", lambda x: linalg.matrix_norm(x, 2), only=3, x=Fixed[3, 4]),
    Case("frobenius_norm_float64", lambda x: linalg.norm(x, "fro", [0, 1]), x=Fixed[3, 4].astype("float64")),
    Case("l2_normalize", lambda x: [l2_normalize(x, 1, 1e-10), l2_normalize(x, -1, 0.5)], x=Dynamic[2, 3, 4]),
    Case("l2_normalize_zeros", lambda x: l2_normalize(x, 1, 1e-10), x=WITH_ZEROS),
    Case("whole_tensor_norms", whole_tensor_norms, x=Dynamic[3, 4]),
    Case("dist", lambda x, y: [paddle.dist(x, y, p) for p in ORDERS], x=Dynamic[2, 1, 4], y=Dynamic[3, 4]),
    Case("dist_of_scalars", lambda x, y: [paddle.dist(x, y, p) for p in (0, 2)], x=Fixed[()], y=Fixed[()]),
    Case(
        "renorm",
        lambda x: [paddle.renorm(x, 2.0, 1, 5.0), paddle.renorm(x, 1.5, -1, 5.0)],
        x=Dynamic[2, 3, 4],
    ),
    Case("normalize", lambda x: [F.normalize(x), F.normalize(x, p=1, axis=0, epsilon=3.0)], x=WITH_ZEROS),
    Case("cosine_similarity", F.cosine_similarity, x=Dynamic[2, 3, 4], y=Dynamic[2, 3, 4]),
    Case("cosine_similarity_layer", nn.CosineSimilarity(axis=-1), x=Fixed[2, 3], y=Fixed[1, 3]),
    Case(
        "pairwise_distance",
        lambda x, y: F.pairwise_distance(x, y, 3.0, keepdim=True),
        x=Dynamic[2, 3],
        y=Dynamic[2, 3],
    ),
    Case("pairwise_distance_layer", nn.PairwiseDistance(), x=Fixed[2, 3], y=Fixed[2, 3]),
    Case(
        "cdist",
        lambda x, y: [
            paddle.cdist(x, y),
            paddle.cdist(x, y, 1.0),
            paddle.cdist(x, y, 2.0, "use_mm_for_euclid_dist"),
        ],
        x=Fixed[2, 3, 4],
        y=Fixed[2, 5, 4],
    ),
    Case("pdist", lambda x: [paddle.pdist(x), paddle.pdist(x, 1.0)], only=3, x=Fixed[4, 3]),
    Case("cov", lambda x: [linalg.cov(x), linalg.cov(x, rowvar=False, ddof=False)], x=Fixed[3, 6]),
    Case("corrcoef", linalg.corrcoef, x=Fixed[3, 6]),
]
