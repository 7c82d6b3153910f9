"""Gradients of random chains of operators, whose operands broadcast differently from run to run."""

import paddle
import paddle.nn.functional as F

from cases._gradients import derivatives
from harness import Case, Fixed, draws

# Each keeps the rank, and numbers near 1.
OF_SECOND_ORDER = {
    "tanh": lambda x, y: paddle.tanh(x),
    "sin": lambda x, y: paddle.sin(x) * y,
    "sigmoid": lambda x, y: F.sigmoid(x - y),
    "softplus": lambda x, y: F.softplus(x),
    "quotient": lambda x, y: y / paddle.sqrt(paddle.square(x) + 1),
    "mean": lambda x, y: x + paddle.mean(x * y, -1, keepdim=True),
    "product": lambda x, y: paddle.matmul(paddle.matmul(x, x, transpose_y=True), x) * 0.2,
    "halves": lambda x, y: paddle.concat([x[..., 1:], x[..., :1] * 2], -1),
}
OF_FIRST_ORDER = {
    "silu": lambda x, y: F.silu(x),
    "gelu": lambda x, y: F.gelu(x + y),
    "softmax": lambda x, y: F.softmax(x, 0),
    "norm": lambda x, y: x * paddle.linalg.norm(x + y, axis=-1, keepdim=True),
    "maximum": lambda x, y: paddle.maximum(x, y),
    "roll": lambda x, y: paddle.roll(x, 1, -2),
    "cumsum": lambda x, y: paddle.cumsum(x, 0) * 0.5,
}


def chain(random):
    order = random.choice([1, 2])
    steps = OF_SECOND_ORDER | (OF_FIRST_ORDER if order == 1 else {})
    names = random.choices(sorted(steps), k=random.randint(2, 5))
    rank = random.randint(2, 3)
    shapes = [[random.randint(1, 3) for _ in range(rank - 1)] + [3] for _ in range(2)]
    first_axis = random.randrange(rank)
    others = [[random.choice([1, length]) for length in shape[first_axis:]] for shape in shapes]

    def function(x, y):
        x = x + y
        for name in names:
            x = steps[name](x, y)
        return x

    x, y = (Fixed[tuple(one)].then(*two).between(-0.5, 0.5) for one, two in (shapes, others))
    return Case("chain", derivatives(function, order=order), x=x, y=y)


CASES = [*draws(chain)]
