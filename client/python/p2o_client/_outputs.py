"""Where a result's files go, and how they appear whole or not at all. The rules are p2o-client's."""

from __future__ import annotations

import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from p2o_client._errors import InternalError, InvalidInputError, UnavailableError
from p2o_client._results import Artifact, Report
from p2o_client._sources import AnyPath, as_path, scratch_folder

SIDE_FILES = ("inference.yml", "infer_cfg.yml", "scaler.pkl")


def names_folder(path: AnyPath) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or as_path(path).is_dir()


def output_is_input(path: Path) -> InvalidInputError:
    message = f'the output "{path}" is one of the files to be read'
    return InvalidInputError.of("OUTPUT_IS_INPUT", message, "Give it another path.")


def unknown_artifact(artifact: Artifact) -> InternalError:
    message = f"the result includes {artifact.name!r}, a kind of file that this client does not know"
    return InternalError.of("UNKNOWN_ARTIFACT", message, "Use a client of the server's version.")


@dataclass(frozen=True)
class Destination:
    output: AnyPath
    calibration_file: AnyPath | None

    @property
    def model(self) -> Path:
        return as_path(self.output) / "inference.onnx" if names_folder(self.output) else as_path(self.output)

    def path_for(self, artifact: Artifact, external_data_name: str) -> Path:
        """No path comes from a server."""
        usual = {"calibration_cache": "calibration.cache", "tensor_ranges": f"{self.model.stem}.ranges.json"}
        if artifact.kind == "model":
            return self.model
        if artifact.kind == "external_data":
            return self.model.parent / external_data_name
        if artifact.kind not in usual:
            raise unknown_artifact(artifact)
        if self.calibration_file is None:
            return self.model.parent / usual[artifact.kind]
        chosen = as_path(self.calibration_file)
        return chosen / usual[artifact.kind] if names_folder(self.calibration_file) else chosen

    def with_paths(self, report: Report, external_data_name: str) -> Report:
        saved = (replace(each, path=self.path_for(each, external_data_name)) for each in report.artifacts)
        return replace(report, artifacts=tuple(saved))


def deliver(
    convert: Callable[[Destination], Report], output: AnyPath | None, calibration_file: AnyPath | None
) -> Report:
    """With no output, the report holds the bytes."""
    if output is not None:
        return convert(Destination(output, calibration_file))
    with scratch_folder() as folder:
        report = convert(Destination(folder / "model.onnx", calibration_file))
        artifacts = [
            replace(each, path=None, data=each.path.read_bytes())
            if each.path and each.path.parent == folder
            else each
            for each in report.artifacts
        ]
    return replace(report, artifacts=tuple(artifacts))


class StagedFiles:
    def __init__(self, inputs: Iterable[Path]) -> None:
        self._inputs = {path.resolve() for path in inputs}
        self._parts: dict[Path, Path] = {}  # By the file that each becomes.

    def check(self, path: Path) -> Path:
        """Returns the folder in which to stage the file. Missing ones are made only on success."""
        target = path.resolve()
        if target in self._inputs:
            raise output_is_input(path)
        if target in self._parts:
            message = f'two files of the result would both be "{path}"'
            raise InvalidInputError.of("OUTPUTS_COLLIDE", message, "Give each its own name.")
        folder = next(parent for parent in target.parents if parent.exists())
        if (
            (target.exists() and not target.is_file())
            or not folder.is_dir()
            or not os.access(folder, os.W_OK)
        ):
            message = f'cannot write a file at "{path}"'
            raise InvalidInputError.of("UNWRITABLE_OUTPUT", message, "Check the path and its permissions.")
        return folder

    def open(self, path: Path) -> IO[bytes]:
        part = self.check(path) / f".p2o-{secrets.token_hex(8)}.part"
        self._parts[path.resolve()] = part
        return part.open("xb")

    def commit(self) -> None:
        """The file that was opened first, which is the model, appears last."""
        for target in self._parts:
            target.parent.mkdir(parents=True, exist_ok=True)
        for target, part in reversed(self._parts.items()):
            part.replace(target)

    def discard(self) -> None:
        for part in self._parts.values():
            part.unlink(missing_ok=True)


@contextmanager
def staged_files(inputs: Iterable[Path] = ()) -> Iterator[StagedFiles]:
    """Puts the files in place if the block ends well."""
    files = StagedFiles(inputs)
    try:
        yield files
        files.commit()
    except OSError as fault:
        raise UnavailableError.of(
            "IO_ERROR", str(fault), "Check the disk's space and permissions."
        ) from fault
    finally:
        files.discard()
