"""The numbers on which OpenVINO may differ, whatever the graph. docs/backends.md lists them for users."""

import json
import math
import re
from pathlib import Path
from typing import Any

MOST_OUT_OF_RANGE = 0.05  # The share of all cases that may differ for this reason.
CODES = {"int64": "q", "float32": "f", "float64": "d"}


def is_ordinary(number: float, among_integers: bool) -> bool:
    if isinstance(number, int) or (among_integers and 1 <= abs(number) < math.inf):
        return abs(number) < 2**31
    return number == 0 or math.isinf(number) or 1e-30 < abs(number) < 1e30


def is_out_of_range(recording: Path, failure: str) -> bool:
    """Whether each difference is in a run that holds such a number."""
    differences = re.findall(r"run (\d+), output (\d+): (\d+ of \d+ values differ|it is)?", failure)
    runs = json.loads((recording / "recording.json").read_text())["runs"]
    data = (recording / "tensors.bin").read_bytes()

    def numbers(tensor: dict[str, Any]) -> list[Any]:
        code: Any = CODES.get(tensor["dtype"])
        own = data[tensor["offset"] :][: tensor["size"]]
        return memoryview(own).cast(code).tolist() if code and own else []

    def is_excused(run: dict[str, Any], output: dict[str, Any], in_values: bool) -> bool:
        if not in_values:  # A length may depend on an input's numbers, as in `unique`.
            integers = [tensor for tensor in run["inputs"] if tensor["dtype"] == "int64"]
            return not all(is_ordinary(number, True) for tensor in integers for number in numbers(tensor))
        if "3.40282" in failure and any(map(math.isinf, numbers(output))):
            return True
        tensors = [*run["inputs"], output]
        among_integers = output["dtype"] == "int32" or any(tensor["dtype"] == "int64" for tensor in tensors)
        return not all(is_ordinary(n, among_integers) for tensor in tensors for n in numbers(tensor))

    return bool(differences) and all(
        how and is_excused(runs[int(run) - 1], runs[int(run) - 1]["outputs"][int(output) - 1], how != "it is")
        for run, output, how in differences
    )
