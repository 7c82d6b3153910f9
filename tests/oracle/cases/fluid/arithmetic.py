"""Arithmetic whose attributes or results changed after Paddle 1.8.5."""

from paddle.fluid import layers

from harness import Case, Fixed, Port, Values, legacy_op

MATRIX = Fixed[3, 5].free(0)


def number(flag):
    """Paddle 1 cannot save a bool as an output."""
    return layers.cast(flag, "int32")


CASES = [
    Case(
        "full_reductions",
        lambda x: [
            layers.mean(x),
            layers.reduce_max(x),
            layers.reduce_prod(x),
            number(layers.reduce_any(x > 2.5)),
        ],
        x=MATRIX,
    ),
    Case("sum_stays_int32", lambda x: layers.reduce_sum(x, 1), x=MATRIX.astype("int32")),
    Case("sums", lambda x, y: layers.sums([x, y, x]), x=MATRIX, y=MATRIX),
    Case(
        "sorting",
        lambda x: [layers.topk(x, 2), layers.argsort(x, 0), layers.argmax(x, 1), layers.argmin(x)],
        x=MATRIX,
    ),
    Case(
        "activations",
        lambda x: [
            layers.swish(x, 2.0),
            layers.relu6(x, 2.0),
            layers.hard_swish(x, 4.0, 5.0, 1.0),
            layers.brelu(x, -1.0, 2.0),
            layers.hard_sigmoid(x),
            layers.softplus(x),
            layers.softshrink(x, 1.0),
            layers.pow(x, 2.0),
            layers.round(x),
            layers.cumsum(x, 1, True, True),
        ],
        x=MATRIX,
    ),
    Case(
        "allclose",
        lambda x, y: [number(layers.allclose(x, y, rtol)) for rtol in (1e-5, 0.1)],
        x=Values([1.0, 2.0]),
        y=Values([1.0, 2.1]),
    ),
    Case("unique", lambda x: [layers.unique(x), layers.unique_with_counts(x)], x=Values([5, 2, 5, 9])),
    Case(
        "classify_whole_tensor",
        lambda x: [
            number(legacy_op(name, Port("Out", dtype="bool"), X=x)) for name in ("isnan", "isinf", "isfinite")
        ],
        x=Values([[1.0, 2.0]]).then([[1.0, float("nan")]]).then([[float("inf"), 2.0]]),
    ),
]
