"""Records a program's sound runs, as the harness records any case."""

from __future__ import annotations

import json
import pickle
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import harness
from generator.program import Program
from generator.soundness import PADDLE_NAMES, Unsound, agree, sound_outputs
from harness import PADDLE, Case, recording
from harness.running import _interface
from harness.saving import static, static_mode


def record(program: Program, folder: Path) -> None:
    """Beside the recording, draw.json says what was dropped and why, and program.pickle is for shrinking."""
    recorder = _Recorder(program)
    try:
        recorder.record(folder)
        dropped = ""
    except Unsound as reason:
        dropped = str(reason)
    notes = {"dropped": dropped, "runs": program.run_count, "dropped_runs": recorder.dropped_runs}
    (folder / "draw.json").write_text(json.dumps(notes | {"text": _text(recorder.program)}))
    (folder / "program.pickle").write_bytes(pickle.dumps(recorder.program))


def _text(program: Program) -> str:
    return f"{program.function_text()}\n\n\n{program.row_text(PADDLE)},"


class _Recorder:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.dropped_runs: list[str] = []
        self.expected: list[list[np.ndarray]] = []

    def record(self, folder: Path) -> None:
        self.expected = self._keep_runs(lambda run: sound_outputs(self.program, run))
        # The case comes from the text that a failure prints, so pasting that gives the same case.
        names = PADDLE_NAMES | vars(harness)
        exec(f"{self.program.function_text()}\ncase = {self.program.row_text(PADDLE)}", names)
        case = names["case"]
        case.family = "random"
        try:
            with mock.patch.object(recording, "run_saved", self._run_saved):
                recording.record(case, folder)
        except Unsound:
            raise
        except Exception as error:
            recording.record_failure(case, folder, str(error))
        if (folder / "failure.json").exists():
            raise Unsound("Paddle cannot save it")

    def _keep_runs(self, result_of: Any) -> list[Any]:
        results = {}
        for run in range(self.program.run_count):
            try:
                results[run] = result_of(run)
            except Unsound as reason:
                self.dropped_runs.append(str(reason))
        if not results:
            raise Unsound("no run is sound")
        self.program = self.program.with_runs(list(results))
        return list(results.values())

    def _run_saved(self, case: Case, graph: Path, *_: Any) -> list[Any]:
        """In place of the harness's, which loads the model again for each run, and drops none."""
        input_names, output_names = _interface(graph)
        with static_mode() as executor:
            saved, _, targets = static.load_inference_model(str(graph.with_suffix("")), executor)

            def run_once(run: int) -> Any:
                arrays = self.program.arrays(run)
                try:
                    feed = {name: arrays[name].copy() for name in input_names}
                    results = executor.run(saved, feed=feed, fetch_list=targets, return_numpy=False)
                    outputs = [np.array(result) for result in results]
                except Exception as error:
                    raise Unsound("Paddle rejects it") from error
                # Soundness was shown for the steps, and memory that was never written would differ too.
                if not agree(outputs, self.expected[run]):
                    raise Unsound("the saved model differs from Paddle's own steps")
                return [(name, arrays[name]) for name in input_names], list(
                    zip(output_names, outputs, strict=True)
                )

            return self._keep_runs(run_once)
