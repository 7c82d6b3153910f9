"""What only a GPU runs of paddle.sparse and paddle.compat, and synchronized batch norms."""

import paddle
from paddle import nn, sparse
from paddle.sparse.nn import functional as F

from cases._gpu import gpu_case, on_gpu
from cases._sparse import MATRIX, MATRIX_SHAPE, PIXELS, PIXELS_SHAPE, VOXELS, VOXELS_SHAPE, on
from harness import Case, Dynamic, Fixed, Weight


def dense(shape, function):
    return lambda indices, values, *more: function(*on(shape, lambda x: x)(indices, values), *more)


def product(name, operator, shape, function, twin, **inputs):
    def program(indices, values, *more):
        return function(sparse.sparse_coo_tensor(indices, values, shape), *more)

    return gpu_case(name, operator, program, dense(shape, twin), only=3, **inputs)


def with_twin(name, operator, shape, function, twin, **inputs):
    return gpu_case(name, operator, on(shape, function), on(shape, twin), only=3, **inputs)


def attention(indices, values, q):
    return F.attention(q, q, q, sparse.sparse_coo_tensor(indices, values, MATRIX_SHAPE))


def with_places(x):
    return [paddle.compat.min(x, 1), paddle.compat.max(x, -2, True)]


def places_by_formula(x):
    return [x.min(1), x.argmin(1), x.max(-2, True), x.argmax(-2, True)]


CASES = [
    product(
        "matmul", "matmul_coo_dense", MATRIX_SHAPE, sparse.matmul, paddle.matmul, **MATRIX, y=Fixed[4, 2]
    ),
    product(
        "matmul_batch",
        "matmul_coo_dense",
        [2, 4, 5],
        sparse.matmul,
        paddle.matmul,
        indices=PIXELS["indices"],
        values=MATRIX["values"],
        y=Fixed[2, 5, 3],
    ),
    product("mv", "", MATRIX_SHAPE, sparse.mv, paddle.mv, **MATRIX, y=Fixed[4]),
    product(
        "addmm",
        "",
        MATRIX_SHAPE,
        lambda x, y, z: sparse.addmm(z, x, y, 0.5, 2.0),
        lambda x, y, z: paddle.addmm(z, x, y, 0.5, 2.0),
        **MATRIX,
        y=Fixed[4, 2],
        z=Fixed[3, 2],
    ),
    with_twin(
        "subm_conv2d",
        "conv3d_implicit_gemm",
        PIXELS_SHAPE,
        lambda *x: F.subm_conv2d_igemm(*x),
        F.subm_conv2d,
        **PIXELS,
        w=Weight[3, 3, 2, 3],
    ),
    with_twin(
        "subm_conv3d",
        "conv3d_implicit_gemm",
        VOXELS_SHAPE,
        lambda *x: F.subm_conv3d_igemm(*x),
        F.subm_conv3d,
        **VOXELS,
        w=Weight[3, 3, 3, 2, 3],
    ),
    with_twin(
        "sparse_sync_batch_norm",
        "sync_batch_norm_coo_",
        VOXELS_SHAPE,
        lambda x: sparse.nn.SyncBatchNorm(2, data_format="NDHWC")(x),
        lambda x: sparse.nn.BatchNorm(2)(x),
        **VOXELS,
    ),
    # Its mask must be in compressed rows, which no function of static mode makes.
    Case(
        "attention",
        on_gpu(attention, "fused_attention_csr"),
        only=3,
        unsavable="SparseCsrTensorType",
        **MATRIX,
        q=Fixed[1, 1, 3, 4],
    ),
    gpu_case(
        "sync_batch_norm",
        "sync_batch_norm_",
        lambda x: nn.SyncBatchNorm(3)(x),
        lambda x: nn.BatchNorm2D(3)(x),
        only=3,
        x=Fixed[2, 3, 4, 2],
    ),
    gpu_case(
        "extremes",
        "min_with_index max_with_index",
        with_places,
        places_by_formula,
        only=3,
        x=Dynamic[2, 5, 3],
    ),
]
