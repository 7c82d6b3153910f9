"""paddle.sparse. Paddle 2 and the old format have only some of its functions in static mode."""

import paddle
from paddle import sparse
from paddle.sparse import nn
from paddle.sparse.nn import functional as F

from cases._sparse import MATRIX, MATRIX_SHAPE, PIXELS, PIXELS_SHAPE, VOXELS, VOXELS_SHAPE, on
from harness import Case, Fixed, Values, Weight

FUNCTIONS = "abs asin asinh atan atanh deg2rad expm1 log1p neg rad2deg sin sinh sqrt square tan tanh"
OTHER = {"other": Values([[0, 1, 2, 2], [1, 0, 1, 3]]), "others": Fixed[4]}
REPEATED = {"indices": Values([[2, 0, 2, 0], [1, 3, 1, 0]], "int32"), "values": Fixed[4]}
NO_ENTRIES = {"indices": Fixed[2, 0].free(1).astype("int64"), "values": Fixed[0].free()}


def matrix(function):
    return on(MATRIX_SHAPE, function)


def voxels(function):
    return on(VOXELS_SHAPE, function)


def pixels(function):
    return on(PIXELS_SHAPE, function)


def parts(shape, function):
    def program(indices, values, *more):
        y = function(sparse.sparse_coo_tensor(indices, values, list(shape)), *more)
        return [y.indices(), y.values()]

    return program


def with_other(*functions):
    def apply(x, indices, values):
        y = sparse.sparse_coo_tensor(indices, values, MATRIX_SHAPE)
        return [function(x, y) for function in functions]

    return matrix(apply)


def sums(x, axes):
    return [sparse.sum(x, axis, keepdim=keeps) for axis in axes for keeps in (False, True)]


def residual_block(x):
    x = nn.SubmConv3D(2, 3, 3, key="level")(x)
    y = nn.ReLU()(nn.BatchNorm(3)(x))
    y = sparse.add(x, nn.SubmConv3D(3, 3, (1, 3, 3), bias_attr=False)(y))
    return nn.Conv3D(3, 2, 3, 2, 1)(y)


def at_constant_places(values, weight):
    x = sparse.sparse_coo_tensor(paddle.to_tensor([[0, 0], [0, 2], [1, 3]]), values, [1, 3, 4, 1])
    return [F.conv2d(x, weight).to_dense(), F.subm_conv2d(x, weight).to_dense(), F.softmax(x, 1).to_dense()]


def at_many_constant_places(values, weight):
    rows = paddle.to_tensor(list(range(600)))
    x = sparse.sparse_coo_tensor(paddle.stack([rows * 0, rows, rows % 3]), values, [1, 600, 3, 1])
    return F.subm_conv2d(x, weight).values()


def unsavable(name, function, error):
    return Case(name, matrix(function), only=3, unsavable=error, **MATRIX)


CASES = [
    Case("to_dense", matrix(lambda x: x), **MATRIX),
    Case("to_dense_of_nothing", matrix(F.relu), only=3, **NO_ENTRIES),
    Case("parts", parts(MATRIX_SHAPE, F.relu), **MATRIX),
    Case(
        "functions",
        matrix(lambda x: [getattr(sparse, name)(x) for name in FUNCTIONS.split()]),
        only=3,
        **MATRIX,
    ),
    Case(
        "with_numbers",
        matrix(lambda x: [sparse.pow(x, 3), sparse.multiply(x, 2), sparse.divide(x, 4)]),
        only=3,
        **MATRIX,
    ),
    Case(
        "isnan",
        matrix(lambda x: sparse.isnan(x)),
        indices=Values([[0, 2], [1, 3]]),
        values=Values([1.0, float("nan")]),
    ),
    Case("cast", matrix(lambda x: sparse.cast(x, "int32", "float64")), only=3, **MATRIX),
    Case(
        "activations",
        matrix(lambda x: [F.relu6(sparse.multiply(x, 20)), F.leaky_relu(x, 0.2)]),
        only=3,
        **MATRIX,
    ),
    Case(
        "activation_layers",
        matrix(lambda x: [nn.ReLU6()(x), nn.LeakyReLU(0.2)(x), nn.Softmax()(x)]),
        only=3,
        **MATRIX,
    ),
    Case("softmax", matrix(lambda x: [F.softmax(x), F.softmax(x, 0)]), **MATRIX),
    Case("softmax_with_dense_axis", pixels(lambda x: [F.softmax(x, 1), F.softmax(x, 3)]), **PIXELS),
    Case("add", with_other(sparse.add), **MATRIX, **OTHER),
    Case(
        "arithmetic", with_other(sparse.subtract, sparse.multiply, sparse.divide), only=3, **MATRIX, **OTHER
    ),
    Case("coalesce", parts(MATRIX_SHAPE, sparse.coalesce), only=3, **REPEATED),
    Case("transpose", matrix(lambda x: sparse.transpose(x, [1, 0])), only=3, **MATRIX),
    Case("reshape", matrix(lambda x: [sparse.reshape(x, [2, -1]), sparse.reshape(x, [0, 2, 2])]), **MATRIX),
    Case("reshape_with_dense_axis", pixels(lambda x: sparse.reshape(x, [-1, 2])), **PIXELS),
    Case("slice", matrix(lambda x: sparse.slice(x, [-1, 0], [1, -2], [-1, 9])), **MATRIX),
    Case("sum", matrix(lambda x: sums(x, [0, -1])), **MATRIX),
    Case("sum_of_all", matrix(lambda x: sums(x, [None])), **MATRIX),
    Case("sum_with_dense_axis", pixels(lambda x: sums(x, [1, 3])), **PIXELS),
    Case(
        "conv3d",
        voxels(lambda x, w, b: F.conv3d(x, w, b, (2, 1, 1), (1, 0, 1), (1, 2, 1))),
        **VOXELS,
        w=Weight[3, 2, 2, 2, 3],
        b=Weight[3],
    ),
    Case("conv3d_places", parts(VOXELS_SHAPE, F.conv3d), **VOXELS, w=Weight[2, 2, 2, 2, 1]),
    Case("subm_conv3d", parts(VOXELS_SHAPE, F.subm_conv3d), **VOXELS, w=Weight[3, 3, 3, 2, 3]),
    Case(
        "conv2d",
        pixels(lambda x, w: [F.conv2d(x, w, stride=2), F.subm_conv2d(x, w)]),
        **PIXELS,
        w=Weight[3, 3, 2, 3],
    ),
    Case(
        "conv2d_layers",
        pixels(lambda x: [nn.Conv2D(2, 3, 2, padding=1)(x), nn.SubmConv2D(2, 3, 3)(x)]),
        **PIXELS,
    ),
    Case("constant_places", at_constant_places, values=Fixed[2, 1], weight=Weight[3, 3, 1, 2]),
    Case("many_constant_places", at_many_constant_places, values=Fixed[600, 1], weight=Weight[3, 3, 1, 2]),
    Case("residual_block", voxels(residual_block), **VOXELS),
    Case(
        "subm_conv3d_even",
        voxels(F.subm_conv3d),
        refused="even or dilated",
        **VOXELS,
        w=Weight[2, 3, 3, 2, 3],
    ),
    unsavable("csr", lambda x: sparse.sparse_csr_tensor([0, 1], [0], x.values()), "in dynamic graph mode"),
    unsavable("mask_as", lambda x: sparse.mask_as(x.to_dense(), x), "in dynamic graph mode"),
    unsavable(
        "masked_matmul",
        lambda x: sparse.masked_matmul(paddle.ones([3, 2]), paddle.ones([2, 4]), x),
        "SparseCsrTensorType",
    ),
    unsavable("pca_lowrank", sparse.pca_lowrank, "no attribute 'is_sparse'"),
    unsavable("max_pool3d", lambda x: F.max_pool3d(x, 2), "no attribute 'is_sparse_coo'"),
    unsavable("max_pool3d_layer", lambda x: nn.MaxPool3D(2)(x), "no attribute 'is_sparse_coo'"),
]
