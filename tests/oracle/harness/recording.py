"""Writes a case's recording, which tests/oracle/recording.cc reads.

It is a folder with the saved model, `recording.json`, and the tensors' bytes in `tensors.bin`. Where
Paddle itself fails, as it must for an unsavable case and may for a draw, `failure.json` holds its error.
"""

from __future__ import annotations

import copy
import json
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import paddle

from harness import calls
from harness.case import PADDLE, Case
from harness.edits import edit_file
from harness.errors import is_from_paddle, message_lines
from harness.optimizing import optimize
from harness.running import run_saved
from harness.saving import save

MIN_RANDOM_SAMPLE = 1000


def record(case: Case, folder: Path) -> None:
    try:
        _record_results(case, folder)
    except Exception as error:
        message = " ".join(message_lines(error))
        if not (case.unsavable in message if case.unsavable else case.family and is_from_paddle(error)):
            raise
        record_failure(case, folder, message)
    else:
        if case.unsavable:
            raise ValueError("Paddle saves and runs this case: remove unsavable=")
    if case.unsavable and not case.jit and PADDLE > 1 and _works_under_jit(case):
        raise ValueError("paddle.jit.save can save this case: replace unsavable= with jit=True")


def record_borrowed(case: Case, folder: Path) -> None:
    """For a case that was written for another mode of Paddle, and so may fail in any way."""
    case.becomes = ""  # The graph may differ.
    try:
        _record_results(case, folder)
    except Exception as error:
        record_failure(case, folder, " ".join(message_lines(error)))


def record_failure(case: Case, folder: Path, message: str) -> None:
    (folder / "failure.json").write_text(json.dumps({"error": message, **_notes(case)}))


def _notes(case: Case) -> dict[str, Any]:
    return {"calls": sorted(calls.called), "family": case.family, "drawn": case.drawn}


def _works_under_jit(case: Case) -> bool:
    traced = copy.copy(case)
    traced.jit = True
    try:
        _record_results(traced, Path(tempfile.mkdtemp()))
    except Exception:
        return False
    return True


def _save_twin(case: Case, random: np.random.RandomState) -> Path | None:
    if not case.cpu_twin:
        return None
    twin = copy.copy(case)
    twin.program = case.cpu_twin
    return save(twin, Path(tempfile.mkdtemp()), random)[0]


def _record_results(case: Case, folder: Path) -> None:
    seed = zlib.crc32(case.name.encode()) >> 1
    random = np.random.RandomState(seed)
    np.random.seed(seed)
    if PADDLE > 1:
        paddle.seed(seed)
    twin = _save_twin(case, copy.deepcopy(random))
    calls.called.clear()
    graphs = save(case, folder, random)
    if case.optimized_for:
        graphs = graphs[-1:]  # Paddle Inference saves all weights in one file.
        optimize(graphs[0], case.optimized_for)
    for graph in graphs if case.edit else []:
        edit_file(graph, case.edit)
    runs = [] if case.refused else run_saved(case, graphs[0], random, twin)
    if case.expect:
        runs = [(inputs, list(case.expect(dict(outputs)).items())) for inputs, outputs in runs]
    if case.random and any(array.size < MIN_RANDOM_SAMPLE for _, outputs in runs for _, array in outputs):
        raise ValueError(f"to compare distributions, each output needs {MIN_RANDOM_SAMPLE} elements")

    data = bytearray()

    def describe(name: str, array: np.ndarray) -> dict[str, Any]:
        if array.dtype.kind not in "biuf":
            raise TypeError(f"{name} is {array.dtype}; return a real tensor, such as paddle.as_real gives")
        dtype = "bfloat16" if array.dtype == "uint16" else array.dtype.name
        offset = len(data)
        data.extend(array.tobytes())
        return {"name": name, "dtype": dtype, "shape": array.shape, "offset": offset, "size": array.nbytes}

    description = {
        **_notes(case),
        "models": [graph.parent.name for graph in graphs],
        "min_opset": case.min_opset,
        "refused": case.refused,
        "options": case.options,
        "becomes": case.becomes,
        "random": case.random,
        "precision": case.precision,
        **({"paddle_rounds": True} if case.paddle_rounds else {}),
        **({"warns": case.warns} if case.warns else {}),
        "declared_shapes": {name: spec.declared_shape() for name, spec in case.feeds.items()},
        "runs": [
            {"inputs": [describe(*each) for each in inputs], "outputs": [describe(*each) for each in outputs]}
            for inputs, outputs in runs
        ],
    }
    (folder / "recording.json").write_text(json.dumps(description))
    (folder / "tensors.bin").write_bytes(data)
