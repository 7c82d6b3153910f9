"""Paddle 2.5's `x[i]`, whose shape is [1]. Paddle 2.6 keeps it behind a flag that 2.5 sets by default."""

import paddle

from harness import Case, Dynamic, Fixed, Values


def set_to_1d(is_set):
    paddle.set_flags({"FLAGS_set_to_1d": is_set})


def with_flag(name, program, **inputs_and_options):
    """The flag is set when the program is built, and stays so until Paddle has run it."""

    def flagged(*inputs):
        set_to_1d(True)
        return program(*inputs)

    def unflag(outputs):
        set_to_1d(False)
        return outputs

    return Case(name, flagged, only=2, expect=unflag, **inputs_and_options)


def written_by_25(graph):
    graph.version.version = 2_005_002


def padded_by_lengths(x):
    lengths = paddle.shape(x)
    return paddle.nn.functional.pad(x, paddle.concat([lengths[2], lengths[3] // 2, lengths[0], lengths[1]]))


def read_then_overwritten(x, n):
    """Its only slice has a stored shape that tells nothing."""
    first = x[0]
    doubled = first * 2
    paddle.assign(n, first)
    return doubled, first


CASES = [
    with_flag("element", lambda x: [x[1, 2], x[-1][0], x[1], x[:, 1]], x=Dynamic[2, 3]),
    with_flag("lengths", padded_by_lengths, x=Dynamic[1, 2, 3, 4], edit=written_by_25),
    with_flag("stacked", lambda x: paddle.stack([x[0], x[2]]), x=Fixed[3], edit=written_by_25),
    with_flag("default_of_25", read_then_overwritten, x=Fixed[3], n=Values([2.0]), edit=written_by_25),
    Case("default_of_26", read_then_overwritten, only=2, x=Fixed[3], n=Values([2.0])),
    Case("cleared_in_25", lambda x: x[1], only=2, x=Fixed[3], edit=written_by_25),
]
