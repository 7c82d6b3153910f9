"""The small ends of sigmoid and softmax, where something magnifies them."""

import paddle
import paddle.nn.functional as F

from harness import Case, Fixed, Values, Weight

TAIL = Values([[-15.0, -17.0, -30.0, -19.0], [-21.0, -20.0, -60.0, -12.0]])
APART = Values([[0.0, -70.0, -200.0, -30.0], [500.0, 1.0, 440.0, 499.0]])


def moved(x):
    scores = F.sigmoid(x)
    return paddle.concat([scores.T.reshape([2, 4]), scores[:1] * 0.5]).flip(1)


def normalised(x):
    scores = F.sigmoid(x)
    return scores / scores.sum(-1, keepdim=True)


def in_branch(x):
    return paddle.static.nn.cond(x.sum() < 0, lambda: F.sigmoid(x), lambda: x).log()


def in_loop(x):
    """The logarithm reads the sigmoid of the pass before."""
    start = [paddle.zeros([1], "int64"), paddle.ones([2, 4]), x]
    step = lambda i, scores, total: [i + 1, F.sigmoid(x), total + scores.log()]  # noqa: E731
    return paddle.static.nn.while_loop(lambda i, *_: i < 3, step, start)[2]


def gated(x, w):
    return paddle.argmax(F.silu(x) @ w, 1)


CASES = [
    Case("logarithm", lambda x: F.sigmoid(x).log(), x=TAIL),
    Case("logarithm_of_rest", lambda x: (1 - F.sigmoid(x)).log(), x=Values([16.0, 17.0, 18.0, 30.0])),
    Case("logarithm_after_moving", lambda x: moved(x).log2(), x=TAIL),
    Case("logarithm_of_product", lambda x: (F.sigmoid(x) * F.sigmoid(x + 1)).mean(0).log(), x=TAIL),
    Case("logarithm_of_swish", lambda x: F.silu(x).abs().log(), x=TAIL),
    Case(
        "logarithm_of_mixture", lambda x, w: (F.sigmoid(x) @ w).log(), x=TAIL, w=Weight[4, 3].between(0.1, 1)
    ),
    Case("logarithm_after_branch", in_branch, x=TAIL),
    Case("logarithm_in_loop", in_loop, x=TAIL),
    Case("normalised", normalised, x=TAIL),
    Case("normalised_by_length", lambda x: F.normalize(F.sigmoid(x), epsilon=1e-30), x=TAIL),
    Case("quotient", lambda x: F.sigmoid(x) / F.sigmoid(x - 1), x=TAIL),
    Case("reciprocal", lambda x: F.sigmoid(x).reciprocal(), x=TAIL),
    Case("root", lambda x: F.sigmoid(x) ** 0.1, x=TAIL),
    Case("large_factor", lambda x: F.sigmoid(x) * 1e9, x=TAIL),
    Case("sorted", lambda x: paddle.argsort(F.sigmoid(x)), x=TAIL),
    Case("best", lambda x: paddle.topk(moved(x - 5), 3)[1], x=TAIL),
    Case("argmax", lambda x: paddle.argmax(F.sigmoid(x - 9), 1), x=TAIL),
    Case("compared", lambda x: F.sigmoid(x) > 1e-10, x=TAIL),
    Case("is_not_zero", lambda x: F.sigmoid(x).astype("bool"), x=TAIL),
    Case("softmax", lambda x: [F.softmax(x, axis).log() for axis in (0, 1)], x=APART),
    Case("softplus", lambda x: [F.softplus(x).log(), (-F.log_sigmoid(-x)).log()], x=TAIL),
    Case("stays_before_weights", gated, becomes="Sigmoid Mul MatMul ArgMax", x=Fixed[2, 4], w=Weight[4, 3]),
    Case("stays_before_threshold", lambda x: F.sigmoid(x) > 0.3, becomes="Sigmoid Greater", x=Fixed[2, 4]),
    Case("stays_before_argmax", lambda x: F.softmax(x).argmax(1), becomes="Softmax ArgMax", x=APART),
]
