"""Decides, from Paddle alone, whether a run has only one right answer.

Paddle runs the program step by step. A run is unsound if a step meets something unspecified, or if the
rounding that any implementation is allowed could move an output by half of the oracle's tolerance.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F

from generator.program import VARIABLE, Block, Branch, Loop, Program, Rounding, Statement, Step

Arrays = dict[str, np.ndarray]

# Absolute and relative, as in tests/oracle/tensor.cc.
TOLERANCES = {"float32": (1e-5, 5e-5), "float64": (1e-11, 1e-10)}
NOISE_IN_EPSILONS = 4
MOST_ELEMENTS = 4000
MOST_TRIPS = 8
NEARLY_INFINITE = 1e37
CPU = paddle.CPUPlace()


class Unsound(Exception):
    """Its message is the heading under which the run is counted."""


class Rejected(Unsound):
    pass


def distinct(x: np.ndarray, axis: int) -> bool:
    return x.ndim == 0 or bool((np.diff(np.sort(x, axis), axis=axis) != 0).all())


def within(x: np.ndarray, low: float, high: float) -> bool:
    return bool(((x >= low) & (x < high)).all())


def fits(x: np.ndarray, dtype: str) -> bool:
    """C++ leaves the cast of any other float undefined."""
    if x.dtype.kind != "f" or "int" not in dtype:
        return True
    return within(np.trunc(x.astype("float64")), np.iinfo(dtype).min, np.iinfo(dtype).max + 1.0)


def divides(x: np.ndarray, y: Any) -> bool:
    overflows = x.dtype.kind == "i" and (x == np.iinfo(x.dtype).min).any() and np.any(y == -1)
    return bool(np.all(y != 0)) and not overflows


def varies(x: np.ndarray, first_axis: int) -> bool:
    """Otherwise normalising the axes from this one on cancels, unless the mean is subtracted first."""
    axes = tuple(range(x.ndim))[first_axis:]
    return x.size == 0 or bool((np.abs(x.mean(axes)) < 10 * np.sqrt(x.var(axes) + 1e-5)).all())


PADDLE_NAMES = {"paddle": paddle, "F": F, "np": np}
CONDITION_NAMES = {"np": np} | {each.__name__: each for each in (distinct, within, fits, divides, varies)}


@functools.lru_cache(1000)
def _compiled(code: str) -> Any:
    return compile(code, "<step>", "eval")


def _holds(condition: str, operands: Arrays) -> bool:
    try:
        return bool(eval(_compiled(condition), CONDITION_NAMES | operands))
    except (IndexError, ValueError):  # It names an axis or an element that the operand lacks.
        return False


def _is_float(array: np.ndarray) -> bool:
    return array.dtype.kind == "f"


def _in_paddle(code: str, operands: Arrays) -> np.ndarray:
    described = [(name, array.dtype, array.shape, array.tobytes()) for name, array in operands.items()]
    return _in_paddle_once(code, tuple(described))


@functools.lru_cache(500)  # Drawing and the trials repeat many steps exactly.
def _in_paddle_once(
    code: str, operands: tuple[tuple[str, np.dtype, tuple[int, ...], bytes], ...]
) -> np.ndarray:
    tensors = {
        name: paddle.Tensor(value=np.frombuffer(data, dtype).reshape(shape), place=CPU, zero_copy=False)
        for name, dtype, shape, data in operands
    }
    try:
        result = eval(_compiled(code), PADDLE_NAMES | tensors)
        if result.size > MOST_ELEMENTS or min(result.shape, default=0) < 0:
            raise ValueError(result.shape)
        return np.array(result.numpy()) if result.size else np.zeros(result.shape, _type_name(result))
    except Exception as error:
        raise Rejected("Paddle rejects it") from error


def _type_name(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("paddle.")


class Evaluator:
    """Runs statements on arrays, and raises Unsound at anything that Paddle leaves unspecified."""

    has_rounded = False

    def outputs(self, program: Program, run: int) -> list[np.ndarray]:
        values = self.values(program, run)
        return [values[name] for name in program.outputs]

    def values(self, program: Program, run: int) -> Arrays:
        values = program.arrays(run)
        for statement in program.statements:
            values[statement.name] = self.result(statement, values)
        return values

    def result(self, statement: Statement, values: Arrays) -> np.ndarray:
        match statement:
            case Branch(_, condition, arms):
                if values[condition].size != 1:  # Shrinking may put any variable there.
                    raise Rejected("Paddle rejects it")
                return self._block(arms[0 if values[condition].item() else 1], values)
            case Loop(_, trips, start, counter, carried, body):
                if values[trips].item() > MOST_TRIPS:
                    raise Unsound("too long")
                result = values[start]
                for trip in range(values[trips].item()):
                    result = self._block(body, values | {counter: np.array([trip]), carried: result})
                return result
        return self._step(statement, {name: values[name] for name in VARIABLE.findall(statement.code)})

    def _block(self, block: Block, outer: Arrays) -> np.ndarray:
        values = dict(outer)
        for step in block.steps:
            values[step.name] = self.result(step, values)
        return values[block.result]

    def _step(self, step: Step, operands: Arrays) -> np.ndarray:
        for need in step.needs:
            if not _holds(need, operands):
                raise Unsound("a tie, an overflow or an operand out of range")
        if not step.takes_infinity and not all(np.isfinite(array).all() for array in operands.values()):
            raise Unsound("NaN, or an infinity that could become one")
        result = self.compute(step, operands)
        self.has_rounded |= step.rounding != Rounding.NONE and _is_float(result)
        if _is_float(result) and np.isnan(result).any():
            raise Unsound("NaN, or an infinity that could become one")
        if result.size and not step.takes_nothing and not all(array.size for array in operands.values()):
            raise Unsound("elements out of an empty tensor")
        if step.needs_pixels and any(0 in array.shape[1:] for array in (result, *operands.values())):
            raise Unsound("an image without pixels, at which runtimes stop")
        return result

    def compute(self, step: Step, operands: Arrays) -> np.ndarray:
        return _in_paddle(step.code, operands)


def _is_short(array: np.ndarray) -> bool:
    return not _is_float(array) or bool(((array * 8 == np.round(array * 8)) & (np.abs(array) < 512)).all())


def _absolute_scale(step: Step, operands: Arrays) -> float:
    if step.rounding == Rounding.SPREAD:
        return max(float(np.abs(array).max(initial=0)) for array in operands.values())
    return float(step.rounding == Rounding.ABSOLUTE)


class Noisy(Evaluator):
    """Disturbs each step that rounds. Two of opposite `sign` push every element both ways."""

    def __init__(self, seed: int, sign: int) -> None:
        self.random = np.random.RandomState(seed)
        self.sign = sign

    def compute(self, step: Step, operands: Arrays) -> np.ndarray:
        result = None
        if step.rounding in (Rounding.NONE, Rounding.POLYNOMIAL):
            result = _in_paddle(step.code, operands)
            if step.rounding == Rounding.POLYNOMIAL and not all(map(_is_short, [result, *operands.values()])):
                result = None
        if result is None:
            result = _in_paddle(step.code, {name: self._moved(array) for name, array in operands.items()})
            result = self._moved(result, _absolute_scale(step, operands))
        if not _is_float(result):
            return result
        # The sign of a zero is open, and so is whether a denormal number becomes one.
        is_zero = np.abs(result) < np.finfo(result.dtype).tiny if self.sign > 0 else result == 0
        return np.where(is_zero, result.dtype.type(self.sign * 0.0), result)

    def _moved(self, array: np.ndarray, absolute: float = 0) -> np.ndarray:
        if not _is_float(array):
            return array
        amount = self.random.uniform(-0.5, 0.5, array.shape)
        amount = (amount + np.copysign(0.5, amount)) * self.sign * np.finfo(array.dtype).eps
        return np.array(array * (1 + NOISE_IN_EPSILONS * amount) + absolute * amount, array.dtype)


class Precise(Evaluator):
    """Computes each step in float64, which shows where Paddle's own float32 overflows or cancels."""

    def compute(self, step: Step, operands: Arrays) -> np.ndarray:
        if not step.takes_infinity and any((np.abs(x) > NEARLY_INFINITE).any() for x in operands.values()):
            raise Unsound("whether it overflows depends on the order")
        types = {array.dtype.name for array in operands.values() if _is_float(array)}
        if step.rounding == Rounding.NONE or types != {"float32"}:
            return _in_paddle(step.code, operands)
        wide = {
            name: array.astype("float64") if _is_float(array) else array for name, array in operands.items()
        }
        try:
            result = _in_paddle(step.code, wide)
        except Rejected:  # It has no such kernel.
            return _in_paddle(step.code, operands)
        return result.astype("float32") if _is_float(result) else result


def agree(actual: list[np.ndarray], expected: list[np.ndarray]) -> bool:
    """Within half of the oracle's tolerance."""

    def are_close(one: np.ndarray, other: np.ndarray) -> bool:
        if one.dtype != other.dtype or one.shape != other.shape:
            return False
        are_equal = one == other
        if _is_float(other):
            absolute, relative = TOLERANCES[other.dtype.name]
            are_equal |= np.abs(one - other) < (absolute + relative * np.abs(other)) / 2
        return bool(are_equal.all())

    return all(are_close(one, other) for one, other in zip(actual, expected, strict=True))


def sound_outputs(program: Program, run: int) -> list[np.ndarray]:
    plain = Evaluator()
    outputs = plain.outputs(program, run)
    if plain.has_rounded:
        for trial in (Precise(), Noisy(0, 1), Noisy(0, -1), Noisy(1, 1), Noisy(1, -1)):
            try:
                is_stable = agree(trial.outputs(program, run), outputs)
            except Unsound:
                is_stable = False
            if not is_stable:
                raise Unsound("ill-conditioned")
    return outputs
