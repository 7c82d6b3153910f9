"""Writes a model of a given form and size, to see how time and memory grow.

Usage: grown_models.py FORM OPERATORS WIDTH FOLDER
"""

import array
import random
import sys
from pathlib import Path

from pir_files import Json, operator, parameter, value, weight_header, write_graph

UNTRANSPOSED = {"transpose_x": ("0.a_bool", False), "transpose_y": ("0.a_bool", False)}


class Program:
    """Operators on float32 rows of one width. A value is its number."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.operators: list[Json] = []
        self.weights: list[list[int]] = []
        self.input = self.add(
            "data",
            name=("0.a_str", "x"),
            dtype=("1.a_dtype", "float32"),
            shape=("1.a_intarray", [-1, width]),
        )

    def __len__(self) -> int:
        return len(self.operators) - len(self.weights)

    def add(self, kind: str, *inputs: int, **attributes: tuple[str, object]) -> int:
        result = value(len(self.operators) + 1, "f32", [-1, self.width])
        self.operators.append(operator(kind, list(inputs), result, attributes))
        return len(self.operators)

    def weight(self, rank: int) -> int:
        shape = [self.width] * rank
        self.operators.append(
            parameter(f"w{len(self.weights):08}", value(len(self.operators) + 1, "f32", shape))
        )
        self.weights.append(shape)
        return len(self.operators)

    def save(self, output: int, folder: Path) -> None:
        self.add("fetch", output, name=("0.a_str", "y"), col=("0.a_i32", 0))
        write_graph(folder, self.operators)
        draws = random.Random(0)
        with (folder / "inference.pdiparams").open("wb") as file:
            for shape in self.weights:  # No two are equal, or the optimiser would merge them.
                row = array.array("f", [draws.uniform(-1, 1) for _ in range(self.width)])
                file.write(weight_header(shape) + row.tobytes() * self.width ** (len(shape) - 1))


def chain(program: Program, last: int) -> int:
    """Float16 keeps each Exp in float32, so it has Casts to place all along."""
    for kind in ("tanh", "exp", "sigmoid", "sin"):
        last = program.add(kind, last)
    return program.add("add", last, program.weight(1))


def fan(program: Program, last: int) -> int:
    """Every other operator reads the input."""
    return program.add("add", last, program.add("multiply", program.input, program.weight(1)))


def layers(program: Program, last: int) -> int:
    product = program.add("matmul", last, program.weight(2), **UNTRANSPOSED)
    return program.add("relu", program.add("add", product, program.weight(1)))


FORMS = {"chain": chain, "fan": fan, "layers": layers}


def main(form: str, operators: int, width: int, folder: Path) -> None:
    program = Program(width)
    last = program.input
    while len(program) <= operators:
        last = FORMS[form](program, last)
    folder.mkdir(parents=True)
    program.save(last, folder)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
