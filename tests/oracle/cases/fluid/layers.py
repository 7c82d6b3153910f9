"""Programs as Paddle 1.8.5 saves them, in both layouts of the weights."""

from paddle.fluid import layers

from harness import Case, Fixed, Weight, legacy_op

IMAGE = Fixed[2, 3, 6, 6].then(1, 3, 6, 6).between(-1, 1)

CASES = [
    Case("conv_and_batch_norm", lambda x: layers.batch_norm(layers.conv2d(x, 4, 3), "relu"), x=IMAGE),
    Case("fc", lambda x: layers.fc(x, 5, act="softmax"), x=IMAGE),
    Case("global_pool", lambda x: layers.pool2d(x, pool_type="avg", global_pooling=True), x=IMAGE),
    Case("dropout", lambda x: layers.dropout(x, 0.3), x=IMAGE),
    Case("add_at_axis", lambda x, y: layers.elementwise_add(x, y, axis=1), x=IMAGE, y=Weight[3]),
    Case("reshape_without_xshape", lambda x: legacy_op("reshape", X=x, shape=[-1, 36]), x=IMAGE),
]
