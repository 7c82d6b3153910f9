"""The numbers on which OpenVINO may differ, whatever the graph. docs/backends.md lists them for users."""

import json
import math
import re
from pathlib import Path
from typing import Any

CODES = {"int64": "q", "float32": "f", "float64": "d"}


def is_ordinary(number: float) -> bool:
    if isinstance(number, int):
        return -(2**31) <= number < 2**31
    return number == 0 or math.isinf(number) or 1e-30 < abs(number) < 1e30


def is_out_of_range(recording: Path, failure: str) -> bool:
    """Whether the inputs of the run that differs, or the expected values that do, hold such a number.

    A model that does not load, or fails to run, has no such excuse.
    """
    place = re.search(r"run (\d+), output (\d+):", failure)
    if not place:
        return False
    run = json.loads((recording / "recording.json").read_text())["runs"][int(place[1]) - 1]
    data = (recording / "tensors.bin").read_bytes()

    def numbers(tensor: dict[str, Any]) -> list[Any]:
        code: Any = CODES.get(tensor["dtype"])
        own = data[tensor["offset"] :][: tensor["size"]]
        return memoryview(own).cast(code).tolist() if code and own else []

    tensors = [*run["inputs"], run["outputs"][int(place[2]) - 1]]
    return not all(is_ordinary(number) for tensor in tensors for number in numbers(tensor))
