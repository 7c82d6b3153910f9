"""The parts of a motif. Each takes rows and gives rows."""

from collections.abc import Callable

from grown_program import ARRAY, Program

Step = Callable[[Program, int], int]


def activations(p: Program, x: int) -> int:
    """Float16 keeps each Exp in float32, so it has Casts to place all along."""
    for kind in ("tanh", "exp", "sigmoid", "sin"):
        x = p.add(kind, x)
    return x


def same_node(p: Program, x: int) -> int:
    return p.add("tanh", x)


def own_attribute(p: Program, x: int) -> int:
    return p.add("leaky_relu", x, negative_slope=p.count / 2**24)


def bias(p: Program, x: int) -> int:
    return p.add("add", x, p.weight(p.width))


def gain(p: Program, x: int) -> int:
    return p.add("multiply", x, p.weight(p.width))


def equal_constant(p: Program, x: int) -> int:
    return p.add("maximum", x, p.real(0.5, p.width))


def own_constant(p: Program, x: int) -> int:
    return p.add("scale", x, p.real(1 + p.count / 2**20, 1), bias=1.0, bias_after_scale=True)


def row_of_table(p: Program, x: int) -> int:
    row = p.count % p.repeats
    table = p.shared_weight(p.repeats, 1)
    return p.add("add", x, rows(p, table, row, 1))


def rows(p: Program, x: int, first: int, count: int) -> int:
    return p.add("slice", x, p.ints(first), p.ints(first + count), axes=[0], decrease_axis=[])


def product(p: Program, x: int, matrix: int) -> int:
    return p.add("matmul", x, matrix, transpose_x=False, transpose_y=False)


def dense(p: Program, x: int) -> int:
    return p.add("relu", bias(p, product(p, x, p.weight(p.width, p.width))))


def tied(p: Program, x: int) -> int:
    return product(p, x, p.shared_weight(p.width, p.width))


def quantize(p: Program, x: int, scale: int) -> int:
    for kind in ("quantize_linear", "dequantize_linear"):
        x = p.add(kind, x, scale, quant_axis=-1, bit_length=8, round_type=0, is_test=True)
    return x


def quantized(p: Program, x: int) -> int:
    return product(p, quantize(p, x, p.weight(1)), quantize(p, p.weight(p.width, p.width), p.weight(1)))


def reshape(p: Program, x: int, *shape: int) -> int:
    return p.add("reshape", x, p.ints(*shape), kind=p.tensor([*shape]))


def convolution(p: Program, x: int) -> int:
    image = p.add(
        "conv2d",
        reshape(p, x, -1, p.width, 1, 1),
        p.weight(p.width, p.width, 1, 1),
        kind=p.tensor([*p.rows, 1, 1]),
        strides=[1, 1],
        paddings=[0, 0],
        dilations=[1, 1],
        groups=1,
    )
    return reshape(p, image, *p.rows)


def transposed(p: Program, x: int) -> int:
    return p.add("transpose", p.add("sin", p.add("transpose", x, perm=[1, 0])), perm=[1, 0])


def reshaped_by_shape(p: Program, x: int) -> int:
    shape = p.add("shape64", x, kind=p.tensor([2], "i64"))
    return p.add("reshape", p.add("sin", reshape(p, x, -1)), shape)


def rolled(p: Program, x: int) -> int:
    return p.add("roll", x, p.ints(1), axis=[0])


def integer_sum(p: Program, x: int) -> int:
    integers = p.add("cast", x, kind=p.tensor(of="i64"), dtype="int64")
    total = p.add("sum", integers, p.ints(0), kind=p.tensor(of="i64"), keepdim=True)
    return p.add("add", x, p.add("cast", total, dtype="float32"))


def branch(p: Program, x: int) -> int:
    return p.branch(lambda: [p.add("tanh", x)], lambda: [p.add("sin", x)])[0]


def loop(p: Program, x: int) -> int:
    return p.loop([x], lambda carried: [p.add("tanh", *carried)])[0]


def concat(p: Program, parts: list[int]) -> int:
    return p.add("concat", p.join(parts), p.ints(0))


def growing_loop(p: Program, x: int) -> int:
    return p.loop([x], lambda carried: [concat(p, [*carried, p.input])])[0]


def append(p: Program, array: int, x: int) -> int:
    length = p.add("array_length", array, kind=p.types[p.index])
    return p.add("array_write_", array, x, length, kind=ARRAY)


def new_array(p: Program) -> int:
    return p.add("create_array", kind=ARRAY, dtype="float32")


def through_array(p: Program, x: int) -> int:
    return p.add("array_read", append(p, append(p, new_array(p), x), p.input), p.index)


STEPS: list[Step] = [
    activations,
    same_node,
    own_attribute,
    bias,
    gain,
    equal_constant,
    own_constant,
    row_of_table,
    dense,
    tied,
    quantized,
    convolution,
    transposed,
    reshaped_by_shape,
    rolled,
    integer_sum,
    branch,
    loop,
    growing_loop,
    through_array,
]
