"""Smaller programs that may still show a program's failure. Each stage lists its boldest first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from generator.program import Branch, Input, Loop, Program, Statement, Step, mentions, renamed
from generator.soundness import Evaluator


def _one_run(program: Program) -> Iterator[Program]:
    if program.run_count > 1:
        yield from (program.with_runs([run]) for run in range(program.run_count))


def _fewer_outputs(program: Program) -> Iterator[Program]:
    singles = [(statement.name,) for statement in program.statements]
    all_but_one = [tuple(name for name in program.outputs if name != out) for out in program.outputs]
    for outputs in singles + (all_but_one if len(program.outputs) > 2 else []):
        if outputs != program.outputs:
            yield replace(program, outputs=outputs)


def _replacing(program: Program, old: Statement, new: tuple[Statement, ...], result: str) -> Program:
    def rename(name: str) -> str:
        return result if name == old.name else name

    at = program.statements.index(old)
    later = (renamed(each, rename) for each in program.statements[at + 1 :])
    outputs = tuple(dict.fromkeys(map(rename, program.outputs)))
    return replace(program, statements=(*program.statements[:at], *new, *later), outputs=outputs)


def _without_control_flow(program: Program) -> Iterator[Program]:
    for statement in program.statements:
        if isinstance(statement, Branch):
            yield from (_replacing(program, statement, arm.steps, arm.result) for arm in statement.arms)
        elif isinstance(statement, Loop):
            first_pass = (
                Step(statement.counter, "paddle.zeros([1], 'int64')"),
                Step(statement.carried, f"paddle.assign({statement.start})"),
                *statement.body.steps,
            )
            yield _replacing(program, statement, first_pass, statement.body.result)


def _fewer_statements(program: Program) -> Iterator[Program]:
    """A statement's result becomes an input, or is replaced by one of its operands."""
    runs = [Evaluator().values(program, run) for run in range(program.run_count)]
    inner = [each for each in reversed(program.statements) if each.name not in program.outputs]
    name = f"x{max(int(each.name[1:]) for each in program.inputs) + 1}"
    for statement in inner:
        arrays = tuple(values[statement.name] for values in runs)
        for free_axes in dict.fromkeys([(), tuple(range(arrays[0].ndim))]):
            fed = replace(program, inputs=(*program.inputs, Input(name, arrays, free_axes)))
            yield _replacing(fed, statement, (), name)
    for statement in inner:
        for operand in sorted(mentions(statement) & runs[0].keys() - {statement.name}):
            yield _replacing(program, statement, (), operand)


def _with_arrays(program: Program, arrays: dict[str, tuple[np.ndarray, ...]]) -> Program:
    inputs = [replace(each, runs=arrays.get(each.name, each.runs)) for each in program.inputs]
    return replace(program, inputs=tuple(inputs))


def _shorter_axes(program: Program) -> Iterator[Program]:
    """Axes of one length are cut together, as they may have to match."""
    for length in sorted({n for each in program.inputs for n in each.runs[0].shape if n > 1}, reverse=True):
        halves = [slice(0, length // 2), slice(length // 2, None)]
        for part in halves:
            arrays = {
                each.name: tuple(
                    np.array(array[tuple(part if n == length else slice(None) for n in array.shape)])
                    for array in each.runs
                )
                for each in program.inputs
            }
            yield _with_arrays(program, arrays)


def _plainer_inputs(program: Program) -> Iterator[Program]:
    for at, each in enumerate(program.inputs):
        if each.free_axes:
            fixed = replace(each, free_axes=())
            yield replace(program, inputs=(*program.inputs[:at], fixed, *program.inputs[at + 1 :]))
        if each.runs[0].dtype.kind == "f" and any((array != np.round(array)).any() for array in each.runs):
            yield _with_arrays(program, {each.name: tuple(np.array(np.round(array)) for array in each.runs)})


STAGES = [_one_run, _fewer_outputs, _without_control_flow, _fewer_statements, _shorter_axes, _plainer_inputs]


def smaller_programs(program: Program, stage: int) -> list[Program]:
    pruned = [each.pruned() for each in STAGES[stage](program)]
    return [each for each in pruned if each.statements and any(not x.is_weight for x in each.inputs)]
