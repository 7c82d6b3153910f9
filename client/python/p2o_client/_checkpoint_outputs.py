"""Where a converted checkpoint's files go. The rules are p2o-client's."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import IO

from p2o_client._errors import InvalidInputError
from p2o_client._outputs import unknown_artifact
from p2o_client._results import Artifact, CheckpointReport


def variable_path(folder: Path, name: str) -> Path:
    """The name comes from a server, so it must not lead out of the folder on any system."""
    if ".." in name or "\\" in name or PureWindowsPath(name).anchor or {"", "."} & {*name.split("/")}:
        remedy = "Give it another name with renames=, or choose another format."
        raise InvalidInputError.of("UNSAFE_NAME", f"{name!r} cannot name a file in the folder", remedy)
    return folder / name


def path_for(artifact: Artifact, output: Path) -> Path:
    if artifact.kind == "variable":
        return variable_path(output, artifact.name)
    if artifact.kind not in ("checkpoint", "config"):
        raise unknown_artifact(artifact)
    return output if artifact.kind == "checkpoint" else output.parent / "config.json"


def with_paths(report: CheckpointReport, output: Path) -> CheckpointReport:
    return replace(report, artifacts=tuple(replace(a, path=path_for(a, output)) for a in report.artifacts))


def open_variable(folder: Path, name: str) -> IO[bytes]:
    path = variable_path(folder, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("xb")


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """Gives a folder to fill, which becomes `target` if the block ends well."""

    def require_new() -> None:
        if os.path.lexists(target):
            message = f'"{target}" exists, and a Paddle folder is written only as a new one'
            raise InvalidInputError.of("OUTPUT_EXISTS", message, "Name a folder that does not exist yet.")

    require_new()
    part = (
        next(each for each in target.resolve().parents if each.exists()) / f".p2o-{secrets.token_hex(8)}.part"
    )
    try:
        yield part
        require_new()
        target.parent.mkdir(parents=True, exist_ok=True)
        part.rename(target)
    finally:
        shutil.rmtree(part, ignore_errors=True)
