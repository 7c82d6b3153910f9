import paddle

from harness import PADDLE, Case, Fixed, draws

TYPES = {
    "float32": [
        paddle.sum,
        paddle.mean,
        paddle.prod,
        paddle.max,
        paddle.amin,
        paddle.logsumexp,
        paddle.nansum,
        paddle.nanmedian,
    ],
    "float64": [paddle.sum, paddle.mean, paddle.prod, paddle.min, paddle.amax, paddle.logsumexp],
    "int32": [paddle.sum, paddle.max, paddle.min],
    "int64": [paddle.sum, paddle.prod, paddle.max, paddle.amin, paddle.count_nonzero],
    "bool": [paddle.sum, paddle.all, paddle.any],
}
ALONG_ONE_AXIS = [
    paddle.argmax,
    paddle.argmin,
    paddle.cumsum,
    paddle.cumprod,
    paddle.cummax,
    paddle.cummin,
    paddle.argsort,
    paddle.sort,
    paddle.mode,
]


# Of no elements, these give whatever was in Paddle's memory, or crash it.
NEED_ELEMENTS = [paddle.max, paddle.min, paddle.amax, paddle.amin, paddle.argmax, paddle.argmin, paddle.mode]


def operand(random, dtype, function):
    may_be_empty = PADDLE == 3 and function not in NEED_ELEMENTS
    lengths = [0 if may_be_empty else 1, *[1, 2, 3, 4, 5] * 6]
    shape = tuple(random.choice(lengths) for _ in range(random.randint(0, 4)))
    x = Fixed[shape].astype(dtype).between(-2, 2)
    return (x.free() if random.random() < 0.5 else x), shape


def reduction(random):
    dtype = random.choice(list(TYPES))
    function = random.choice(TYPES[dtype])
    x, shape = operand(random, dtype, function)
    rank = len(shape)
    axes = [axis - random.choice([0, rank]) for axis in random.sample(range(rank), random.randint(0, rank))]
    keepdim = random.random() < 0.5
    return Case("reduction", lambda x: function(x, axis=axes or None, keepdim=keepdim), x=x)


def along_one_axis(random):
    function = random.choice(ALONG_ONE_AXIS)
    x, shape = operand(random, random.choice(["float32", "float64", "int32", "int64"]), function)
    rank = max(len(shape), 1)
    axis = random.randrange(-rank, rank)
    return Case("along_one_axis", lambda x: function(x, axis), x=x)


CASES = [*draws(reduction), *draws(along_one_axis)]
