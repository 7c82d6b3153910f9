"""Attributes that Paddle's Python never combines in these ways, and that its kernels treat in their own."""

import paddle

from harness import Case, Fixed, Port, Values, legacy_op, pir_op

X = Fixed[2, 3, 4].between(-8, 8)
IMAGE = Fixed[1, 2, 3, 4].then(1, 2, 2, 5)
ONE_OR_MORE = Fixed[1, 1].then(2, 1).then(1, 3)
BOTH = {"ksize": [2, 2], "global_pooling": True, "adaptive": True}


def two_lists(x):
    lists = {"fp32_values": [1.5], "int64_values": [7]}
    return x + legacy_op("assign_value", Port("Out", dtype="float32"), shape=[1], dtype=5, **lists)


def indexed_pool(x):
    return legacy_op("max_pool2d_with_index", "Out", Port("Mask", dtype="int32"), X=x, **BOTH)


def exclusive_scans(x):
    return [legacy_op(name, X=x, axis=1, exclusive=True) for name in ("cumsum", "logcumsumexp")]


def unsorted(graph):
    operations = graph["program"]["regions"][0]["blocks"][0]["ops"]
    (unique,) = (operation for operation in operations if operation["#"] == "1.unique")
    (flag,) = (attribute for attribute in unique["A"] if attribute["N"] == "is_sorted")
    flag["AT"]["D"] = False


CASES = [
    Case("two_lists", two_lists, only=2, refused="int64_values", x=X),
    Case(
        "global_and_adaptive_mean",
        lambda x: legacy_op("pool2d", X=x, pooling_type="avg", **BOTH),
        only=2,
        x=IMAGE,
    ),
    Case(
        "global_and_adaptive_max",
        lambda x: legacy_op("pool2d", X=x, pooling_type="max", **BOTH),
        only=2,
        refused="both global and adaptive",
        x=IMAGE,
    ),
    Case("global_and_adaptive_positions", indexed_pool, only=2, x=IMAGE),
    Case("exclusive_scan_of_one_element", exclusive_scans, only=2, x=ONE_OR_MORE),
    Case("exclusive_scan_of_fixed_element", exclusive_scans, only=2, x=Fixed[1, 1]),
    Case(
        "exclusive_scan_in_pir",
        lambda x: [pir_op(name, x, 1, False, True, False) for name in ("cumsum", "logcumsumexp")],
        only=3,
        x=ONE_OR_MORE,
    ),
    Case("flatten_of_a_scalar", lambda x: legacy_op("flatten2", X=x, axis=0), only=2, x=Fixed[()]),
    Case(
        "hard_swish",
        lambda x: legacy_op("hard_swish", X=x, offset=1.0, scale=2.0, threshold=4.0),
        only=2,
        x=X,
    ),
    *(
        Case(f"{name}_channels_last", program, only=2, refused="data_format", x=IMAGE)
        for name, program in [
            ("softmax", lambda x: legacy_op("softmax", X=x, axis=1, data_format="NHWC")),
            ("transpose", lambda x: legacy_op("transpose2", X=x, axis=[1, 0, 2, 3], data_format="NHWC")),
        ]
    ),
    Case("relu6", lambda x: legacy_op("relu6", X=x, threshold=2.0), only=2, x=X),
    Case("swish", lambda x: legacy_op("swish", X=x, beta=2.0), only=2, x=X),
    Case(
        "unique_is_always_sorted",
        paddle.unique,
        only=3,
        edit=unsorted,
        x=Values([2.5, -1.0, 0.0, 2.5]),
    ),
]
