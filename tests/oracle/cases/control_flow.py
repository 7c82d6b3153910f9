import paddle
from paddle.static.nn import cond, while_loop

from harness import Case, Dynamic, Values, Weight

EACH_SIGN = Values([1.0, 2.0, -0.5]).then([-1.0, -2.0, 0.5])
TRIPS = Values([3]).then([0]).then([1])


def python_if(x, w):
    if x.mean() > 0:
        y, z = x * w, x + 1
    else:
        y, z = x - w, x * 3
    return y, z


def nested_if(x, y):
    return cond(x.mean() > 0, lambda: cond(y.mean() > 0, lambda: x + y, lambda: x * y), lambda: x - y)


def counted_loop(x, trips):
    start = paddle.zeros([1], "int64")
    return while_loop(lambda i, _: i < trips, lambda i, y: [i + 1, y * 0.5 + x], [start, x * 2])


def python_while(x):
    while x.mean() < 10:
        x = x * 2
    return x


CASES = [
    Case("if", lambda x: cond(x.mean() > 0, lambda: x * 2, lambda: x - 1), x=EACH_SIGN),
    Case("if_from_python", python_if, jit=True, x=EACH_SIGN, w=Weight[3]),
    Case("if_nested", nested_if, x=Values([1.5]).then([2.5]).then([-1.0]), y=Values([3.0]).then([-3.0])),
    Case("while_counted", counted_loop, x=Dynamic[2, 3], trips=TRIPS),
    Case("while_from_python", python_while, jit=True, x=Values([0.5, 1.0]).then([20.0, 30.0])),
]
