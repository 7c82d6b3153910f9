"""The `name_` twins. While a graph is built, Paddle puts the plain operator in place of most of them."""

import paddle
import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values

X = Dynamic[3, 4]
POSITIVE = X.between(0.2, 4)
INTEGERS = Fixed[3, 4].astype("int64")
FLAGS = X.astype("bool")
ROWS = Values([2, 0])


def each(*functions):
    """A program that gives each function its own copy of the first input."""
    return lambda x, *others: [function(paddle.assign(x), *others) for function in functions]


def chained(x, y):
    z = x * 2
    z = paddle.multiply_(F.relu_(z), y)
    return paddle.unsqueeze_(paddle.tanh_(z), 0), z + 1


def shapes(x):
    return [
        paddle.t_(x + 1),
        paddle.transpose_(x + 2, [1, 0]),
        paddle.reshape_(x + 3, [2, -1]),
        paddle.squeeze_(paddle.unsqueeze_(x + 4, [0, 2]), 2),
        paddle.tril_(x + 5, 1),
        paddle.triu_(x + 6, -1),
        paddle.cast_(x + 7, "int32"),
    ]


def eager_only(name, *arguments):
    error = f"We only support '{name}()' in dynamic graph mode"
    return Case(name, lambda x: getattr(paddle, name)(x, *arguments), only=3, unsavable=error, x=Fixed[3, 4])


CASES = [
    Case("chained_under_jit", chained, jit=True, x=X, y=X),
    Case("shapes", shapes, x=X),
    Case("flatten", lambda x: paddle.flatten_(x, 1), only=3, x=Dynamic[2, 3, 4]),
    Case("rounding", each(paddle.abs_, paddle.neg_, paddle.square_, paddle.trunc_, paddle.frac_), x=X),
    Case(
        "trigonometry",
        each(paddle.sin_, paddle.cos_, paddle.tan_, paddle.acos_, paddle.atan_),
        x=X.between(-0.9, 0.9),
    ),
    Case("exponentials", each(paddle.sinh_, paddle.tanh_, paddle.expm1_, paddle.erf_), x=X),
    Case("logarithms", each(paddle.log_, paddle.log2_, paddle.log10_, paddle.logit_), x=X.between(0.1, 0.9)),
    Case(
        "activations",
        each(F.elu_, F.hardtanh_, F.leaky_relu_, F.relu_, F.softmax_, F.tanh_, F.thresholded_relu_),
        x=X,
    ),
    Case("sinc", lambda x: paddle.sinc_(x), only=3, x=Values([0.0, 0.5, -1.25, 3.0])),
    Case("nan_to_num", paddle.nan_to_num_, x=Values([float("nan"), float("inf"), -float("inf"), 1.5])),
    Case("pow", lambda x: paddle.pow_(x, 1.5), x=POSITIVE),
    Case("scans", lambda x: [paddle.cumsum_(x + 1, 1), paddle.cumprod_(x + 2, 0)], x=X),
    Case("renorm", lambda x: paddle.renorm_(x, 2.0, 0, 3.0), x=Fixed[3, 4]),
    Case(
        "gamma", each(paddle.lgamma_, paddle.digamma_, lambda x: paddle.multigammaln_(x + 1, 2)), x=POSITIVE
    ),
    Case("gammaln", lambda x: paddle.gammaln_(x), only=3, x=POSITIVE),
    Case("polygamma", lambda x: paddle.polygamma_(x, 1), x=POSITIVE),
    Case(
        "incomplete_gamma",
        lambda x, y: each(paddle.gammainc_, paddle.gammaincc_)(x, y),
        only=3,
        x=POSITIVE,
        y=POSITIVE,
    ),
    Case("i0", paddle.i0_, x=X),
    Case("arithmetic", each(paddle.multiply_, paddle.divide_, paddle.hypot_), x=X, y=POSITIVE),
    Case(
        "arithmetic_of_paddle3",
        lambda x, y: each(paddle.subtract_, paddle.sub_, paddle.div_, paddle.copysign_)(x, y),
        only=3,
        x=POSITIVE,
        y=X,
    ),
    Case(
        "division",
        each(paddle.floor_divide_, paddle.remainder_, paddle.floor_mod_, paddle.mod_),
        x=INTEGERS,
        y=INTEGERS.between(1, 5),
    ),
    Case("lcm", paddle.lcm_, only=3, x=INTEGERS, y=INTEGERS),
    Case(
        "comparisons",
        each(
            paddle.equal_, paddle.less_than_, paddle.less_equal_, paddle.greater_than_, paddle.greater_equal_
        ),
        x=INTEGERS.between(0, 3),
        y=INTEGERS.between(0, 3),
    ),
    Case(
        "logic",
        each(paddle.logical_and_, paddle.logical_or_, lambda x, y: paddle.logical_not_(x)),
        x=FLAGS,
        y=FLAGS,
    ),
    Case("bits", each(paddle.bitwise_and_, paddle.bitwise_or_, paddle.bitwise_xor_), x=INTEGERS, y=INTEGERS),
    Case("bitwise_not", paddle.bitwise_not_, x=INTEGERS),
    Case("bitwise_invert", lambda x: paddle.bitwise_invert_(x), only=3, x=INTEGERS),
    Case(
        "shifts",
        lambda x, y: each(paddle.bitwise_left_shift_, paddle.bitwise_right_shift_)(x, y),
        only=3,
        x=INTEGERS,
        y=INTEGERS.between(0, 5),
    ),
    Case(
        "addmm", lambda c, x, y: paddle.addmm_(c, x, y, 0.5, 2.0), c=Fixed[2, 4], x=Fixed[2, 3], y=Fixed[3, 4]
    ),
    Case(
        "baddbmm",
        lambda c, x, y: paddle.baddbmm_(c, x, y, 0.5, 2.0),
        only=3,
        c=Fixed[2, 2, 4],
        x=Fixed[2, 2, 3],
        y=Fixed[2, 3, 4],
    ),
    Case("where", lambda c, x, y: paddle.where_(c, x, y), c=FLAGS, x=X, y=X),
    Case("masked_fill", lambda x, mask: paddle.masked_fill_(x, mask, 2.5), x=X, mask=FLAGS),
    Case(
        "masked_scatter",
        lambda x, mask, y: paddle.masked_scatter_(x, mask, y),
        only=3,
        x=Fixed[3, 4],
        mask=Fixed[3, 4].astype("bool"),
        y=Fixed[12],
    ),
    Case("scatter", paddle.scatter_, x=X, rows=ROWS, y=Fixed[2, 4]),
    Case(
        "scatter_add",
        lambda x, i, y: paddle.scatter_add_(x, 0, i, y),
        only=3,
        x=Fixed[3, 4],
        i=Values([[2, 0, 1, 2], [2, 1, 1, 0]]),
        y=Fixed[2, 4],
    ),
    Case(
        "index_add",
        lambda x, rows, y: paddle.index_add_(x, rows, 0, y),
        x=Fixed[3, 4],
        rows=ROWS,
        y=Fixed[2, 4],
    ),
    Case("index_put", lambda x, rows, y: paddle.index_put_(x * 2, (rows,), y), x=X, rows=ROWS, y=Fixed[2, 4]),
    Case("index_fill", lambda x, rows: paddle.index_fill_(x, rows, 1, 2.5), x=Fixed[3, 4], rows=ROWS),
    eager_only("bernoulli_"),
    eager_only("cauchy_"),
    eager_only("geometric_", 0.5),
    eager_only("log_normal_"),
    eager_only("normal_"),
    # In a graph it returns None.
    Case("gcd", paddle.gcd_, only=3, unsavable="'fetch_vars' should be a Variable", x=INTEGERS, y=INTEGERS),
    Case("ldexp", paddle.ldexp_, only=3, unsavable="x must be tensor type", x=X, y=X),
    Case("less", lambda x, y: paddle.less_(x, y), only=3, unsavable="has no attribute 'less'", x=X, y=X),
]
