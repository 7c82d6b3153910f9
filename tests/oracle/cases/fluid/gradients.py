"""The gradient operators of Paddle 1, whose ports have other names."""

from paddle import fluid
from paddle.fluid import layers

from harness import Case, Fixed, Values

X = Fixed[3, 4].then(2, 4).between(-1, 1)
POSITIVE = X.between(0.5, 2)
KINKS = Values([-7.0, -3, -1, -0.5, 0, 0.5, 1, 3, 6, 7])


def derivatives(*functions, order=1):
    def program(*tensors):
        results = []
        for function in functions:
            x = layers.assign(tensors[0])
            x.stop_gradient = False
            y = function(x, *tensors[1:])
            for _ in range(order):
                (y,) = fluid.gradients(layers.square(y), x)
                results.append(y)
        return results

    return program


CASES = [
    Case(
        "activations",
        derivatives(
            *(
                layers.tanh,
                layers.sigmoid,
                layers.sin,
                layers.softplus,
                layers.gelu,
                layers.swish,
                layers.elu,
            ),
            *(layers.relu6, layers.hard_swish, layers.hard_sigmoid, layers.abs),
            lambda x: layers.leaky_relu(x, 0.2) + 1,
            lambda x: layers.clip(x, -1.0, 3.0),
            lambda x: layers.pow(x, 3.0),
        ),
        x=KINKS,
    ),
    Case(
        "second_order",
        derivatives(
            *(layers.relu, layers.leaky_relu, layers.elu, layers.square),
            lambda x: layers.fc(x, 3),
            lambda x: x * layers.relu(x) - x,
            order=2,
        ),
        x=X,
    ),
    Case("second_order_roots", derivatives(layers.sqrt, lambda x: layers.sqrt(x) / x, order=2), x=POSITIVE),
    Case(
        "shapes",
        derivatives(
            lambda x: layers.expand(x, [2, 3]),
            lambda x: layers.flatten(layers.unsqueeze(x, [1]), 2),
            lambda x: layers.transpose(layers.reshape(x, [-1, 2, 2]), [2, 0, 1]),
            lambda x: layers.concat([x[:, 1:3], x], 1),
            lambda x: layers.reduce_sum(x, 1) + layers.reduce_max(x, 1) + layers.mean(x),
            lambda x: layers.layer_norm(layers.l2_normalize(x, 1)),
        ),
        x=X,
    ),
    Case(
        "gather",
        derivatives(layers.gather, lambda x, rows: layers.gather(x, rows, overwrite=False)),
        x=X,
        rows=Values([1, 0, 1]),
    ),
]
