"""Fills the holes in a row of the table. Each public method of Holes is a kind of hole."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from generator.draft import Draft, Misfit, Shapes, Variable, ordinary
from generator.program import Step
from generator.soundness import within
from generator.values import Run, draw_array, draw_indices
from harness import PADDLE

CHOICE = re.compile(r"<<((?:(?!<<|>>).)*)>>")
HOLE = re.compile(r"\{(\w+)(?::([^}]*))?\}")
INDEX_TYPES = ["int64", "int64", "int32"]
TYPES = ["float32"] * 4 + ["int64"] * 4 + ["int32"] * 3 + ["bool", "float64"] * 2 + ["uint8"]
TYPES += ["int8", "int16"] if PADDLE == 3 else []


class Holes:
    """The holes of one step, whose first operand is `x`. A hole that is repeated is filled alike.

    After a colon comes Python, in which `s` is x's shape and `a` is {axis}, counted from the front.
    """

    def __init__(self, draft: Draft, x: Variable) -> None:
        self._draft = draft
        self._random = draft.random
        self._x = x
        self._axis = self._random.randrange(max(x.rank, 1))
        self._filled: dict[str, str] = {}
        self.needs: list[str] = []

    def fill(self, template: str) -> str:
        while CHOICE.search(template):
            template = CHOICE.sub(lambda found: self._random.choice(found[1].split("|")).strip(), template)
        return HOLE.sub(self._fill_one, template)

    def _fill_one(self, hole: re.Match[str]) -> str:
        if hole[0] not in self._filled:
            self._filled[hole[0]] = str(getattr(self, hole[1])(*filter(None, [hole[2]])))
        return self._filled[hole[0]]

    def _in_each_run(self, expression: str) -> list[Any]:
        return [eval(expression, {"s": shape, "a": self._axis}) for shape in self._x.shapes]

    def _need(self, condition: str) -> None:
        self.needs.append(
            re.sub(r"\ba\b", str(self._axis), re.sub(r"\bs\b", f"{self._x.name}.shape", condition))
        )

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _signed(self, axis: int) -> int:
        return axis - self._x.rank if self._chance(0.35) else axis

    def _emit(self, code: str) -> str:
        return self._draft.add(Step(self._draft.new_name(), code, takes_nothing=True)).name

    # Literals

    def x(self) -> str:
        return self._x.name

    def own_type(self) -> str:
        return repr(self._x.dtype)

    def type(self) -> str:
        return repr(self._random.choice(TYPES))

    def flag(self, _: str = "") -> bool:
        return self._chance(0.5)

    def c(self, _: str = "") -> Any:
        """A constant of x's type."""
        return self._constant(self._x.dtype)

    def _constant(self, dtype: str) -> Any:
        if dtype == "bool":
            return self._chance(0.5)
        whole = self._random.choice([0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3, 6, 100])
        if "float" in dtype:
            return self._random.choice([float(whole)] * 9 + [0.5, -0.5, 0.1, 1e-6, 1e4])
        return abs(whole) if dtype == "uint8" else whole

    def axis(self) -> int:
        return self._signed(self._axis)

    def front_axis(self) -> int:
        return self._axis

    def other_axis(self) -> int:
        return self._signed(self._random.choice([n for n in range(self._x.rank) if n != self._axis]))

    def new_axis(self) -> int:
        return self._random.randint(-self._x.rank - 1, self._x.rank)

    def axes(self) -> list[int] | None:
        count = self._random.choice([1, self._random.randint(0, self._x.rank)]) if self._x.rank else 0
        return [self._signed(axis) for axis in self._random.sample(range(self._x.rank), count)] or None

    def order(self) -> list[int]:
        return self._random.sample(range(self._x.rank), self._x.rank)

    def one_of(self, choices: str) -> str:
        """Unlike <<a|b>>, it is the same in a row's `needs`."""
        return self._random.choice(choices.split(";"))

    def each_axis(self, choices: str) -> str:
        return ", ".join(self.one_of(choices) for _ in range(self._x.rank))

    def number(self, expression: str) -> Any:
        """Which must not depend on the run."""
        first, second = ordinary(self._in_each_run(expression))
        if first != second:
            raise Misfit
        return first

    def length(self, axis: str = "a") -> Any:
        """As a number, or read from x's shape."""
        lengths = self._in_each_run(f"s[{axis}]")
        if len(set(lengths)) == 1 and self._chance(0.7):
            return lengths[0]
        return f"paddle.shape({self._x.name})[{self.number(axis)}]"

    def subscript(self) -> str:
        def bound() -> Any:
            return self._random.choice(["", "", "", 0, 1, 1, -1, -1, 2, -2, 3, 100, -100])

        def part() -> str:
            span = f"{bound()}:{bound()}{self._random.choice(['', '', '', '', ':2', ':-1', ':-2', ':3'])}"
            return self._random.choice([":", ":", span, span, span, span, "0", "-1", "1"])

        parts = [part() for _ in range(self._random.randint(1, self._x.rank))]
        if self._chance(0.3):
            parts.insert(0, "...")
        if self._chance(0.15):
            parts.insert(self._random.randint(0, len(parts)), "None")
        text = ", ".join(parts)
        if PADDLE == 2 and re.search(
            r":[^,]*:-", text
        ):  # It reads past a backward slice that selects nothing.
            self._need(f"{self._x.name}[{text}].size")
        return text

    def new_shape(self) -> str:
        """A target for `reshape`, which merges, splits, adds or drops axes."""
        rank, random = self._x.rank, self._random
        target = [self.length(str(axis)) for axis in range(rank)]
        at = random.randrange(max(rank, 1))
        match random.choice(["merge", "merge", "split", "shuffle", "ones", "flat"]) if rank else "ones":
            case "merge" if at + 1 < rank:
                target[at : at + 2] = [random.choice([-1, f"{target[at]} * {target[at + 1]}"])]
            case "split":
                target[at : at + 1] = random.sample([random.choice([2, 2, 3]), -1], 2)
            case "shuffle":
                random.shuffle(target)
            case "flat":
                target = random.choice([[-1], [1, -1], [-1, 1], [target[0], -1], [-1, target[-1]]])
            case _:
                target = [each for each in target if each != 1]
                target.insert(random.randint(0, len(target)), 1)
        if -1 not in target and self._chance(0.5):
            target[random.randrange(len(target))] = -1
        if rank and target[0] != -1 and self._chance(0.25):
            target[0] = 0
        return f"[{', '.join(map(str, target))}]"

    # Operands

    def y(self, _: str = "") -> str:
        """Of x's type, and a shape that broadcasts with x's."""
        return self._broadcasting(self._x.dtype)

    def mask(self) -> str:
        return self._broadcasting("bool")

    def twin(self, _: str = "") -> str:
        """Of x's type and shape."""
        return self._operand("*s", self._x.dtype)

    def flags(self, shape: str) -> str:
        return self._operand(shape, "bool")

    def tensor(self, shape: str) -> str:
        return self._operand(shape, self._x.dtype)

    def weight(self, shape: str) -> str:
        """A `#` and a number after the shape make it another weight."""
        return self._weight(self.number(f"({shape.partition('#')[0]},)"), self._x.dtype)

    def positive_weight(self, shape: str) -> str:
        array = draw_array(self._random, Run.ORDINARY, self.number(f"({shape},)"), self._x.dtype)
        return self._draft.add_weight(np.round(np.abs(array) + 0.1, 3)).name

    def any_index(self, bound_and_shape: str) -> str:
        """As {index}, but a variable of the same rank will do."""
        return self.index(bound_and_shape, any_length=True)

    def index(self, bound_and_shape: str, any_length: bool = False) -> str:
        """Such as {index:s[a]; 3}, for three indices along the axis."""
        bound, _, shape = bound_and_shape.partition(";")
        bounds, shapes = self._in_each_run(bound), self._in_each_run(f"tuple([{shape}])")
        dtype = self._random.choice(INDEX_TYPES)

        def suits(other: Variable) -> bool:
            has_shape = (
                other.rank == len(shapes[0]) if any_length else ordinary(other.shapes) == ordinary(shapes)
            )
            return has_shape and other.dtype in INDEX_TYPES and within(other.runs[0], 0, bounds[0])

        if (name := self._existing(0.6, suits)) is None:
            if len(set(shapes)) == 1 and 0 not in shapes[0] and self._chance(0.4):
                array = draw_indices(self._random, shapes[0], min(ordinary(bounds)), dtype)
                name = self._emit(f"paddle.to_tensor({array.tolist()}, {dtype!r})")
            else:
                name = self._draft.add_input(
                    shapes, lambda run, shape: draw_indices(self._random, shape, bounds[run], dtype)
                ).name
        self._need(f"within({name}, 0, {bound})")
        if not any_length:
            self._need(f"{name}.shape == tuple([{shape}])")
        return name

    def _existing(self, probability: float, suits: Any) -> str | None:
        wanted, pick = self._chance(probability), self._random.random()
        names = [each.name for each in self._draft.variables if suits(each)]
        return names[int(pick * len(names))] if wanted and names else None

    def _broadcasting(self, dtype: str) -> str:
        def suits(other: Variable) -> bool:
            return other.dtype == dtype and all(
                m == n or 1 in (m, n)
                for ours, theirs in zip(ordinary(self._x.shapes), ordinary(other.shapes), strict=True)
                for m, n in zip(ours[::-1], theirs[::-1], strict=False)
            )

        if name := self._existing(0.6 if dtype != self._x.dtype else 0.35, suits):
            return name
        first = self._random.choice([0, self._x.rank, self._random.randint(0, self._x.rank)])
        kept = [self._chance(0.55) for _ in range(first, self._x.rank)]
        # Broadcasting may also add axes, which an optimiser that drops `+ 0` must keep.
        added = self._random.choice([(1,), (2,)]) if first == 0 and self._chance(0.2) else ()
        shapes = [
            added + tuple(n if keep else 1 for n, keep in zip(shape[first:], kept, strict=True))
            for shape in self._x.shapes
        ]
        return self._new(shapes, dtype)

    def _operand(self, shape: str, dtype: str) -> str:
        shapes = self._in_each_run(f"({shape},)")
        name = self._existing(0.5, lambda v: v.dtype == dtype and ordinary(v.shapes) == ordinary(shapes))
        name = name or self._new(shapes, dtype)
        self._need(f"{name}.shape == ({shape},)")  # Some kernels do not check, and read past the end.
        return name

    def _new(self, shapes: Shapes, dtype: str) -> str:
        first, second = ordinary(shapes)
        kind = self._random.choice(["input", "constant", "constant", "weight"])
        if first != second or kind == "input":
            return self._draft.add_numbers(shapes, dtype).name
        if kind == "constant" or not first or 0 in first:
            return self._emit(f"paddle.full({list(first)}, {self._constant(dtype)}, {dtype!r})")
        return self._weight(first, dtype)

    def _weight(self, shape: tuple[int, ...], dtype: str) -> str:
        if 0 in shape:
            raise Misfit
        array = draw_array(self._random, self._random.choice(list(Run)[:2]), shape, dtype)
        if dtype not in ("float32", "float64", "int64", "int32"):  # Paddle has no such parameters.
            return self._emit(f"paddle.to_tensor({array.astype('int64').tolist()}).astype({dtype!r})")
        return self._draft.add_weight(array).name
