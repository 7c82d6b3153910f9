"""Products and distances that Paddle 2 dropped or changed."""

from paddle.fluid import layers

from harness import Case, Fixed, legacy_op


def fused_matmul(x, y, **attributes):
    product = legacy_op("matmul", X=x, Y=y, use_mkldnn=True, transpose_Y=True, alpha=0.5)
    for name, value in attributes.items():
        product.op._set_attr(name, value)
    return product


CASES = [
    Case(
        "matmul_merges_heads",
        lambda x, y: fused_matmul(x, y, fused_transpose_Out=[0, 2, 1, 3], fused_reshape_Out=[0, 0, 10]),
        x=Fixed[2, 2, 3, 4],
        y=Fixed[2, 2, 5, 4],
    ),
    Case(
        "cos_sim",
        lambda x, y: legacy_op("cos_sim", "Out", "XNorm", "YNorm", X=x, Y=y),
        x=Fixed[3, 4],
        y=Fixed[3, 4],
    ),
    Case("cos_sim_with_one_row", layers.cos_sim, x=Fixed[3, 2, 4].then(1, 2, 4), y=Fixed[1, 2, 4]),
    Case(
        "squared_l2_distance",
        lambda x, y: legacy_op("squared_l2_distance", "Out", "sub_result", X=x, Y=y),
        x=Fixed[3, 2, 4],
        y=Fixed[1, 2, 4],
    ),
    Case("fsp", layers.fsp_matrix, x=Fixed[2, 3, 4, 5], y=Fixed[2, 6, 4, 5]),
    Case("l2_normalize", lambda x: layers.l2_normalize(x, 1), x=Fixed[2, 3, 4]),
    Case("dot_keeps_its_axis", lambda x, y: legacy_op("dot", X=x, Y=y), x=Fixed[3, 4], y=Fixed[3, 4]),
    Case("matmul_of_vectors", layers.matmul, x=Fixed[4], y=Fixed[4]),
    Case(
        "trace",
        lambda x: [legacy_op("trace", Input=x), legacy_op("trace", Input=x, offset=1, dim1=2, dim2=0)],
        x=Fixed[2, 3, 4],
    ),
    Case("dist", lambda x, y: legacy_op("dist", X=x, Y=y, p=3.0), x=Fixed[3, 4], y=Fixed[4]),
    Case(
        "bilinear_tensor_product",
        lambda x, y: layers.bilinear_tensor_product(x, y, 5),
        x=Fixed[2, 3],
        y=Fixed[2, 4],
    ),
]
