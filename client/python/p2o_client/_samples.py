"""Chooses the inputs of a recording, and runs a model on them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from p2o_client._errors import InvalidInputError
from p2o_client._options import Shape

Inputs: TypeAlias = Mapping[str, Any] | Sequence[Any]
Arrays: TypeAlias = list[tuple[str, Any]]  # A name is empty where it is not known.

# For each run, the lengths of a free first axis and of other free axes. Most networks take multiples of 32.
_FREE_LENGTHS = ((2, 64), (1, 32))


@dataclass(frozen=True)
class Declared:
    name: str
    dtype: str
    shape: Shape
    example: Any = None


@dataclass(frozen=True)
class Wanted:
    inputs: Inputs | None = None
    shapes: Mapping[str, Shape] = field(default_factory=dict)
    """By name, or by position as text."""
    seed: int = 0


@dataclass(frozen=True)
class Run:
    inputs: Arrays
    outputs: Arrays


def dtype_name(dtype: object) -> str:
    """As NumPy spells any of Paddle's ways to name a type."""
    name = str(dtype).rpartition(".")[2].lower()
    return {"fp16": "float16", "fp32": "float32", "fp64": "float64"}.get(name, name)


def as_arrays(inputs: Inputs | None) -> Inputs | None:
    import numpy as np

    if isinstance(inputs, Mapping):
        return {name: np.asarray(value) for name, value in inputs.items()}
    if isinstance(inputs, Sequence):
        return [np.asarray(value) for value in inputs]
    return None if inputs is None else [np.asarray(inputs)]


def _given(declared: list[Declared], inputs: Inputs | None) -> dict[int, Any]:
    names = [each.name or str(place) for place, each in enumerate(declared)]
    given = inputs if isinstance(inputs, Mapping) else {str(i): value for i, value in enumerate(inputs or ())}
    places = {str(place): place for place in range(len(names))} | {name: i for i, name in enumerate(names)}
    if unknown := [key for key in given if key not in places]:
        message = f"the model has no input {unknown[0]}"
        raise InvalidInputError.of("INVALID_OPTION", message, f"Its inputs are {', '.join(names)}.")
    return {places[key]: value for key, value in given.items()}


def _draw(dtype: str, shape: Shape, run: int, random: Any) -> Any:
    free = _FREE_LENGTHS[run]
    lengths = [n if isinstance(n, int) and n >= 0 else free[min(axis, 1)] for axis, n in enumerate(shape)]
    if not dtype.startswith("float"):
        return random.integers(0, 2, lengths)  # What any table of embeddings has rows for.
    return random.standard_normal(lengths) if run == 0 else random.uniform(0.1, 1, lengths)


def sample(declared: list[Declared], wanted: Wanted, execute: Callable[[list[Any]], Arrays]) -> list[Run]:
    """Given inputs make one run. Random ones make two, which differ in every free length."""
    import numpy as np

    examples = {place: each.example for place, each in enumerate(declared) if each.example is not None}
    given = examples | _given(declared, as_arrays(wanted.inputs))
    shapes = {place: each.shape for place, each in enumerate(declared)} | _given(declared, wanted.shapes)
    random = np.random.default_rng(wanted.seed)
    runs = []
    failures = []
    for run in range(1 if given or not declared else len(_FREE_LENGTHS)):
        arrays = [
            np.array(given[i] if i in given else _draw(each.dtype, shapes[i], run, random), each.dtype)
            for i, each in enumerate(declared)
        ]
        try:
            outputs = execute([array.copy() for array in arrays])  # Some operators work in place.
        except Exception as failure:  # Paddle raises most of the built-in kinds.
            failures.append((failure, [list(array.shape) for array in arrays]))
        else:
            runs.append(Run([(each.name, a) for each, a in zip(declared, arrays, strict=True)], outputs))
    if not runs:
        cause, tried = failures[0]
        message = f"Paddle cannot run the model on inputs of the shapes {tried}: {str(cause).strip()[-1500:]}"
        raise InvalidInputError.of("PADDLE_FAILED", message, "Give inputs that the model takes.") from cause
    # Negative numbers lie outside the domain of some models, and a NaN proves little.
    return [run for run in runs if all(np.isfinite(array).all() for _, array in run.outputs)] or runs
