"""A random program, and its text as a row of the oracle's table."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import numpy as np

VARIABLE = re.compile(r"\b[vx]\d+\b")  # Inputs and weights are x0, x1, ..., and other values v0, v1, ...


class Rounding(Enum):
    """How far a right implementation may be from Paddle's floats."""

    NONE = auto()
    POLYNOMIAL = auto()  # Like RELATIVE, but exact on short binary fractions.
    RELATIVE = auto()  # A few units in the last place of the operands and the result.
    ABSOLUTE = auto()  # Also a few of 1, as the usual formula adds 1 or takes it away.
    SPREAD = auto()  # Also a few of the largest operand, whose weight may be 0 or nearly so.


@dataclass(frozen=True)
class Input:
    name: str
    runs: tuple[np.ndarray, ...]  # A weight has the same array in each.
    free_axes: tuple[int, ...] = ()
    is_weight: bool = False


@dataclass(frozen=True)
class Step:
    name: str
    code: str  # An expression.
    needs: tuple[str, ...] = ()  # Conditions on the operands as arrays. Without them Paddle promises nothing.
    rounding: Rounding = Rounding.NONE
    takes_infinity: bool = True
    takes_nothing: bool = False  # Whether elements that come of an empty operand are specified.
    needs_pixels: bool = False  # Whether only its batch may be empty.


@dataclass(frozen=True)
class Block:
    steps: tuple[Step, ...]
    result: str


@dataclass(frozen=True)
class Branch:
    name: str
    condition: str
    arms: tuple[Block, Block]  # For true, and for false.


@dataclass(frozen=True)
class Loop:
    name: str
    trips: str
    start: str
    counter: str
    carried: str
    body: Block


Statement = Step | Branch | Loop


def blocks(statement: Statement) -> Sequence[Block]:
    match statement:
        case Branch():
            return statement.arms
        case Loop():
            return [statement.body]
    return []


def lines(statement: Statement) -> Iterator[str]:
    def function(name: str, block: Block, parameters: str = "", results: str = "{}") -> Iterator[str]:
        yield f"def {name}({parameters}):"
        yield from (f"    {step.name} = {step.code}" for step in block.steps)
        yield f"    return {results.format(block.result)}"

    match statement:
        case Step(name, code):
            yield f"{name} = {code}"
        case Branch(name, condition, arms):
            yield from function(f"then_{name}", arms[0])
            yield from function(f"else_{name}", arms[1])
            yield f"{name} = paddle.static.nn.cond({condition}, then_{name}, else_{name})"
        case Loop(name, trips, start, counter, carried, body):
            yield from function(f"body_{name}", body, f"{counter}, {carried}", f"{counter} + 1, {{}}")
            # Paddle 2 overwrites what a loop starts from, so it gets a copy.
            first = f"[paddle.zeros([1], 'int64'), paddle.assign({start})]"
            yield f"{name} = paddle.static.nn.while_loop(lambda i, _: i < {trips}, body_{name}, {first})[1]"


def mentions(statement: Statement) -> set[str]:
    return set(VARIABLE.findall("\n".join(lines(statement))))


def renamed(statement: Statement, rename: Callable[[str], str]) -> Statement:
    """With `rename` applied to each variable that it reads."""

    def text(code: str) -> str:
        return VARIABLE.sub(lambda found: rename(found[0]), code)

    def step(old: Step) -> Step:
        return replace(old, code=text(old.code), needs=tuple(map(text, old.needs)))

    def block(old: Block) -> Block:
        return Block(tuple(map(step, old.steps)), rename(old.result))

    match statement:
        case Branch(name, condition, arms):
            return Branch(name, rename(condition), (block(arms[0]), block(arms[1])))
        case Loop(name, trips, start, counter, carried, body):
            return Loop(name, rename(trips), rename(start), counter, carried, block(body))
    return step(statement)


@dataclass(frozen=True)
class Program:
    name: str
    inputs: tuple[Input, ...]
    statements: tuple[Statement, ...]
    outputs: tuple[str, ...]

    @property
    def run_count(self) -> int:
        return max((len(each.runs) for each in self.inputs), default=1)

    def arrays(self, run: int) -> dict[str, np.ndarray]:
        return {each.name: each.runs[run] for each in self.inputs}

    def with_runs(self, runs: Sequence[int]) -> Program:
        inputs = [replace(each, runs=tuple(each.runs[run] for run in runs)) for each in self.inputs]
        return replace(self, inputs=tuple(inputs))

    def pruned(self) -> Program:
        """Without the statements and inputs that reach no output."""
        used = set(self.outputs)
        kept: list[Statement] = []
        for statement in reversed(self.statements):
            if statement.name in used:
                kept.insert(0, statement)
                used |= mentions(statement)
        inputs = tuple(each for each in self.inputs if each.name in used)
        return replace(self, inputs=inputs, statements=tuple(kept))

    def function_text(self) -> str:
        body = [line for statement in self.statements for line in lines(statement)]
        body.append(f"return {', '.join(self.outputs)}")
        parameters = ", ".join(each.name for each in self.inputs)
        return "\n    ".join([f"def {self.name}({parameters}):", *body])

    def row_text(self, paddle_version: int) -> str:
        inputs = "".join(f"\n    {each.name}={_input_text(each)}," for each in self.inputs)
        return f'Case(\n    "{self.name}",\n    {self.name},\n    only={paddle_version},{inputs}\n)'


def _input_text(described: Input) -> str:
    first, *others = described.runs
    text = f'Values({_array_text(first)}, "{first.dtype}")'
    if described.is_weight:
        return text + ".as_weight()"
    text += "".join(f".then({_array_text(array)})" for array in others)
    return text + (f".free({', '.join(map(str, described.free_axes))})" if described.free_axes else "")


def _array_text(array: np.ndarray) -> str:
    def nested(part: Any) -> str:
        return f"[{', '.join(map(nested, part))}]" if part.ndim else str(part[()]).replace("inf", "np.inf")

    return nested(array) if array.size else f"np.zeros({list(array.shape)})"
