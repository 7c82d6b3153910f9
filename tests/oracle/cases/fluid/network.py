"""Image operators as Paddle 1.8.5 saves and runs them."""

from paddle.fluid import layers

from harness import Case, Fixed, Weight, legacy_op

IMAGE = Fixed[2, 4, 6, 8].then(1, 4, 6, 8).between(-1, 1)
FILTER = {"w": Weight[4, 4, 3, 3], "bias": Weight[4]}
ALIGNMENTS = [
    {"align_corners": True},
    {"align_corners": False, "align_mode": 0},
    {"align_corners": False, "align_mode": 1},
]


def fused_conv(x, w, bias, **attributes):
    return legacy_op(
        "conv2d", Input=x, Filter=w, Bias=bias, paddings=[1, 1], use_mkldnn=True, is_test=True, **attributes
    )


# oneDNN caches a kernel by its operands' names, so each convolution gets a copy of the input.
def fused_activations(x, w, bias):
    return [
        fused_conv(layers.scale(x), w, bias, fuse_activation=name, fuse_alpha=alpha)
        for name, alpha in [("", 0.0), ("relu", 0.0), ("relu6", 1.5), ("leaky_relu", 0.1), ("swish", 1.0)]
    ]


def fused_residual(x, w, bias):
    residual = layers.tanh(x)
    return fused_conv(
        x, w, bias, ResidualData=residual, fuse_residual_connection=True, fuse_activation="relu"
    )


def fused_batch_norm(x):
    y = layers.batch_norm(x, is_test=True)
    for name in ("use_mkldnn", "fuse_with_relu"):
        y.op._set_attr(name, True)
    return y


def first_interp(method, **attributes):
    return lambda x: [
        legacy_op(f"{method}_interp", X=x, interp_method=method, **attributes, **alignment)
        for alignment in ALIGNMENTS
    ]


def unpool(x):
    values, indices = layers.adaptive_pool2d(x, [3, 4], require_index=True)
    return legacy_op("unpool", X=values, Indices=indices, ksize=[2, 2], strides=[2, 2], unpooling_type="max")


CASES = [
    Case("fused_activations", fused_activations, x=IMAGE, **FILTER),
    # Paddle 1.8.5 ignores the attribute, although the pass that wrote it removed the activation.
    Case("fuse_relu", lambda *x: fused_conv(*x, fuse_relu=True), refused="fuse_relu", x=IMAGE, **FILTER),
    Case("fused_residual", fused_residual, x=IMAGE, **FILTER),
    Case("conv2d_transpose", lambda x: layers.conv2d_transpose(x, 2, [14, 17], 3, stride=2), x=IMAGE),
    Case("bilinear_interp", first_interp("bilinear", scale=1.7), x=IMAGE),
    Case("bicubic_interp", first_interp("bicubic", out_h=9, out_w=5), x=IMAGE),
    Case("trilinear_interp", first_interp("trilinear", scale=1.5), x=Fixed[1, 2, 3, 4, 5]),
    Case("nearest_interp", first_interp("nearest", scale=1.7), x=IMAGE),
    Case(
        "adaptive_pools",
        lambda x: [layers.adaptive_pool2d(x, [4, 3], kind) for kind in ("avg", "max")],
        x=IMAGE,
    ),
    Case("unpool", unpool, x=IMAGE),
    Case("space_to_depth", lambda x: layers.space_to_depth(x, 2), x=IMAGE),
    Case(
        "grid_sampler",
        layers.grid_sampler,
        x=IMAGE,
        grid=Fixed[2, 6, 8, 2].then(1, 6, 8, 2).between(-1.2, 1.2),
    ),
    Case("affine_grid", lambda theta: layers.affine_grid(theta, [2, 1, 3, 4]), theta=Fixed[2, 2, 3]),
    Case("norms", lambda x: [layers.group_norm(x, 2), layers.instance_norm(x), layers.lrn(x)], x=IMAGE),
    Case("fused_batch_norm", fused_batch_norm, x=IMAGE),
]
