"""Describes a case's inputs: `Fixed[2, 3]`, `Dynamic[2, 3]`, `Weight[2, 3]` and `Values([1, 2])`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Input:
    """Each method returns a changed copy, so a description can be shared between cases."""

    runs: tuple[tuple[int, ...] | np.ndarray, ...]  # For each run, a shape to fill at random, or the values.
    dtype: str = "float32"
    bounds: tuple[float, float] | None = None
    free_axes: frozenset[int] = frozenset()
    is_weight: bool = False
    lod_level: int = 0

    def astype(self, dtype: str) -> Input:
        return replace(self, dtype=dtype)

    def between(self, low: float, high: float) -> Input:
        """Draws from [low, high). The default is [-3, 3) for floats, [-9, 10) or [0, 10) for integers."""
        return replace(self, bounds=(low, high))

    def free(self, *axes: int) -> Input:
        """Declares these axes as -1, or all if none is given."""
        every = range(len(self.shape(0)))
        return replace(self, free_axes=self.free_axes | {every[axis] for axis in axes or every})

    def then(self, *next_run: Any) -> Input:
        """Adds a run at another shape or, for `Values`, with other values. Axes that differ become free."""
        if self.is_weight:
            raise ValueError("a weight is the same in every run")
        if isinstance(self.runs[0], np.ndarray):
            (values,) = next_run
            return replace(self, runs=(*self.runs, np.array(values)))
        return replace(self, runs=(*self.runs, next_run))

    def as_weight(self) -> Input:
        """Makes it a saved parameter, not an input of the model."""
        return replace(self, is_weight=True)

    def lod(self) -> Input:
        """Feeds it as a LoD tensor of one sequence, whose steps lie along the first axis."""
        return replace(self.free(0), lod_level=1)

    def _run(self, run: int) -> tuple[int, ...] | np.ndarray:
        return self.runs[min(run, len(self.runs) - 1)]

    def shape(self, run: int) -> tuple[int, ...]:
        given = self._run(run)
        return given.shape if isinstance(given, np.ndarray) else given

    def declared_shape(self) -> list[int]:
        shapes = [self.shape(run) for run in range(len(self.runs))]
        if len({len(shape) for shape in shapes}) > 1:
            raise ValueError(f"the runs' shapes differ in rank: {shapes}")
        return [
            -1 if axis in self.free_axes or len(set(sizes)) > 1 else sizes[0]
            for axis, sizes in enumerate(zip(*shapes))
        ]

    def draw(self, run: int, random: np.random.RandomState) -> np.ndarray:
        given = self._run(run)
        if isinstance(given, np.ndarray):
            values = given
        elif self.dtype == "bool":
            values = random.randint(0, 2, given)
        elif "int" in self.dtype:
            low, high = self.bounds or (0 if self.dtype.startswith("u") else -9, 10)
            values = random.randint(low, high, given, dtype="int64")
        else:
            values = random.uniform(*(self.bounds or (-3, 3)), given)
        if self.dtype == "bfloat16":  # NumPy lacks it, so Paddle passes its bits as uint16.
            return np.array(np.array(values, "float32").view("uint32") >> 16, "uint16", order="C")
        return np.array(values, self.dtype, order="C")


class Fixed:
    """An input of this shape: `Fixed[2, 3]`, or `Fixed[()]` for 0-D."""

    def __class_getitem__(cls, shape: int | tuple[int, ...]) -> Input:
        return Input((shape if isinstance(shape, tuple) else (shape,),))


class Dynamic:
    """An input that runs at this shape, with every axis declared as -1."""

    def __class_getitem__(cls, shape: int | tuple[int, ...]) -> Input:
        return Fixed[shape].free()


class Weight:
    """A saved parameter of this shape, drawn from [-1, 1)."""

    def __class_getitem__(cls, shape: int | tuple[int, ...]) -> Input:
        return Fixed[shape].between(-1, 1).as_weight()


def Values(values: Any, dtype: str = "") -> Input:
    """An input with these values. Python's floats are float32, and its integers int64."""
    array = np.array(values)
    is_python_float = array.dtype == "float64" and not isinstance(values, np.ndarray)
    return Input((array,), dtype or ("float32" if is_python_float else array.dtype.name))
