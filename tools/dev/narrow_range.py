"""The numbers on which OpenVINO may differ, whatever the graph. docs/backends.md lists them for users."""

import json
import math
import re
from pathlib import Path
from typing import Any

MOST_OUT_OF_RANGE = 0.05  # The share of all cases that may differ for this reason.
CODES = {"int64": "q", "float32": "f", "float64": "d"}


def is_ordinary(number: float, becomes_integer: bool) -> bool:
    if isinstance(number, int) or (becomes_integer and 1 <= abs(number) < math.inf):
        return -(2**31) <= number < 2**31
    return number == 0 or math.isinf(number) or 1e-30 < abs(number) < 1e30


def is_out_of_range(recording: Path, failure: str) -> bool:
    """Whether only values differ, and only where the inputs or the expected values hold such a number."""
    differences = re.findall(r"run (\d+), output (\d+): (\d+ of \d+ values differ)?", failure)
    runs = json.loads((recording / "recording.json").read_text())["runs"]
    data = (recording / "tensors.bin").read_bytes()

    def numbers(tensor: dict[str, Any]) -> list[Any]:
        code: Any = CODES.get(tensor["dtype"])
        own = data[tensor["offset"] :][: tensor["size"]]
        return memoryview(own).cast(code).tolist() if code and own else []

    def is_excused(run: dict[str, Any], output: int) -> bool:
        tensors = [*run["inputs"], run["outputs"][output]]
        is_integer = tensors[-1]["dtype"].startswith("int")
        return not all(is_ordinary(number, is_integer) for tensor in tensors for number in numbers(tensor))

    return bool(differences) and all(
        in_values and is_excused(runs[int(run) - 1], int(output) - 1)
        for run, output, in_values in differences
    )
