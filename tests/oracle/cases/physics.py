"""Models that differentiate themselves, as PaddleScience and force fields export them."""

import paddle
import paddle.nn.functional as F
from paddle import geometric, nn

from harness import Case, Fixed, Values

POINTS = Fixed[5, 1].then(1, 1).then(8, 1).between(-1, 1)
ATOMS = Values([[0.0, 0, 0], [1, 0.2, 0], [0, 1.1, 0.4], [0.7, 0.5, -0.9]]).then(
    [[0.0, 0, 0], [1, 1, 0], [0, 0.5, 1]]
)


class Network(nn.Layer):
    def __init__(self, activation, inputs=2, outputs=2):
        super().__init__()
        self.activation = activation
        self.first, self.second, self.last = nn.Linear(inputs, 6), nn.Linear(6, 6), nn.Linear(6, outputs)

    def forward(self, x):
        return self.last(self.activation(self.second(self.activation(self.first(x)))))


class Flow(nn.Layer):
    """The Jacobian of a field, and as many further derivatives as the order asks for."""

    def __init__(self, activation, order):
        super().__init__()
        self.network = Network(activation)
        self.order = order

    def forward(self, x, y):
        x.stop_gradient = y.stop_gradient = False
        u, v = paddle.split(self.network(paddle.concat([x, y], -1)), 2, -1)
        u_x, u_y = paddle.grad(u, [x, y], create_graph=True)
        results = [u, u * u_x + v * u_y + paddle.grad(v, y, create_graph=True)[0]]
        if self.order > 1:
            u_xx, u_xy = paddle.grad(u_x, [x, y], create_graph=True)
            results += [u_xx + paddle.grad(u_y, y, create_graph=True)[0], u_xy]
            if self.order > 2:
                results += paddle.grad(u_xx, x, create_graph=True)
        return results


class Hessian(nn.Layer):
    """Of one input, whose columns are the coordinates."""

    def __init__(self):
        super().__init__()
        self.network = Network(paddle.tanh, 3, 1)

    def forward(self, x):
        x.stop_gradient = False
        (slopes,) = paddle.grad(self.network(x) * (1 - (x * x).sum(1, keepdim=True)), x, create_graph=True)
        return paddle.stack([paddle.grad(slopes[:, i], x, create_graph=True)[0] for i in range(3)], 1)


class ForceField(nn.Layer):
    def __init__(self):
        super().__init__()
        self.species = nn.Embedding(3, 4)
        self.filter = Network(F.softplus, 3, 4)
        self.norm = nn.LayerNorm(4)
        self.readout = Network(F.silu, 4, 1)

    def forward(self, positions, species, sources, targets):
        positions.stop_gradient = False
        bonds = paddle.gather(positions, sources) - paddle.index_select(positions, targets)
        lengths = paddle.linalg.norm(bonds, axis=1, keepdim=True)
        basis = paddle.exp(-((lengths - paddle.linspace(0.5, 1.5, 3)) ** 2))
        cutoff = paddle.where(lengths < 1.45, paddle.cos(lengths) + 1, paddle.zeros_like(lengths))
        features = self.species(species)
        messages = paddle.gather(features, sources) * self.filter(basis) * cutoff / lengths
        features = self.norm(features + geometric.segment_sum(messages, targets))
        energy = self.readout(features).sum()
        return energy, -paddle.grad(energy, positions)[0]


def decomposed(activation):
    """Paddle has a second derivative of these only by way of simpler operators."""

    def program(x, y):
        core = paddle.base.core
        core._set_prim_all_enabled(True)
        try:
            x.stop_gradient = y.stop_gradient = False
            (u,) = paddle.decomposition.decompose(
                paddle.static.default_main_program(), [Network(activation, 2, 1)(paddle.concat([x, y], -1))]
            )
            u_x, u_y = paddle.static.gradients(u, [x, y])
            return [u_x, paddle.static.gradients(u_x, x)[0] + paddle.static.gradients(u_y, y)[0]]
        finally:
            core._set_prim_all_enabled(False)

    return program


ORDERS = [
    ("tanh", paddle.tanh, 3),
    ("sin", paddle.sin, 3),
    ("sigmoid", F.sigmoid, 3),
    ("softplus", F.softplus, 2),
    ("elu", F.elu, 2),
    ("gated", lambda x: x * F.sigmoid(x), 2),
    ("silu", F.silu, 1),
    ("gelu", F.gelu, 1),
]

CASES = [
    *(Case(f"flow_{name}", Flow(f, order), x=POINTS, y=POINTS) for name, f, order in ORDERS),
    Case(
        "flow_of_no_points", Flow(paddle.tanh, 2), only=3, x=Fixed[0, 1].then(2, 1), y=Fixed[0, 1].then(2, 1)
    ),
    Case("hessian", Hessian(), x=Fixed[4, 3].then(1, 3).between(-1, 1)),
    Case(
        "forces",
        ForceField(),
        positions=ATOMS,
        species=Values([0, 2, 1, 2]).then([1, 1, 0]),
        sources=Values([1, 2, 0, 3, 0, 1]).then([1, 2, 0]),
        targets=Values([0, 0, 1, 1, 2, 3]).then([0, 1, 2]),
    ),
    *(
        Case(f"decomposed_{name}", decomposed(getattr(F, name)), only=3, x=POINTS, y=POINTS)
        for name in ("tanh", "silu", "gelu")
    ),
]
