import paddle
import paddle.nn.functional as F

from harness import Case, Dynamic, Fixed, Values, legacy_op, pir_op

TYPES = ["bool", "uint8", "int16", "int32", "int64", "float16", "float64"]
# The number of steps in the first three depends on the precision of the division.
REAL_RANGES = [(0, 0.3, 0.1), (0, 2.1, 0.7), (0, 1.2, 0.2), (0, 500, 0.1), (4, -3, -2), (0.5, 4, 1)]


def shapes_of_empty(x):
    """The elements are undefined."""
    return [paddle.shape(paddle.empty([paddle.shape(x)[0], 2])), paddle.shape(paddle.empty_like(x))]


def full_with_batch_of(x):
    attributes = {"shape": [3, -1, 2], "input_dim_idx": 0, "output_dim_idx": 1, "value": 1.5, "dtype": 5}
    return legacy_op("fill_constant_batch_size_like", Input=x, **attributes)


CASES = [
    Case(
        "full_with_batch_of_pir",
        lambda x: pir_op("full_batch_size_like", x, [3, -1, 2], paddle.float32, 1.5, 0, 1, paddle.CPUPlace()),
        only=3,
        x=Fixed[2, 3].then(4, 3),
    ),
    Case("full", lambda x: x + paddle.full([2, 3], 1.5), x=Fixed[2, 3]),
    Case("full_without_inputs", lambda: paddle.full([2], 7, "int32")),
    Case("full_infinity", lambda x: x + paddle.full([3], float("-inf")), x=Fixed[3]),
    Case(
        "full_computed_shape", lambda x: paddle.full([paddle.shape(x)[0], 2], 3.0), x=Dynamic[2, 3].then(5, 1)
    ),
    Case("full_tensor_value", lambda value: paddle.full([2, 3], value), value=Fixed[1]),
    Case("full_like", lambda x: paddle.full_like(x, 2.5), x=Dynamic[2, 3].then(1, 4)),
    Case("full_like_int64", lambda x: paddle.ones_like(x, "int64"), x=Dynamic[2, 3]),
    Case("full_with_batch_of", full_with_batch_of, only=2, x=Fixed[4, 5].then(1, 5)),
    Case(
        "arange_to_length",
        lambda x: paddle.arange(paddle.shape(x)[1], dtype="int64"),
        x=Dynamic[2, 3].then(1, 6),
    ),
    Case("arange_down", paddle.arange, start=Values([9]), end=Values([0]).then([9]), step=Values([-2])),
    Case("assign", lambda x: paddle.assign(x), x=Dynamic[2, 3]),
    Case(
        "full_in_every_type",
        lambda x: [paddle.full(paddle.shape(x), 3, dtype) for dtype in TYPES],
        x=Dynamic[2, 3],
    ),
    Case(
        "full_bfloat16",
        lambda x: paddle.full(paddle.shape(x), 1.5, "bfloat16").astype("float32"),
        min_opset=13,
        x=Dynamic[2],
    ),
    Case("full_large_integer", lambda: paddle.full([2], 2**40 + 1, "int64"), only=2),
    Case("full_0d", lambda x: [paddle.full([], 2.5) + x, paddle.full_like(x, 4)], x=Fixed[()]),
    Case(
        "zeros_and_ones",
        lambda x: [paddle.zeros(paddle.shape(x)), paddle.ones([2, 1], "bool"), paddle.zeros_like(x)],
        x=Dynamic[2, 3],
    ),
    Case("fill_zeros_like", lambda x: legacy_op("fill_zeros_like", X=x), only=2, x=Dynamic[2, 3]),
    Case("empty", shapes_of_empty, x=Dynamic[2, 3].then(4, 1)),
    Case(
        "empty_like_operator",
        lambda x: paddle.shape(pir_op("empty_like", x, x.dtype, paddle.CPUPlace())),
        only=3,
        x=Dynamic[2, 3],
    ),
    Case(
        "to_tensor",
        lambda x: [
            x + paddle.to_tensor([1.5, 2, 3]),
            paddle.to_tensor([[True], [False]]),
            paddle.to_tensor(7),
        ],
        x=Fixed[3],
    ),
    Case("as_tensor", lambda x: x + paddle.as_tensor([1.5, 2, 3]), only=3, x=Fixed[3]),
    Case("asarray", lambda x: x + paddle.asarray([1.5, 2, 3]), only=3, x=Fixed[3]),
    Case(
        "copies",
        lambda x: [paddle.clone(x), (x * 2).detach(), paddle.static.Print(x + 1, first_n=0, message="x")],
        x=Dynamic[2],
    ),
    Case("memcpy_d2h", lambda x: pir_op("memcpy_d2h", x, 0), only=3, x=Dynamic[2, 3]),
    Case("memcpy", lambda x: legacy_op("memcpy", X=x, dst_place_type=0), only=2, x=Dynamic[2, 3]),
    Case("arange_of_reals", lambda: [paddle.arange(*bounds, dtype="float32") for bounds in REAL_RANGES]),
    Case(
        "arange_of_real_tensors",
        paddle.arange,
        start=Values([0.0]).then([2.5]),
        end=Values([0.3]).then([-1.0]),
        step=Values([0.1]).then([-0.7]),
    ),
    Case(
        "arange_in_every_type",
        lambda n: [paddle.arange(1, n, 2, dtype) for dtype in ["int32", "float32", "float64"]],
        n=Values([8]).then([1]),
    ),
    Case(
        "arange_the_wrong_way",
        lambda n: [paddle.arange(5, n), paddle.arange(5, n, 0.5, "float32")],
        only=3,
        n=Values([2]),
    ),
    Case(
        "range",
        lambda: [paddle.range(0, 0.3, 0.1), paddle.range(1, 5), paddle.range(6, 1, -2, dtype="int64")],
        only=3,
    ),
    Case(
        "linspace",
        lambda: [
            paddle.linspace(0.5, 7.9, n, dtype)
            for n in [1, 2, 7]
            for dtype in ["float32", "float64", "int32"]
        ],
    ),
    Case(
        "linspace_of_tensors",
        paddle.linspace,
        start=Fixed[1],
        stop=Fixed[1],
        num=Values([6], "int32").then([1]).then([9]),
    ),
    Case(
        "logspace",
        lambda: [paddle.logspace(0.5, 3.9, 4, 2.5, dtype) for dtype in ["float32", "float64", "int32"]],
    ),
    Case(
        "logspace_of_tensors",
        paddle.logspace,
        start=Fixed[1],
        stop=Fixed[1],
        num=Values([6], "int32").then([1]),
        base=Values([2.0]),
    ),
    Case("one_hot", lambda x: F.one_hot(x, 4), x=Values([[0, 3], [2, 2]]).then([[1]])),
    Case(
        "one_hot_computed_depth", F.one_hot, x=Values([0, 2], "int32"), depth=Values([3], "int32").then([5])
    ),
    Case(
        "sequence_mask",
        lambda x: [F.sequence_mask(x), F.sequence_mask(x, 3, "float32"), F.sequence_mask(x, dtype="bool")],
        x=Values([[0, 4], [2, 1]]).then([[2]]),
    ),
    Case(
        "sequence_mask_computed_width",
        F.sequence_mask,
        x=Values([1, 4], "int32"),
        width=Values([3], "int32").then([6]),
    ),
    Case("vander", lambda x: paddle.vander(x, 4), x=Fixed[3]),
]
