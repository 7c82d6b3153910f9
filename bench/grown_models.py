"""Writes a large, repetitive model, to see how time and memory grow.

Usage: grown_models.py FORM OPERATORS WIDTH FOLDER
"""

import functools
import sys
from dataclasses import dataclass
from pathlib import Path

import grown_steps as steps
import grown_wirings as wirings
from grown_program import Program


@dataclass(frozen=True)
class Form:
    """Some steps in a row, which are the motif, and the way in which that is repeated."""

    wiring: wirings.Wiring
    motif: list[steps.Step]

    def __str__(self) -> str:
        return f"{', '.join(step.__name__ for step in self.motif)} {self.wiring.__name__}"

    def build(self, repeats: int, width: int) -> tuple[Program, list[int]]:
        p = Program(width, repeats)
        return p, self.wiring(
            p, lambda first: functools.reduce(lambda x, step: step(p, x), self.motif, first)
        )

    def repeats_for(self, operators: int) -> int:
        """An operand of a long list counts as an operator, where the operators themselves do not repeat."""
        one, two = (self.build(repeats, 1)[0].count for repeats in (1, 2))
        return max(operators // max(two - one, 1), 1)

    def save(self, repeats: int, width: int, folder: Path) -> None:
        program, outputs = self.build(repeats, width)
        program.save(outputs, folder)


FORMS = {
    "chain": Form(wirings.in_a_row, [steps.activations, steps.bias]),
    "fan": Form(wirings.summed_in_turn, [steps.gain]),
    "layers": Form(wirings.in_a_row, [steps.dense]),
    "quantized": Form(wirings.in_a_row, [steps.quantized]),
    "siblings": Form(wirings.summed_at_once, [steps.own_attribute]),
    "branches": Form(wirings.in_a_row, [steps.branch]),
    "loops": Form(wirings.in_a_row, [steps.loop]),
    "choices": Form(wirings.selected, [steps.own_attribute]),
    "carried": Form(wirings.carried_by_one_loop, [steps.same_node]),
    "slices": Form(wirings.on_slices, [steps.same_node]),
    "unstacked": Form(wirings.on_unstacked_parts, [steps.same_node]),
    "interface": Form(wirings.from_own_inputs, [steps.same_node]),
    "array": Form(wirings.read_at_run_time, [steps.own_attribute]),
    "turns": Form(wirings.read_after_each_write, [steps.own_attribute]),
    "table": Form(wirings.in_a_row, [steps.row_of_table]),
}

if __name__ == "__main__":
    form = FORMS[sys.argv[1]]
    form.save(form.repeats_for(int(sys.argv[2])), int(sys.argv[3]), Path(sys.argv[4]))
