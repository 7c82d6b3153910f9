"""Draws the program of a seed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from random import Random
from typing import TypeVar

import numpy as np

from generator.draft import Draft, Misfit, Variable, ordinary
from generator.holes import Holes
from generator.program import Block, Branch, Loop, Program, Step, mentions
from generator.table import CONDITIONS, FAMILIES, LETTERS, SPECIAL_FAMILIES, TRIPS, Family, Row
from generator.values import Run, draw_lengths

T = TypeVar("T")

ATTEMPTS = 20
CONTROL_FLOW_SHARE = 0.25
SPECIAL_PERIOD = 22  # The last two seeds in each, one for each Paddle, also draw the special families.
INPUT_TYPES = ["float32"] * 12 + ["int64"] * 4 + ["int32"] * 3 + ["float64", "bool", "uint8"]


def draw_program(seed: int) -> Program:
    is_special = seed % SPECIAL_PERIOD >= SPECIAL_PERIOD - 2
    return _Drawer(Random(seed), FAMILIES | SPECIAL_FAMILIES if is_special else FAMILIES).program(
        f"seed_{seed}"
    )


class _Drawer:
    def __init__(self, random: Random, families: dict[str, Family]) -> None:
        self.random = random
        self.families = families
        self.draft = Draft(random)
        self.family: Family | None = None  # That of the last step.

    def program(self, name: str) -> Program:
        count = self.random.randint(2, 8)
        control_at = self.random.randrange(1, count) if self.random.random() < CONTROL_FLOW_SHARE else 0
        last = self.retry(self.first_step)
        drawn = 1
        while drawn < count:
            size = 1
            with suppress(Misfit):
                if drawn == control_at:
                    size = self.random.randint(1, min(3, count - drawn))
                    last = self.retry(self.random.choice([self.branch, self.loop]), last, size)
                else:
                    last = self.retry(self.step, last)
            drawn += size
        statements = self.draft.statements
        used = {name for statement in statements for name in mentions(statement) - {statement.name}}
        # An output in the middle of a chain must survive the optimisers' fusions.
        outputs = [each.name for each in statements if each.name not in used or self.random.random() < 0.06]
        return Program(name, tuple(self.draft.inputs), tuple(statements), tuple(outputs)).pruned()

    def retry(self, draw: Callable[..., T], *arguments: object) -> T:
        for _ in range(ATTEMPTS):
            with suppress(Misfit), self.draft.attempt():
                return draw(*arguments)
        raise Misfit

    def any_family(self) -> Family:
        families = list(self.families.values())
        return self.random.choices(families, [each.weight for each in families])[0]

    def first_step(self) -> Variable:
        random = self.random
        family = self.any_family()
        row = random.choice(family.rows)
        dtype = random.choice([each for each in INPUT_TYPES if LETTERS[each] in row.types] or ["int64"])
        rank = random.choice([n for n in (0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5) if n in row.ranks][:13])
        free_share = random.choice([0, 0.4, 0.7, 1])
        axes = [
            # An image's channels are fixed, as weights depend on them.
            draw_lengths(
                random, random.random() < free_share and not (family.has_images and axis == 1), least
            )
            for axis, least in enumerate([1, 1, *[2 if family.has_images else 1] * 3][:rank])
        ]
        shapes = [[axis[run] for axis in axes] for run in Run]
        if (free := [n for n, axis in enumerate(axes) if len(set(axis)) > 1]) and random.random() < 0.7:
            shapes[Run.EXTREME_LENGTHS][random.choice([free[0], random.choice(free)])] = 0
        x = self.draft.add_numbers([tuple(shape) for shape in shapes], dtype)
        return self.apply(family, row, x)

    def step(self, last: Variable) -> Variable:
        random = self.random
        x = last if random.random() < 0.8 else random.choice(self.draft.variables)
        if self.family and random.random() < 0.5:
            family = self.families[random.choice(self.family.neighbours.split())]
        else:
            family = self.any_family()
        return self.apply(family, self.row_for(family.rows, x), x)

    def row_for(self, rows: list[Row], x: Variable) -> Row:
        if suitable := [row for row in rows if LETTERS[x.dtype] in row.types and x.rank in row.ranks]:
            return self.random.choice(suitable)
        raise Misfit

    def apply(self, family: Family | None, row: Row, x: Variable) -> Variable:
        holes = Holes(self.draft, x)
        code = holes.fill(row.template)
        needs = (*holes.needs, *filter(None, [holes.fill(row.needs)]))
        name = self.draft.new_name()
        traits = (row.rounding, row.takes_infinity, row.takes_nothing, row.needs_pixels)
        result = self.draft.add(Step(name, code, needs, *traits))
        # Little is left to test once the ordinary run is empty.
        if result.rank > 5 or (result.runs[0].size == 0 and self.random.random() < 0.85):
            raise Misfit
        self.family = family or self.family
        return result

    @contextmanager
    def scope(self) -> Iterator[list[Step]]:
        """Gives the list that gets the steps drawn inside. Their inputs stay in scope."""
        draft = self.draft
        statements, variables = len(draft.statements), len(draft.variables)
        steps: list[Step] = []
        yield steps
        steps += draft.statements[statements:]
        del draft.statements[statements:]
        draft.variables[variables:] = [each for each in draft.variables[variables:] if each.name[0] == "x"]

    def chain(self, start: Variable, size: int) -> Variable:
        for _ in range(size):
            start = self.retry(self.step, start)
        return start

    def branch(self, x: Variable, size: int) -> Variable:
        tested = self.random.choice([x, x, self.draft.variables[0]])
        condition = self.apply(None, self.row_for(CONDITIONS, tested), tested)
        first = self.random.randint(1, size)
        arms, results = [], []
        for steps_wanted in self.random.sample([first, size - first], 2):
            with self.scope() as steps:
                results.append(self.chain(x, steps_wanted))
            arms.append(_block(steps, results[-1]))
        if len({(result.dtype, result.rank) for result in results}) > 1:
            raise Misfit
        return self.draft.add(Branch(self.draft.new_name(), condition.name, (arms[0], arms[1])))

    def loop(self, x: Variable, size: int) -> Variable:
        draft = self.draft
        if self.random.random() < 0.5:
            trips = draft.add_input([(1,)] * len(Run), lambda run, _: np.array([(2, 3, 1, 0)[run]]))
        else:
            trips = self.apply(None, self.row_for(TRIPS, x), x)
        counter = Variable(draft.new_name(), [np.array([0])] * len(Run))
        carried = Variable(draft.new_name(), x.runs)
        with self.scope() as steps:
            draft.variables += [counter, carried]
            result = self.chain(carried, size)
        # Paddle lets only free axes change from pass to pass.
        first, second = ordinary(x.shapes)
        if (result.dtype, result.rank) != (x.dtype, x.rank) or any(
            m == n and {m} != set(new)
            for m, n, *new in zip(first, second, *ordinary(result.shapes), strict=True)
        ):
            raise Misfit
        body = _block(steps, result)
        return draft.add(Loop(draft.new_name(), trips.name, x.name, counter.name, carried.name, body))


def _block(steps: list[Step], result: Variable) -> Block:
    kept = Program("", (), tuple(steps), (result.name,)).pruned().statements
    return Block(kept, result.name)
