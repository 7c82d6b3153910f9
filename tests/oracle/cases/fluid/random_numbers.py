"""Random operators that Paddle 2 dropped."""

from paddle.fluid import layers

from harness import Case, Fixed, Port, Values, legacy_op

CASES = [
    Case(
        "batch_size_like",
        lambda x: [
            layers.gaussian_random_batch_size_like(x, [-1, 100], mean=2.0, std=0.5),
            layers.uniform_random_batch_size_like(x, [-1, 100], min=2.0, max=5.0),
        ],
        random=True,
        x=Fixed[30, 2].then(40, 2),
    ),
    Case(
        "sampling_id",
        lambda x: legacy_op("sampling_id", Port("Out", dtype="int64"), X=x, min=0.1, max=1.2),
        random=True,
        x=Values([[0.3, 0.0, 0.5, 0.2]] * 4000),
    ),
]
