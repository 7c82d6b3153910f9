"""Sparse tensors, which a saved graph can neither take nor give: it makes them of indices and values."""

from paddle import sparse

from harness import Fixed, Values

MATRIX_SHAPE = [3, 4]
MATRIX = {
    "indices": Values([[0, 0, 1, 2, 2], [1, 3, 3, 0, 1]]).then([[1], [2]]),
    "values": Fixed[5].then(1).between(-0.9, 0.9),
}
VOXELS_SHAPE = [2, 4, 5, 3, 2]
VOXELS = {
    "indices": Values([[1, 0, 0, 0, 1, 0], [3, 0, 0, 1, 2, 3], [4, 0, 1, 1, 3, 4], [2, 1, 2, 0, 2, 0]]).then(
        [[1], [2], [2], [1]]
    ),
    "values": Fixed[6, 2].then(1, 2),
}
PIXELS_SHAPE = [2, 4, 5, 2]
PIXELS = {
    "indices": Values([[0, 0, 0, 1, 1], [0, 1, 3, 2, 3], [0, 1, 4, 3, 4]]).then([[1], [2], [2]]),
    "values": Fixed[5, 2].then(1, 2),
}


def on(shape, function):
    """A program of indices, values and more, which gives the function's sparse results as dense ones."""

    def program(indices, values, *more):
        results = function(sparse.sparse_coo_tensor(indices, values, list(shape)), *more)
        return [y.to_dense() for y in (results if isinstance(results, list) else [results])]

    return program
