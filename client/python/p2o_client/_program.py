"""Runs the p2o-client program, and reads its JSON."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from p2o_client import _errors as errors
from p2o_client._checkpoint_options import checkpoint_flags
from p2o_client._checkpoint_outputs import CheckpointDestination
from p2o_client._options import json_to_flags
from p2o_client._outputs import KINDS, Destination
from p2o_client._results import (
    CheckpointReport,
    Inspection,
    Report,
    checkpoint_report_from_json,
    inspection_from_json,
    problem_from_json,
    report_from_json,
)
from p2o_client._sources import File, Model, given_files, on_disk, scratch_folder
from p2o_client._staged_result import any_of, output_is_input

BUNDLED = Path(__file__).parent / "_bundle/bin/p2o-client"
_ERRORS = {
    "INVALID_INPUT": errors.InvalidInputError,
    "UNSUPPORTED": errors.UnsupportedError,
    "LIMIT_EXCEEDED": errors.LimitExceededError,
    "UNAVAILABLE": errors.UnavailableError,
}


def find() -> str | None:
    return os.environ.get("P2O_CLIENT") or (str(BUNDLED) if BUNDLED.exists() else shutil.which("p2o-client"))


def require() -> str:
    if program := find():
        return program
    raise errors.UnavailableError.of(
        "NO_PROGRAM",
        "this needs the p2o-client program, which the pure-Python wheel lacks",
        "Install the Linux wheel, or put the program on PATH. To convert through a server, pass server=.",
    )


def run(*words: str) -> dict[str, Any]:
    """Returns the result, whether or not it is good news, and raises a failure."""
    command = [require(), *words, "--json"]
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )
    except OSError as fault:
        message = f"cannot start {command[0]}: {fault.strerror}"
        raise errors.UnavailableError.of("NO_PROGRAM", message, "Check P2O_CLIENT.") from None
    with process:
        try:
            printed, log = process.communicate()
        except BaseException:
            process.terminate()  # Unlike a kill, this lets it remove its partial files.
            process.wait()
            raise
    try:
        result: dict[str, Any] = json.loads(printed)
    except ValueError:
        message = f"p2o-client ended with code {process.returncode}: {log.decode(errors='replace').strip()}"
        raise errors.InternalError.of("INTERNAL", message) from None
    if "problem_count" not in result:
        return result
    problems = [problem_from_json(problem) for problem in result["problems"]]
    timed_out = problems[0].reason == "DEADLINE_EXCEEDED"
    kind = errors.DeadlineExceededError if timed_out else _ERRORS.get(result["kind"], errors.InternalError)
    raise kind(problems, result["problem_count"])


def operand(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _require_none_given(outputs: Iterable[Path], *sources: Model | None) -> None:
    """The program gets only copies of open files and of a dict's, so it cannot protect them."""
    if output := next(filter(any_of(given_files(*sources)), outputs), None):
        raise output_is_input(output)


class Program:
    """Works in the program's own process or, given a server, through that."""

    def __init__(self, server: str, timeout: float | None) -> None:
        self._flags = ["--server", server, *([] if timeout is None else [f"--timeout={timeout}"])]

    def convert(
        self,
        model: Model,
        params: File | None,
        weights: Model | None,
        to: Destination,
        options: Mapping[str, Any],
    ) -> Report:
        outputs = (to.path_of_kind(kind, to.external_data_name(options)) for kind in KINDS)
        _require_none_given(outputs, model, params, weights)
        with scratch_folder() as scratch:
            path, exported = on_disk(model, params, scratch)
            files = {
                "--output": to.output,
                "--params": exported,
                "--weights": None if weights is None else on_disk(weights, None, scratch / "checkpoint")[0],
                "--calibration-file": to.calibration_file,
            }
            flags = [
                word for flag, file in files.items() if file is not None for word in (flag, os.fspath(file))
            ]
            flags += json_to_flags({**options, "force": bool(to.force)}, scratch)
            result = run("convert", operand(path), *flags, *self._flags)
        report = report_from_json(result)
        return to.with_paths(report, report.options.get("external_data_name", ""))

    def convert_checkpoint(
        self, source: Model, to: CheckpointDestination, options: Mapping[str, Any]
    ) -> CheckpointReport:
        _require_none_given([to.path], source, to.bert_config_file)
        with scratch_folder() as scratch:
            path, _ = on_disk(source, None, scratch)
            flags = checkpoint_flags({**options, "force": bool(to.force)}, scratch)
            result = run("checkpoint", operand(path), "--output", os.fspath(to.output), *flags, *self._flags)
        return to.with_paths(checkpoint_report_from_json(result))

    def inspect(self, model: Model, tensors: bool, options: Mapping[str, Any]) -> Inspection:
        with scratch_folder() as scratch:
            path, _ = on_disk(model, None, scratch)
            flags = json_to_flags({**options, "tensors": tensors}, scratch)
            return inspection_from_json(run("inspect", operand(path), *flags, *self._flags))
