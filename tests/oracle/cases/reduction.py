import paddle

from harness import Case, Dynamic, Values

CASES = [
    Case("mean", lambda x: paddle.mean(x, 1), x=Dynamic[2, 3, 4].then(1, 5, 2)),
    Case("mean_keepdim", lambda x: paddle.mean(x, [2, 3], keepdim=True), x=Dynamic[2, 3, 4, 5]),
    Case("mean_of_all", paddle.mean, x=Dynamic[2, 3]),
    Case("sum", lambda x: paddle.sum(x, -1), x=Dynamic[2, 3]),
    Case("max", lambda x: paddle.max(x, -1), x=Dynamic[2, 3, 4]),
    Case("max_keepdim", lambda x: paddle.max(x, [0, 2], keepdim=True), x=Dynamic[2, 3, 4]),
    Case("argmax", lambda x: paddle.argmax(x, 1), x=Dynamic[2, 5, 3]),
    Case("argmax_int32_keepdim", lambda x: paddle.argmax(x, -1, True, "int32"), x=Dynamic[2, 5]),
    Case("argmax_of_all", paddle.argmax, x=Dynamic[3, 5]),
    Case("argmax_ties", lambda x: paddle.argmax(x, 1), x=Values([[1.0, 3.0, 3.0], [2.0, 2.0, 2.0]])),
    Case("cumsum_negative_axis", lambda x: paddle.cumsum(x, axis=-1), x=Dynamic[2, 5]),
    Case("cumsum_int64", lambda x: paddle.cumsum(x, axis=1), x=Dynamic[2, 5].astype("int64")),
    Case("cumsum_of_all", paddle.cumsum, x=Dynamic[2, 5]),
]
