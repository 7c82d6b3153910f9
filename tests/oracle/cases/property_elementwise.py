import paddle

from harness import Case, Fixed, draws

# Not heaviside: Paddle 2 swaps its operands if the first has the lower rank.
ANY_NUMBERS = [
    paddle.add,
    paddle.subtract,
    paddle.multiply,
    paddle.maximum,
    paddle.minimum,
    paddle.fmax,
    paddle.equal,
    paddle.not_equal,
    paddle.less_equal,
    paddle.greater_than,
    paddle.logical_xor,
]
DIVISIONS = [paddle.divide, paddle.floor_divide, paddle.remainder]
BITWISE = [paddle.bitwise_and, paddle.bitwise_or, paddle.bitwise_xor]


def elementwise(random):
    dtype = random.choice(["float32", "float64", "int32", "int64", "float32", "int64", "int16", "uint8"])
    function = random.choice([*ANY_NUMBERS, *DIVISIONS * 2, *(BITWISE if "int" in dtype else [paddle.pow])])
    lengths = [0, *[1, 2, 3, 4] * 6]
    full = [random.choice(lengths) for _ in range(random.randint(0, 4))]

    def operand():
        shape = tuple(
            random.choice([n, n, 1]) for n in full[random.choice([0, random.randint(0, len(full))]) :]
        )
        x = Fixed[shape].astype(dtype)
        return x.free() if random.random() < 0.5 else x

    x, y = operand(), operand()
    if function in DIVISIONS:
        y = y.between(*random.choice([(1, 5), (1, 5) if dtype == "uint8" else (-5, -1)]))
    return Case("elementwise", function, x=x, y=y)


CASES = [*draws(elementwise)]
