"""Programs of Paddle 2 whose version is missing or earlier, and which must not be taken for Paddle 1's."""

import paddle
import paddle.nn.functional as F

from harness import Case, Values

PAIR = {"x": Values([-7, 7, -7, 6]), "y": Values([2, -2, -2, 3])}


def changed(x, y):
    return [x // y, x % y, F.leaky_relu(x.astype("float32"), 2.0)]


def from_source(program):
    program.version.version = 0


def without_changes(program):
    from_source(program)
    program.ClearField("op_version_map")


def from_2_4(program):
    program.version.version = 2004002


CASES = [
    Case("from_source", changed, only=2, edit=from_source, **PAIR),
    Case("without_changes", changed, only=2, edit=without_changes, **PAIR),
    # That release documents that floor_divide rounds towards zero, as divide does here.
    Case("floor_divide_of_2_4", paddle.floor_divide, only=2, edit=from_2_4, cpu_twin=paddle.divide, **PAIR),
]
