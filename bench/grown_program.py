"""Builds a Paddle 3 program one operator at a time, without Paddle."""

import array
import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path

from pir_files import Json, operator, parameter, value, weight_header, write_graph

Shape = list[int]
KINDS: dict[type, str] = {
    bool: "0.a_bool",
    int: "0.a_i64",
    float: "0.a_f64",
    str: "0.a_str",
    list: "1.a_intarray",
}
ARRAY = {"#": "1.t_dense_tensor_array", "D": [{"#": "0.t_f32"}, [], "NCHW"]}


class Program:
    """A value is its number, and is declared as float32 rows of one width unless it is told otherwise."""

    def __init__(self, width: int, repeats: int) -> None:
        self.width = width
        self.repeats = repeats  # How often its motif will occur.
        self.rows = [-1, width]
        self.count = 0  # Of the operators so far.
        self.types: list[Json] = [{}]  # By value.
        self.parameters: list[Json] = []
        self.weights: list[Shape] = []
        self.block: list[Json] = []
        self.shared: dict[str, int] = {}
        self.input = self.data("x", self.rows)
        self.flag = self.data("flag", [1], "bool")
        self.index = self.data("index", [1], "i64")

    def declare(self, kind: Json) -> Json:
        self.types.append(kind)
        return {"%": len(self.types) - 1, "TT": kind}

    def tensor(self, shape: Shape | None = None, of: str = "f32") -> Json:
        kind: Json = value(0, of, self.rows if shape is None else shape)["TT"]
        return kind

    def emit(self, name: str, inputs: Sequence[int], kinds: Sequence[Json], attributes: Json) -> list[int]:
        """`name` starts with its dialect's number, unless that is 1."""
        typed = {key: ("1.a_dtype" if key == "dtype" else KINDS[type(x)], x) for key, x in attributes.items()}
        results = [self.declare(kind) for kind in kinds]
        node = operator(name, list(inputs), {}, typed) | {"O": results}
        self.block.append(node | {"#": name} if "." in name else node)
        self.count += 1
        return [result["%"] for result in results]

    def add(self, name: str, /, *inputs: int, kind: Json | None = None, **attributes: object) -> int:
        return self.emit(name, inputs, [kind or self.tensor()], attributes)[0]

    def data(self, name: str, shape: Shape, of: str = "f32") -> int:
        return self.add("data", kind=self.tensor(shape, of), name=name)

    def ints(self, *numbers: int) -> int:
        kind = self.tensor([len(numbers)], "i64")
        return self.add("full_int_array", kind=kind, value=list(numbers), dtype="int64")

    def real(self, number: float, *shape: int) -> int:
        return self.add("full", kind=self.tensor([*shape]), shape=[*shape], value=number, dtype="float32")

    def weight(self, *shape: int) -> int:
        result = self.declare(self.tensor([*shape]))
        self.parameters.append(parameter(f"w{len(self.weights):08}", result))
        self.weights.append([*shape])
        return len(self.types) - 1

    def shared_weight(self, *shape: int) -> int:
        if str(shape) not in self.shared:
            self.shared[str(shape)] = self.weight(*shape)
        return self.shared[str(shape)]

    def join(self, values: Sequence[int]) -> int:
        return self.add("0.combine", *values, kind={"#": "0.t_vec", "D": [self.types[x] for x in values]})

    def several(self, name: str, /, *inputs: int, kinds: list[Json], **attributes: object) -> list[int]:
        """For an operator whose result is a list."""
        joined = self.add(name, *inputs, kind={"#": "0.t_vec", "D": kinds}, **attributes)
        return self.emit("0.split", [joined], kinds, {})

    def region(self, body: Callable[[list[int]], list[int]], like: Sequence[int]) -> tuple[Json, list[int]]:
        outer, self.block = self.block, []
        arguments = [self.declare(self.types[x]) for x in like]
        results = body([argument["%"] for argument in arguments])
        self.emit("2.yield", results, [], {})
        block = {"args": [{"#": each["%"], "TT": each["TT"]} for each in arguments], "ops": self.block}
        self.block = outer
        return {"blocks": [block]}, results

    def branch(self, then: Callable[[], list[int]], otherwise: Callable[[], list[int]]) -> list[int]:
        first, given = self.region(lambda _: then(), [])
        second, _ = self.region(lambda _: otherwise(), [])
        results = self.emit("if", [self.flag], [self.types[x] for x in given], {})
        self.block[-1]["regions"] = [first, second]
        return results

    def loop(self, initial: list[int], body: Callable[[list[int]], list[int]]) -> list[int]:
        """Makes one pass if the flag is set."""

        def one_pass(carried: list[int]) -> list[int]:
            return [self.add("logical_not", self.flag, kind=self.types[self.flag]), *body(carried)]

        region, _ = self.region(one_pass, initial)
        results = self.emit("while", [self.flag, *initial], [self.types[x] for x in initial], {})
        self.block[-1]["regions"] = [region]
        return results

    def save(self, outputs: Sequence[int], folder: Path) -> None:
        for column, output in enumerate(outputs):  # All want one name.
            self.add("fetch", output, name="y", col=column)
        folder.mkdir(parents=True)
        write_graph(folder, self.parameters + self.block)
        draws = random.Random(0)
        with (folder / "inference.pdiparams").open("wb") as file:
            for shape in self.weights:  # No two are equal, or the optimiser would merge them.
                row = array.array("f", [draws.uniform(0.1, 1) for _ in range(shape[-1])])
                file.write(weight_header(shape) + row.tobytes() * math.prod(shape[:-1]))
