"""The numbers on which OpenVINO and OpenCV may differ, whatever the graph. docs/backends.md lists them."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_OUT_OF_RANGE = 0.05  # The share of all cases that may differ for this reason.
CODES = {"int64": "q", "float32": "f", "float64": "d"}


@dataclass(frozen=True)
class Tensor:
    dtype: str
    numbers: list[Any]


@dataclass(frozen=True)
class Difference:
    inputs: list[Tensor]
    expected: Tensor
    in_values: bool  # Or else in the shape.
    report: str


Excuse = Callable[[Difference], bool]


def is_ordinary(number: float, among_integers: bool) -> bool:
    if isinstance(number, int) or (among_integers and 1 <= abs(number) < math.inf):
        return abs(number) < 2**31
    return number == 0 or math.isinf(number) or 1e-30 < abs(number) < 1e30


def passes_32_bits(difference: Difference) -> bool:
    if not difference.in_values:  # A length may depend on an input's numbers, as in `unique`.
        integers = [tensor for tensor in difference.inputs if tensor.dtype == "int64"]
        return not all(is_ordinary(number, True) for tensor in integers for number in tensor.numbers)
    if "3.40282" in difference.report and any(map(math.isinf, difference.expected.numbers)):
        return True
    tensors = [*difference.inputs, difference.expected]
    among_integers = difference.expected.dtype == "int32" or any(each.dtype == "int64" for each in tensors)
    return not all(is_ordinary(number, among_integers) for tensor in tensors for number in tensor.numbers)


def has_subnormal_reciprocal(difference: Difference) -> bool:
    reals = [number for tensor in difference.inputs if tensor.dtype == "float32" for number in tensor.numbers]
    return difference.in_values and any(2**126 < abs(number) < math.inf for number in reals)


def is_out_of_range(recording: Path, failure: str, excuse: Excuse) -> bool:
    """Whether the failure is nothing but differences that have this excuse."""
    found = re.findall(r"run (\d+), output (\d+): (\d+ of \d+ values differ|it is)?", failure)
    runs = json.loads((recording / "recording.json").read_text())["runs"]
    data = (recording / "tensors.bin").read_bytes()

    def read(tensor: dict[str, Any]) -> Tensor:
        code: Any = CODES.get(tensor["dtype"])
        own = data[tensor["offset"] :][: tensor["size"]]
        return Tensor(tensor["dtype"], memoryview(own).cast(code).tolist() if code and own else [])

    def difference(run: dict[str, Any], output: int, how: str) -> Difference:
        return Difference([*map(read, run["inputs"])], read(run["outputs"][output]), how != "it is", failure)

    return bool(found) and all(
        how and excuse(difference(runs[int(run) - 1], int(output) - 1, how)) for run, output, how in found
    )
