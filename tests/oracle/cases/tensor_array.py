import paddle
from paddle import nn
from paddle.static.nn import while_loop
from paddle.tensor import array_length, array_read, array_write, create_array
from paddle.tensor.manipulation import tensor_array_to_tensor

from harness import IS_PIR, Case, Dynamic, Fixed, Values

ROWS = Fixed[4, 3].then(1, 3).then(6, 3)
TRIPS = Values([3]).then([0]).then([1])
SOME_TRIPS = Values([4]).then([2])
PLACES = Values([1]).then([3]).then([0])
OTHER_SHAPES = Fixed[1, 5].then(4, 1).then(3, 4)


def index(number):
    return paddle.full([1], number, "int64")


def fixed_places(x, y):
    array = create_array("float32", [x, x * 2, x * 3])
    array_write(y, index(1), array)
    array_write(y + 1, index(3), array)
    return array_read(array, index(2)), array_length(array), tensor_array_to_tensor(array, axis=0)[0]


def long_list(x):
    return create_array("float32", [x + float(i) for i in range(20)])


def long_list_edited(x):
    items = long_list(x)
    popped = [items.pop(0), items.pop(3), items.pop(14), items.pop()]
    items.append(-x)
    items[15] = x * x
    return popped, paddle.concat(items), paddle.concat(items[2:-1]), items[16]


def read_after_each_write(x, place):
    array, total = create_array("float32", [x, -x, x * x, x]), x
    for i in range(4, 72):
        array_write(total * 0.5, index(i), array)
        total = array_read(array, place + (i - 4)) + x
    return total, array_read(array, index(2)), array_length(array), tensor_array_to_tensor(array, axis=0)[0]


def rewritten(x, y, place):
    return array_write(y, place, create_array("float32", [x, x * 2, x * 3]))


def read_at_run_time(x, y, written, read):
    array = rewritten(x, y, written)
    return array_read(array, read), array_length(array)


def written_backwards(x, trips):
    def step(i, array):
        array_write(x * paddle.cast(i, "float32"), trips - 1 - i, array)
        return i + 1, array

    _, array = while_loop(lambda i, _: i < trips, step, [index(0), create_array("float32")])
    return tensor_array_to_tensor(array, axis=1, use_stack=True)[0]


def appended(x):
    rows, flags, sums = [], [], []
    for i in range(paddle.shape(x)[0]):
        rows.append(x[:1] * x[i])
        flags.append(paddle.cast(x[i] > 0, "int64"))
        sums.append(x[i, :1])
    return paddle.concat(rows, 1), paddle.stack(flags, 1), paddle.concat(sums), len(rows)


def appended_to_a_first_element(x, trips):
    states = create_array("float32", [x * 1])
    for _ in range(trips):
        states.append(array_read(states, array_length(states) - 1) * 0.5 + x)
    return paddle.stack(states), states[-1]


def reads_earlier_elements(x, trips):
    terms = create_array("float32", [x * 1, x + 1])
    for i in range(trips):
        terms.append(array_read(terms, index(0) + i) + array_read(terms, index(1) + i))
    return paddle.stack(terms)


def overwritten(x, trips):
    items = create_array("float32", [x * 1, x + 1, x + 2, x + 3])
    for i in range(trips):
        items.append(x)
        array_write(array_read(items, index(0) + i) * 10, index(0) + i, items)
    return paddle.concat(items)


def ragged(x):
    parts = []
    for i in range(paddle.shape(x)[0]):
        parts.append(x[: i + 1] + 1)
    return parts[0], parts[-1], paddle.concat(parts) if not IS_PIR else len(parts)


def appended_if(x):
    kept = [x[0]]
    for i in range(paddle.shape(x)[0]):
        if x[i].mean() > 0:
            kept.append(x[i] * 2)
    return paddle.stack(kept)


def nested_appends(x, trips):
    cells = []
    for i in range(trips):
        for j in range(i + 1):
            cells.append(x * paddle.cast(j, "float32"))
        cells.append(x + 1)
    return paddle.stack(cells)


def through_branches(x):
    items = create_array("float32")
    if x.mean() > 0:
        items.append(x * 2)
        items.append(x - 1)
    items.append(x)
    return paddle.concat(items), array_length(items)


def popped(x, trips):
    items = []
    for _ in range(trips):
        x = x + 1
        items.append(x)
        items.append(x * 2)
    last = items.pop()
    second = items.pop(1)
    return last, second, paddle.stack(items)


def popped_outside_loops(x):
    items = create_array("float32", [x, x + 1, x + 2, x + 3])
    return items.pop(1), items.pop(), paddle.concat(items)


def sliced(x, trips):
    items = []
    for _ in range(trips):
        x = x + 1
        items.append(x)
    return paddle.concat(items[1:3]), items[1]


def sliced_outside_loops(x):
    items = create_array("float32", [x, x + 1, x + 2, x + 3])
    return paddle.concat(items[1:3]), items[-1]


class RelationScorer(nn.Layer):
    def __init__(self):
        super().__init__()
        self.bilinear = nn.Bilinear(3, 3, 2)

    def forward(self, x):
        heads = []
        for i in range(paddle.shape(x)[0]):
            heads.append(x[i : i + 1] * 0.5)
        return self.bilinear(paddle.concat(heads), x)


def copied(x):
    original = paddle.tensor.create_array("float32", [x, x * 2])
    copy = paddle.assign(original)
    paddle.tensor.array_write(x * 3, paddle.zeros([1], "int64"), original)
    return paddle.concat(original), paddle.concat(copy)


CASES = [
    Case("copied", copied, x=Dynamic[2, 3]),
    Case("fixed_places", fixed_places, x=Fixed[2, 3], y=Dynamic[2, 3]),
    Case(
        "read_at_run_time",
        read_at_run_time,
        x=Dynamic[2, 3],
        y=OTHER_SHAPES,
        written=PLACES,
        read=Values([1]).then([3]).then([2]),
    ),
    Case(
        "written_at_run_time",
        lambda x, y, i: tensor_array_to_tensor(rewritten(x, y, i), 1)[0],
        x=Fixed[2, 3],
        y=Fixed[2, 3],
        i=PLACES,
    ),
    # Paddle 3 concatenates only elements of one shape.
    Case(
        "written_at_run_time_ragged",
        lambda x, y, i: tensor_array_to_tensor(rewritten(x, y, i), 1)[0],
        only=2,
        x=Dynamic[2, 3],
        y=Fixed[2, 5].then(2, 1).free(),
        i=PLACES,
    ),
    Case("written_backwards", written_backwards, x=Dynamic[2, 3], trips=SOME_TRIPS),
    Case("appended", appended, jit=True, x=ROWS),
    Case("appended_to_a_first_element", appended_to_a_first_element, jit=True, x=ROWS, trips=TRIPS),
    Case("reads_earlier_elements", reads_earlier_elements, jit=True, x=ROWS, trips=TRIPS),
    Case("overwritten", overwritten, jit=True, x=ROWS, trips=TRIPS),
    Case("ragged", ragged, jit=True, x=ROWS),
    Case("appended_if", appended_if, jit=True, x=ROWS),
    Case("nested_appends", nested_appends, jit=True, x=Fixed[2], trips=SOME_TRIPS),
    Case("through_branches", through_branches, jit=True, x=Values([1.0, 2.0]).then([-1.0, -2.0])),
    Case("popped", popped, jit=True, x=Dynamic[2, 3], trips=SOME_TRIPS),
    Case("popped_outside_loops", popped_outside_loops, jit=True, x=Fixed[2, 3]),
    Case("long_list_edited", long_list_edited, jit=True, x=Dynamic[2, 3]),
    Case("read_after_each_write", read_after_each_write, x=Dynamic[2, 3], place=PLACES),
    Case("sliced", sliced, jit=True, x=Dynamic[2, 3], trips=SOME_TRIPS),
    Case("sliced_outside_loops", sliced_outside_loops, jit=True, x=Fixed[2, 3]),
    Case("relation_scorer", RelationScorer(), x=ROWS),
]
