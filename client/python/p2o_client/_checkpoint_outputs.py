"""Where a converted checkpoint's files go. The rules are p2o-client's."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import IO

from p2o_client._errors import InvalidInputError
from p2o_client._options import require_truth
from p2o_client._outputs import unknown_artifact
from p2o_client._results import Artifact, CheckpointReport
from p2o_client._sources import AnyPath, as_path


def variable_path(folder: Path, name: str) -> Path:
    """The name comes from a server, so it must not lead out of the folder on any system."""
    if ".." in name or "\\" in name or PureWindowsPath(name).anchor or {"", "."} & {*name.split("/")}:
        remedy = "Give it another name with renames=, or choose another format."
        raise InvalidInputError.of("UNSAFE_NAME", f"{name!r} cannot name a file in the folder", remedy)
    return folder / name


def open_variable(folder: Path, name: str) -> IO[bytes]:
    path = variable_path(folder, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("xb")


@dataclass(frozen=True)
class CheckpointDestination:
    output: AnyPath
    force: bool
    bert_config_file: Path | None
    """An input, which the options hold only as text."""

    @classmethod
    def of(cls, output: AnyPath, force: bool, options: Mapping[str, object]) -> CheckpointDestination:
        require_truth("force", force)
        config = options.get("bert_config")
        return cls(output, force, as_path(config) if isinstance(config, (str, os.PathLike)) else None)

    @property
    def path(self) -> Path:
        return as_path(self.output)

    @property
    def config(self) -> Path:
        return self.path.parent / "config.json"

    def path_for(self, artifact: Artifact) -> Path:
        if artifact.kind == "variable":
            return variable_path(self.path, artifact.name)
        if artifact.kind not in ("checkpoint", "config"):
            raise unknown_artifact(artifact)
        return self.path if artifact.kind == "checkpoint" else self.config

    def with_paths(self, report: CheckpointReport) -> CheckpointReport:
        return replace(report, artifacts=tuple(replace(a, path=self.path_for(a)) for a in report.artifacts))
