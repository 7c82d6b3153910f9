import paddle
from paddle import nn
from paddle.static.nn import case, cond, control_flow, switch_case, while_loop

from harness import Case, Dynamic, Fixed, Values, Weight

EACH_SIGN = Values([1.0, 2.0, -0.5]).then([-1.0, -2.0, 0.5])
TRIPS = Values([3]).then([0]).then([1])
SOME_TRIPS = Values([4]).then([1])
ROWS = Fixed[4, 3].then(1, 3).then(6, 3)


def python_if(x, w):
    if x.mean() > 0:
        y, z = x * w, x + 1
    else:
        y, z = x - w, x * 3
    return y, z


def nested_if(x, y):
    return cond(x.mean() > 0, lambda: cond(y.mean() > 0, lambda: x + y, lambda: x * y), lambda: x - y)


def if_on_a_length(x):
    if paddle.shape(x)[0] > 3:
        x = x[:3] * 2
    return x


def early_returns(x):
    if x.shape[0] > 5:
        return x * 2
    y = x + 1
    if x.shape[0] > 2:
        return y[1:]
    return y - 5


def defined_in_one_branch(x):
    is_positive = x.mean() > 0
    if is_positive:
        y = x * 2
    x = x + 1
    if is_positive:
        x = x + y
    return x


def writes_in_branches(x):
    y = x * 1
    if x.mean() > 0:
        y[0] = 7.0
    else:
        y[1:] = x[:2]
    return y


def cases(x, index):
    branches = {0: lambda: x + 1, 2: lambda: x * 2, 5: lambda: x[:1]}
    pairs = [(index < 1, lambda: x - 1), (index < 3, lambda: x * x)]
    return switch_case(index, branches, lambda: x * 0), case(pairs, lambda: x / 2)


def selections(x, y, index):
    outputs = [x * 2, x * 3, x * 4]
    control_flow.select_output(y, outputs, index)
    return control_flow.select_input([x, y, x[:2] + 1], index), outputs


def counted_loop(x, trips):
    start = paddle.zeros([1], "int64")
    return while_loop(lambda i, _: i < trips, lambda i, y: [i + 1, y * 0.5 + x], [start, x * 2])


def python_while(x):
    while x.mean() < 10:
        x = x * 2
    return x


def nested_loops(x, trips):
    def inner(j, y):
        return j + 1, cond(y.mean() > 0, lambda: y - paddle.cast(j + 1, "float32"), lambda: y * -0.5)

    def outer(i, y):
        return i + 1, while_loop(lambda j, _: j < i, inner, [paddle.zeros([1], "int64"), y * 1])[1]

    return while_loop(lambda i, _: i < trips, outer, [paddle.zeros([1], "int64"), x * 1])[1]


def break_and_continue(x, limit):
    total = paddle.zeros([3])
    for i in range(paddle.shape(x)[0]):
        if i == 1:
            continue
        if i > limit:
            break
        total = total + x[i]
    return total


def return_from_loop(x, trips):
    for _ in range(trips):
        x = x * 2
        if x.mean() > 3:
            return x + 100
    return x


def first_assigned_in_loop(x, trips):
    for _ in range(trips):
        last = x * 2
        x = x + 1
    return x, last


def growing(x, trips):
    y = x[:1]
    for _ in range(trips):
        y = paddle.concat([y, y[-1:] * 2, x[:1]])
    return y


def sum_from_a_number(x):
    total = 0.0
    for i in range(paddle.shape(x)[0]):
        total = total + x[i]
    return total


def swapping(x, y, trips):
    for _ in range(trips):
        x, y = y + 1, x * 2
    return x, y


def in_place_loop(x, trips):
    i = paddle.zeros([1], "int64")
    total = x * 0
    goes_on = i < trips
    with control_flow.While(goes_on).block():
        paddle.assign(total * 2 + x, total)
        paddle.increment(i)
        paddle.assign(i < trips, goes_on)
    return total, i


def scalar_conditions(x, trips):
    def goes_on(i, y):
        return paddle.logical_and(i < trips[0], y.mean() < 5)

    return while_loop(goes_on, lambda i, y: [i + 1, y * 3], [paddle.zeros([], "int64"), x])


def assigned_slices(x, durations):
    out = paddle.zeros([8, 3])
    start = paddle.zeros([1], "int64")
    for i in range(paddle.shape(durations)[0]):
        end = start + durations[i]
        if durations[i] > 0:
            out[start:end, :] = x[i]
        start = end
    return out


class BufferedDecoder(nn.Layer):
    """Writes each step of a GRU into a buffer, stops early, and keeps what it wrote."""

    def __init__(self):
        super().__init__()
        self.cell = nn.GRUCell(3, 4)

    def forward(self, x, stop):
        hidden = paddle.zeros([paddle.shape(x)[0], 4])
        buffer = paddle.zeros([paddle.shape(x)[0], 6, 4])
        i = paddle.zeros([], "int64")
        while i < 6:
            _, hidden = self.cell(x, hidden)
            buffer[:, i, :] = hidden
            i = i + 1
            if i >= stop[0]:
                break
        return buffer[:, :i]


class GreedyDecoder(nn.Layer):
    """Attends to a cache that starts empty and grows with each token."""

    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(7, 4)
        self.head = nn.Linear(4, 7)

    def forward(self, tokens, trips):
        cache = paddle.zeros([paddle.shape(tokens)[0], 0, 4])
        for _ in range(trips):
            query = self.embedding(tokens[:, -1:])
            cache = paddle.concat([cache, query], 1)
            weights = nn.functional.softmax(paddle.matmul(query, cache, transpose_y=True))
            tokens = paddle.concat([tokens, self.head(paddle.matmul(weights, cache)).argmax(-1)], 1)
        return tokens, cache


CASES = [
    Case("if", lambda x: cond(x.mean() > 0, lambda: x * 2, lambda: x - 1), x=EACH_SIGN),
    Case("if_from_python", python_if, jit=True, x=EACH_SIGN, w=Weight[3]),
    Case("if_nested", nested_if, x=Values([1.5]).then([2.5]).then([-1.0]), y=Values([3.0]).then([-3.0])),
    Case("if_on_a_length", if_on_a_length, jit=True, x=ROWS),
    Case("if_early_returns", early_returns, jit=True, x=ROWS),
    Case("if_defines_in_one_branch", defined_in_one_branch, jit=True, only=2, x=EACH_SIGN),
    Case("if_writes_in_place", writes_in_branches, jit=True, x=EACH_SIGN),
    Case("case_and_switch_case", cases, x=Fixed[3], index=Values([0], "int32").then([2]).then([5]).then([4])),
    Case(
        "select", selections, only=2, x=Fixed[3], y=Fixed[3], index=Values([0], "int32").then([2]).then([1])
    ),
    Case("while_counted", counted_loop, x=Dynamic[2, 3], trips=TRIPS.then([1500])),
    Case("while_from_python", python_while, jit=True, x=Values([0.5, 1.0]).then([20.0, 30.0])),
    Case("while_nested", nested_loops, x=EACH_SIGN, trips=TRIPS.then([5])),
    Case("while_break_and_continue", break_and_continue, jit=True, x=ROWS, limit=Values(3)),
    Case("while_returns", return_from_loop, jit=True, only=2, x=Values([1.0, 0.5]), trips=TRIPS),
    Case(
        "while_assigns_first",
        first_assigned_in_loop,
        jit=True,
        warns=["LOOP_RANK_RAISED"],
        x=Fixed[2, 3],
        trips=SOME_TRIPS,
    ),
    Case("while_shape_grows", growing, jit=True, x=ROWS, trips=TRIPS),
    Case("while_sum_from_a_number", sum_from_a_number, jit=True, warns=["LOOP_RANK_RAISED"], x=ROWS),
    Case("while_swaps", swapping, jit=True, x=Fixed[3], y=Fixed[3], trips=TRIPS),
    Case("while_in_place", in_place_loop, only=2, x=Dynamic[2, 3], trips=TRIPS),
    Case("while_scalar_conditions", scalar_conditions, x=EACH_SIGN, trips=TRIPS.then([9])),
    Case(
        "while_assigns_slices",
        assigned_slices,
        jit=True,
        x=Fixed[4, 3],
        durations=Values([2, 0, 3, 1]).then([1, 4]),
    ),
    Case("while_buffered_decoder", BufferedDecoder(), x=ROWS, stop=Values([3]).then([9]).then([1])),
    Case("while_greedy_decoder", GreedyDecoder(), tokens=Values([[1], [5]]).free(), trips=SOME_TRIPS),
]
