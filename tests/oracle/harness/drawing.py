"""Property tests: cases whose shapes, types and attributes are drawn from a seeded generator."""

from __future__ import annotations

import functools
import inspect
import os
from random import Random
from typing import Any, Callable

from harness.case import Case
from harness.inputs import Input

DEFAULT_DRAWS = 12


def draws(generate: Callable[[Random], Case]) -> list[Case]:
    """Calls `generate` once for each draw. A draw depends only on the function's name and its own number."""
    cases = []
    for number in range(int(os.environ.get("P2O_DRAWS") or DEFAULT_DRAWS)):
        case = generate(Random(f"{generate.__name__} {number}"))
        case.name = f"{case.name}_{number}"
        case.family = generate.__name__
        inputs = [f"{name}={_describe_input(spec)}" for name, spec in case.inputs.items()]
        case.drawn = "; ".join([*inputs, _describe(case.program)])
        cases.append(case)
    return cases


def _describe_input(spec: Input) -> str:
    runs = " then ".join(str(list(run) if isinstance(run, tuple) else run.tolist()) for run in spec.runs)
    return f"{spec.dtype} {runs} {'weight' if spec.is_weight else f'declared {spec.declared_shape()}'}"


def _describe(value: Any) -> str:
    """A program with the values that it has bound or captured."""
    if isinstance(value, functools.partial):
        return _call(_describe(value.func), value.args, value.keywords)
    if not inspect.isroutine(value):
        return " ".join(repr(value).split())
    if not inspect.isfunction(value) or not value.__module__.startswith("cases."):
        return value.__name__
    parameters = inspect.signature(value).parameters.values()
    bound = {each.name: each.default for each in parameters if each.default is not each.empty}
    bound.update(inspect.getclosurevars(value).nonlocals)
    return _call(value.__name__, (), {name: each for name, each in bound.items() if each is not value})


def _call(name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> str:
    arguments = [*map(_describe, args), *(f"{key}={_describe(each)}" for key, each in keywords.items())]
    return f"{name}({', '.join(arguments)})"
