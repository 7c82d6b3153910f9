"""What a case module imports. docs/development.md describes how to write a case.

This package runs under Paddle 1.8.5 too, and so keeps to Python 3.7.
"""

from harness.case import IS_PIR, PADDLE, Case
from harness.drawing import draws
from harness.edits import drop_attributes
from harness.inputs import Dynamic, Fixed, Values, Weight
from harness.raw import Port, legacy_op, pir_op

__all__ = [
    "IS_PIR",
    "PADDLE",
    "Case",
    "Dynamic",
    "Fixed",
    "Port",
    "Values",
    "Weight",
    "draws",
    "drop_attributes",
    "legacy_op",
    "pir_op",
]
