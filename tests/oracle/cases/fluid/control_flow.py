"""Branches, loops and arrays as Paddle 1.8.5 builds them."""

from paddle.fluid import layers

from harness import Case, Fixed, Values

TRIPS = Values([3]).then([0]).then([1])
INDEX = Values([0], "int32").then([2]).then([7])


def number(value, dtype="int64"):
    return layers.fill_constant([1], dtype, value)


def branches(x, index):
    is_small = layers.less_than(index, number(1, "int32"))
    chosen = layers.switch_case(index, {0: lambda: x + 1, 2: lambda: x * 2}, lambda: x * x)
    return chosen, layers.cond(is_small, lambda: layers.reduce_sum(x), lambda: layers.reduce_max(x))


def switch(x, index):
    y = x * 1
    with layers.Switch() as cases:
        with cases.case(layers.less_than(index, number(1, "int32"))):
            layers.assign(x + 1, y)
        with cases.case(layers.less_than(index, number(3, "int32"))):
            layers.assign(x * 3, y)
    return y


def while_loop(x, trips):
    return layers.while_loop(lambda i, _: i < trips, lambda i, y: [i + 1, y * 0.5 + x], [number(0), x * 2])


def array_of_states(x, trips):
    i = number(0)
    states = layers.array_write(x, i)
    goes_on = layers.less_than(i, trips)
    with layers.While(goes_on).block():
        state = layers.array_read(states, i) * 0.5 + x
        layers.increment(i)
        layers.array_write(state, i, states)
        layers.less_than(i, trips, cond=goes_on)
    return layers.tensor_array_to_tensor(states, 1), layers.array_length(states), layers.array_read(states, i)


CASES = [
    Case("branches", branches, x=Fixed[2, 3], index=INDEX),
    Case("switch", switch, x=Fixed[2, 3], index=INDEX),
    Case("while_loop", while_loop, x=Fixed[2, 3], trips=TRIPS),
    Case("array_of_states", array_of_states, x=Fixed[2, 3].free(0), trips=TRIPS),
]
