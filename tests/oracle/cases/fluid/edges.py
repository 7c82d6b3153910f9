"""Windows and running sums at the edge of a tensor, as Paddle 1.8.5 takes them."""

from paddle.fluid import layers

from harness import Case, Fixed

IMAGES = Fixed[1, 2, 5, 6].then(1, 2, 2, 7).then(2, 2, 6, 2)


def inclusive_means(x):
    def pool(size, stride, padding, **options):
        return layers.pool2d(x, size, "avg", stride, padding, exclusive=False, **options)

    return [
        pool(3, 2, 0),
        pool(3, 2, 0, ceil_mode=True),
        pool(3, 2, 1, ceil_mode=True),
        pool(3, 2, [0, 1, 2, 0]),
        pool(3, 2, "SAME"),
        pool(2, 3, "SAME"),
    ]


CASES = [
    Case("inclusive_means", inclusive_means, x=IMAGES),
    Case("inclusive_means_fixed", inclusive_means, x=Fixed[1, 2, 2, 6]),
    Case(
        "inclusive_mean_of_volume",
        lambda x: layers.pool3d(x, 2, "avg", 2, ceil_mode=True, exclusive=False),
        x=Fixed[1, 2, 3, 4, 5],
    ),
    Case("exclusive_sum_of_one_element", lambda x: layers.cumsum(x, 0, exclusive=True), x=Fixed[1].then(3)),
]
