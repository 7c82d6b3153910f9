from paddle import nn

from harness import Case, Dynamic, Fixed, drop_attributes

IMAGE = Fixed[1, 2, 7, 10].then(2, 2, 8, 5)

CASES = [
    Case("max_pool2d", nn.MaxPool2D(3, 2, 1), x=IMAGE),
    Case("max_pool2d_ceil", nn.MaxPool2D(2, 2, ceil_mode=True), x=IMAGE),
    Case("max_pool2d_same", nn.MaxPool2D(2, 1, "SAME"), x=IMAGE),
    Case("avg_pool2d", nn.AvgPool2D([3, 2], [2, 1], 1), x=IMAGE),
    Case("avg_pool2d_counts_padding", nn.AvgPool2D(3, 2, 1, exclusive=False), x=IMAGE),
    Case("avg_pool2d_ceil", nn.AvgPool2D(2, 2, ceil_mode=True), x=IMAGE),
    Case(
        "avg_pool2d_absent_attributes",
        nn.AvgPool2D(3, 2, 1),
        only=2,
        edit=drop_attributes("pool2d", "exclusive", "adaptive", "padding_algorithm"),
        x=IMAGE,
    ),
    Case("adaptive_avg_pool2d_global", nn.AdaptiveAvgPool2D(1), x=IMAGE),
    Case("adaptive_avg_pool2d_even", nn.AdaptiveAvgPool2D([2, 3]), x=Fixed[1, 2, 8, 9]),
    Case("adaptive_avg_pool2d_uneven", nn.AdaptiveAvgPool2D(4), x=Fixed[1, 2, 7, 10]),
    Case("adaptive_avg_pool2d_free_sizes", nn.AdaptiveAvgPool2D(3), x=Dynamic[1, 2, 7, 10].then(2, 1, 2, 6)),
]
