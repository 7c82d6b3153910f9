"""Where a conversion's files go. The names are p2o-client's."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from p2o_client._errors import InternalError
from p2o_client._options import require_truth
from p2o_client._results import Artifact, Report
from p2o_client._sources import AnyPath, as_path, scratch_folder
from p2o_client._staged_result import real_path

_ENDINGS = {"calibration_cache": ".calibration.cache", "tensor_ranges": ".ranges.json"}
KINDS = ("model", "external_data", *_ENDINGS)


def names_folder(path: AnyPath) -> bool:
    return os.fspath(path).endswith(("/", os.sep)) or as_path(path).is_dir()


def _followed(path: Path) -> Path:
    return real_path(path) if path.is_symlink() else path


def unknown_artifact(artifact: Artifact) -> InternalError:
    message = f"the result includes {artifact.name!r}, a kind of file that this client does not know"
    return InternalError.of("UNKNOWN_ARTIFACT", message, "Use a client of the server's version.")


@dataclass(frozen=True)
class Destination:
    output: AnyPath
    calibration_file: AnyPath | None
    force: bool

    @property
    def model(self) -> Path:
        return as_path(self.output) / "inference.onnx" if names_folder(self.output) else as_path(self.output)

    @property
    def real_model(self) -> Path:
        """The side files lie beside it, and are named after it."""
        return _followed(self.model)

    def external_data_name(self, options: Mapping[str, object]) -> str:
        """The default has escapes for what ONNX allows in no location."""
        name = f"{self.real_model.name}.data"
        beyond_ascii = r"|[^\x00-\x7f]" if re.search(r"[\udc80-\udcff]", name) else ""  # If it is not UTF-8.
        usual = re.sub(
            rf"^#|(?<=\.)\.|[\\\x00-\x1f]{beyond_ascii}",
            lambda mark: "".join(f"%{byte:02X}" for byte in os.fsencode(mark[0])),
            name,
        )
        return str(options.get("external_data_name") or usual)

    def path_of_kind(self, kind: str, external_data_name: str) -> Path:
        if kind == "model":
            return self.model
        if kind == "external_data":
            return self.real_model.parent / external_data_name
        usual = self.real_model.stem + _ENDINGS[kind]
        if self.calibration_file is None:
            return self.real_model.parent / usual
        chosen = as_path(self.calibration_file)
        return chosen / usual if names_folder(self.calibration_file) else _followed(chosen)

    def path_for(self, artifact: Artifact, external_data_name: str) -> Path:
        """No path comes from a server."""
        if artifact.kind not in KINDS:
            raise unknown_artifact(artifact)
        return self.path_of_kind(artifact.kind, external_data_name)

    def with_paths(self, report: Report, external_data_name: str) -> Report:
        saved = (replace(each, path=self.path_for(each, external_data_name)) for each in report.artifacts)
        return replace(report, artifacts=tuple(saved))


def deliver(
    convert: Callable[[Destination], Report],
    output: AnyPath | None,
    calibration_file: AnyPath | None,
    force: bool = False,
) -> Report:
    """With no output, the report holds the bytes."""
    require_truth("force", force)
    if output is not None:
        return convert(Destination(output, calibration_file, force))
    # The calibration file is then the one path that was named.
    is_named = calibration_file is not None and not names_folder(calibration_file)
    with scratch_folder() as folder:
        report = convert(Destination(folder / "model.onnx", calibration_file, force or is_named))
        artifacts = [
            replace(each, path=None, data=each.path.read_bytes())
            if each.path and each.path.parent == folder
            else each
            for each in report.artifacts
        ]
    return replace(report, artifacts=tuple(artifacts))
