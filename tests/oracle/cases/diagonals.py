import paddle
import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values

OFFSETS = [0, 1, -2]
MATRIX = Dynamic[3, 4].then(5, 2)


def triangles(x):
    return [[paddle.tril(x, offset), paddle.triu(x, offset)] for offset in [*OFFSETS, 9]]


CASES = [
    Case("eye", lambda: [paddle.eye(3), paddle.eye(2, 4, "int32"), paddle.eye(70, 80, "float64")]),
    Case(
        "eye_computed",
        lambda n, m: [paddle.eye(n, m), paddle.eye(n)],
        only=3,
        n=Values(2).then(4),
        m=Values(3),
    ),
    Case("triangles", triangles, x=Dynamic[2, 3, 4].then(1, 5, 2)),
    Case("triangles_bool", triangles, x=Fixed[3, 4].astype("bool")),
    Case("triangles_int32", triangles, x=Fixed[4, 3].astype("int32")),
    Case("triangles_of_infinity", triangles, x=Values([[float("inf"), float("nan")], [-float("inf"), 1.0]])),
    Case(
        "triangle_indices",
        lambda: [[paddle.tril_indices(4, 3, k), paddle.triu_indices(3, 5, k, "int32")] for k in OFFSETS],
    ),
    Case("triangle_indices_large", lambda: paddle.triu_indices(70, 70, 66)),
    Case("diag_of_vector", lambda x: [paddle.diag(x, k, 2.5) for k in OFFSETS], x=Dynamic[3].then(1)),
    Case("diag_of_matrix", lambda x: [paddle.diag(x, k) for k in OFFSETS], x=MATRIX),
    Case("diagflat", lambda x: paddle.diagflat(x, -1), x=Fixed[2, 2].astype("int64")),
    Case(
        "diag_embed",
        lambda x: [paddle.diag_embed(x), paddle.diag_embed(x, 1, 2, 0), F.diag_embed(x, -2, 0, 1)],
        x=MATRIX,
    ),
    Case(
        "diagonal",
        lambda x: [paddle.diagonal(x), paddle.diagonal(x, 1, -1, 0), paddle.diagonal(x, -2, 1, 2)],
        x=Dynamic[2, 3, 4].then(4, 5, 3),
    ),
    Case("diagonal_outside", lambda x: paddle.diagonal(x, 5, 1, 2), only=3, x=Fixed[2, 3, 4]),
    Case(
        "diagonal_scatter",
        lambda x, y: [paddle.diagonal_scatter(x, y), paddle.diagonal_scatter(x, y[:2], -1)],
        x=Fixed[3, 5],
        y=Fixed[3],
    ),
    Case(
        "diagonal_scatter_in_batch",
        lambda x, y: paddle.diagonal_scatter(x, y, 1, 2, 0),
        x=Fixed[3, 5, 4],
        y=Fixed[5, 2],
    ),
    Case("block_diag", lambda x, y: paddle.block_diag([x, y, x]), only=3, x=Fixed[2, 3], y=Fixed[2]),
]
