"""A program while it is drawn: its inputs, and the value of each variable in each run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random

import numpy as np

from generator.program import Input, Statement
from generator.soundness import Evaluator, Rejected, Unsound
from generator.values import Run, draw_array

Shape = tuple[int, ...]
Shapes = Sequence[Shape]  # One for each run.


class Misfit(Exception):
    """What was being drawn does not suit its operands, so something else is drawn."""


@dataclass(frozen=True)
class Variable:
    name: str
    runs: Sequence[np.ndarray | None]  # None where a run does not get this far. The first always does.

    @property
    def dtype(self) -> str:
        return self.runs[0].dtype.name

    @property
    def rank(self) -> int:
        return self.runs[0].ndim

    @property
    def shapes(self) -> Shapes:
        return [(self.runs[0] if array is None else array).shape for array in self.runs]


def ordinary(each_run: Sequence[object]) -> Sequence[object]:
    """The runs that a choice must suit. It is up to chance whether the extreme ones last."""
    return each_run[: Run.EXTREME_NUMBERS]


def _coarse(array: np.ndarray) -> np.ndarray:
    """Processors round differently, and no choice may depend on that."""
    return np.array(np.round(array * 4096.0) / 4096, array.dtype) if array.dtype.kind == "f" else array


@dataclass
class Draft:
    random: Random
    inputs: list[Input] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    variables: list[Variable] = field(default_factory=list)  # Those in scope.
    names_given: int = 0

    def new_name(self) -> str:
        self.names_given += 1
        return f"v{self.names_given}"

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Leaves nothing behind if it ends in a Misfit."""
        lists = (self.inputs, self.statements, self.variables)
        sizes, names_given = [len(each) for each in lists], self.names_given
        try:
            yield
        except Misfit:
            for each, size in zip(lists, sizes, strict=True):
                del each[size:]
            self.names_given = names_given
            raise

    def add_input(self, shapes: Shapes, draw: Callable[[Run, Shape], np.ndarray]) -> Variable:
        arrays = tuple(draw(run, shapes[run]) for run in Run)
        free_axes = [axis for axis, lengths in enumerate(zip(*shapes, strict=True)) if len(set(lengths)) > 1]
        return self._declare(Input(f"x{len(self.inputs)}", arrays, tuple(free_axes)))

    def add_numbers(self, shapes: Shapes, dtype: str) -> Variable:
        return self.add_input(shapes, lambda run, shape: draw_array(self.random, run, shape, dtype))

    def add_weight(self, array: np.ndarray) -> Variable:
        return self._declare(Input(f"x{len(self.inputs)}", (array,) * len(Run), is_weight=True))

    def _declare(self, new: Input) -> Variable:
        self.inputs.append(new)
        self.variables.append(Variable(new.name, new.runs))
        return self.variables[-1]

    def add(self, statement: Statement) -> Variable:
        results = [self._evaluate(statement, run) for run in Run]
        if results[0].dtype.kind not in "biuf" or results[0].dtype.name in ("float16", "uint16"):
            raise Misfit
        # ONNX cannot declare a rank that varies.
        if any(array is not None and array.ndim != results[0].ndim for array in ordinary(results)):
            raise Misfit
        results = [
            array if array is not None and array.ndim == results[0].ndim else None for array in results
        ]
        self.statements.append(statement)
        self.variables.append(Variable(statement.name, results))
        return self.variables[-1]

    def _evaluate(self, statement: Statement, run: Run) -> np.ndarray | None:
        values = {each.name: each.runs[run] for each in self.variables if each.runs[run] is not None}
        try:
            return _coarse(Evaluator().result(statement, values))
        except (KeyError, Unsound) as error:
            if run == Run.ORDINARY or (run == Run.SMALL_NUMBERS and isinstance(error, Rejected)):
                raise Misfit from error
            return None
