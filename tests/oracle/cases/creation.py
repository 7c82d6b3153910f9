import paddle

from harness import Case, Dynamic, Fixed, Values, legacy_op


def full_with_batch_of(x):
    attributes = {"shape": [3, -1, 2], "input_dim_idx": 0, "output_dim_idx": 1, "value": 1.5, "dtype": 5}
    return legacy_op("fill_constant_batch_size_like", Input=x, **attributes)


CASES = [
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
]
