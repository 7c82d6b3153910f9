"""Complex numbers inside a graph."""

import numpy as np
import paddle
import paddle.nn.functional as F

from cases._complex import of_complex, of_real
from harness import Case, Dynamic, Fixed, Values, pir_op

MATRIX = Fixed[3, 4, 2]
SQUARE = Fixed[3, 3, 2].between(-1, 1)
ON_THE_AXES = Values(
    [[0.0, 0.0], [2.0, 0.0], [-2.0, 0.0], [0.0, 3.0], [0.0, -3.0], [-1.0, -0.0], [-0.0, 0.0]]
)


def rearrangements(z):
    return [
        z.reshape([2, -1]),
        z.transpose([1, 0]),
        z.unsqueeze(-1),
        z.unsqueeze(0).squeeze(0),
        z[:, -1],
        z[1:, ::2],
        paddle.concat([z, z.conj()], -1),
        paddle.stack([z, z.conj()], -1),
        paddle.flip(z, [-1]),
        paddle.roll(z, 1, -1),
        paddle.shape(z),
    ]


def more_rearrangements(z):
    return [
        *paddle.split(z, [1, 3], -1),
        *paddle.unbind(z, 0),
        *paddle.unstack(z, -1),
        paddle.assign(z),
        paddle.tile(z, [2, 1, 2]),
        paddle.expand(z, [2, -1, -1]),
        paddle.tril(z),
        paddle.triu(z, 1),
        paddle.diagonal(z),
        F.pad(z, [0, 1, 2, 0], value=1.5),
        F.pad(z.unsqueeze(0), [1, 2], value=1.5, data_format="NCL"),
    ]


def assignments(z, w):
    return [
        paddle.static.setitem(paddle.zeros([4, 5], "complex64"), (slice(0, 3), slice(1, 5)), z),
        paddle.static.setitem(paddle.assign(w), (slice(None), slice(0, 2)), 1.5),
    ]


def branch(z, flag):
    return [paddle.static.nn.cond(flag > 0, lambda: z * z, lambda: z.conj())]


def loop(z, count):
    start = [paddle.zeros([], "int64"), z]
    return [paddle.static.nn.while_loop(lambda i, _: i < count, lambda i, w: [i + 1, w * z], start)[1]]


class Filter(paddle.nn.Layer):
    def __init__(self):
        super().__init__()
        self.register_buffer("response", paddle.to_tensor(np.array([1 + 2j, 2, -3j, 0.5], "complex64")))

    def forward(self, x):
        return paddle.as_real(paddle.as_complex(x) * self.response)


CASES = [
    Case(
        "parts",
        of_complex(
            lambda z: [paddle.real(z), paddle.imag(z), paddle.conj(z), paddle.abs(z), paddle.angle(z)]
        ),
        x=Fixed[3, 4, 2].free(0, 1),
    ),
    Case(
        "parts_float64",
        of_complex(lambda z: [paddle.conj(z), paddle.abs(z), z * z, z / z.conj()]),
        x=MATRIX.astype("float64"),
    ),
    Case("views", lambda x: paddle.view_as_real(paddle.view_as_complex(x).conj()), only=3, x=MATRIX),
    Case("scalar", of_complex(lambda z: [paddle.imag(z), paddle.abs(z), z * z]), only=3, x=Fixed[2]),
    Case("on_the_axes", of_complex(lambda z: [paddle.angle(z), paddle.sgn(z)]), x=ON_THE_AXES),
    Case("of_real_numbers", lambda x: [paddle.angle(x), paddle.conj(x)], x=Values([-2.0, 0.0, 3.0])),
    Case(
        "from_parts",
        of_real(lambda x, y: [paddle.complex(x, y), paddle.polar(x, y)]),
        x=Dynamic[3, 1],
        y=Dynamic[4],
    ),
    Case(
        "casts",
        of_complex(
            lambda z, x: [z.cast("complex128"), z.cast("float32"), z.cast("bool"), x.cast("complex64")]
        ),
        only=3,
        z=ON_THE_AXES,
        x=Dynamic[3],
    ),
    Case(
        "arithmetic",
        of_complex(lambda z, w: [z + w, z - w, z * w, z / w, z * z, -z, z * 2.0 + 1.0], 2),
        z=MATRIX,
        w=Fixed[4, 2].between(1, 2),
    ),
    Case(
        "with_real_numbers",
        of_complex(lambda z, x: [z + x, x - z, z * x, z / x]),
        z=MATRIX,
        x=Fixed[4].between(1, 2),
    ),
    Case(
        "constants",
        of_complex(
            lambda z: [
                z * 1j,
                z + paddle.ones_like(z),
                z + paddle.full([4], 1 + 2j, "complex64"),
                z + paddle.full(paddle.shape(z), 2.0, "complex64"),
                z * paddle.to_tensor(np.array([1 + 2j, 2, -3j, 0], "complex64")),
            ]
        ),
        only=3,
        z=MATRIX.free(0),
    ),
    Case(
        "functions",
        of_complex(
            lambda z, w: [z.exp(), z.log(), z.square(), z.reciprocal(), z**2, z**3, paddle.pow(z, 1.5), z**w],
            2,
        ),
        only=3,
        z=SQUARE,
        w=SQUARE,
    ),
    Case("powers_of_zero", of_complex(lambda z: [z**2, z**0.5]), only=3, z=Values([[0.0, 0.0], [3.0, 4.0]])),
    Case(
        "comparisons",
        of_complex(lambda z, w: [z == w, z != w, paddle.isnan(z), paddle.isinf(z)], 2),
        only=3,
        z=Values([[1.0, 2.0], [1.0, 2.0], [1.0, 2.0], [0.0, float("nan")], [0.0, float("inf")]]),
        w=Values([[1.0, 2.0], [1.0, 0.0], [0.0, 2.0], [0.0, 0.0], [0.0, 0.0]]),
    ),
    Case("slices", of_complex(lambda z: [z[:, -1], z.transpose([1, 0]).reshape([-1])]), z=MATRIX.free(0)),
    Case("rearrangements", of_complex(rearrangements), only=3, z=MATRIX),
    Case("more_rearrangements", of_complex(more_rearrangements), only=3, z=MATRIX),
    Case(
        "selections",
        of_complex(
            lambda z, i: [
                paddle.gather(z, i, 1),
                paddle.index_select(z, i, -1),
                paddle.gather_nd(z, i),
                paddle.where(z.real() > 0, z, z.conj()),
                pir_op("masked_select", z, z.imag() > 0),
            ]
        ),
        only=3,
        z=MATRIX,
        i=Values([2, 0]),
    ),
    Case("assignments", of_complex(assignments, 2), only=3, z=MATRIX, w=MATRIX),
    Case(
        "sums",
        of_complex(lambda z: [z.sum(), z.sum(-1), z.mean(0, keepdim=True), z.cumsum(-1), z.trace()]),
        only=3,
        z=MATRIX,
    ),
    Case(
        "matmul",
        of_complex(lambda z, w: [z @ w, paddle.matmul(z, z, transpose_y=True)], 2),
        z=SQUARE,
        w=SQUARE,
    ),
    Case(
        "products",
        of_complex(
            lambda z, v: [
                paddle.dot(v, v),
                paddle.kron(z, v),
                paddle.einsum("ij,j->i", z, v),
                paddle.einsum("ij->j", z),
            ],
            2,
        ),
        only=3,
        z=SQUARE,
        v=Fixed[3, 2],
    ),
    Case("complex_weight", Filter(), x=MATRIX),
    Case("branch", of_complex(branch), only=3, z=MATRIX, flag=Values([1.0]).then([-1.0])),
    Case("loop", of_complex(loop), only=3, z=SQUARE, count=Values(2).then(0)),
    Case("complex_output", paddle.as_complex, refused="complex64", x=MATRIX),
    Case(
        "complex_inverse",
        of_complex(lambda z: [paddle.linalg.inv(z)]),
        only=3,
        refused="complex numbers",
        z=SQUARE,
    ),
]
