"""The files that a checkpoint stands for."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from p2o_client._errors import InvalidInputError
from p2o_client._results import CheckpointContents
from p2o_client._sources import File, Model, Selection, is_named_as_graph, path_of, select

_BUNDLE_PART = r"\.(index|meta|data-\d+-of-\d+)$"
_SHARD = r"-\d{5}-of-(?=\d{5}\.safetensors$)"


def select_checkpoint(source: Model) -> tuple[dict[str, File], str]:
    """Gives the files, and the name that chooses among them. The server finds the checkpoint in a folder."""
    if isinstance(source, Mapping):
        return dict(source), ""
    if (path := path_of(source)) is None:
        return {"tensors": source}, "tensors"
    if path.name == "checkpoint" and path.is_file() and any(path.parent.glob("*.index")):
        path = path.parent
    if path.is_dir():
        paths = [Path(folder, name) for folder, _, names in os.walk(path, followlinks=True) for name in names]
        named = {each.relative_to(path).as_posix(): each for each in paths}
        return {name: each for name, each in named.items() if not name.startswith(".git/")}, ""
    prefix = re.escape(re.sub(_BUNDLE_PART, "", path.name))
    files: dict[str, File] = {
        each.name: each
        for each in path.parent.glob("*")
        if each == path or re.fullmatch(rf"{prefix}\.(index|data-\d+-of-\d+|pdparams)", each.name)
    }
    if not files:
        raise InvalidInputError.of("PATH_NOT_FOUND", f'"{path}" does not exist', "Check the path.")
    return files, path.name


def with_checkpoint(model: Selection, weights: Model) -> tuple[dict[str, File], str]:
    """Adds the checkpoint's files, in a folder of their own."""
    files, chosen = select_checkpoint(weights)
    folder = "checkpoint/"
    while any(name.startswith(folder) for name in model.files):
        folder = f"_{folder}"
    return model.files | {folder + name: file for name, file in files.items()}, folder + chosen


def is_read(name: str, contents: CheckpointContents) -> bool:
    """Whether a file that was sent is part of the checkpoint. An earlier result in its folder is not."""
    if contents.format == "paddle_folder":
        return name.startswith(contents.path)
    part = f"{_SHARD}|{_BUNDLE_PART}"
    return re.sub(part, "", name) == re.sub(part, "", contents.path)


def select_to_inspect(source: Model) -> tuple[dict[str, File], dict[str, str]]:
    """A model's graph, or else all of a checkpoint, and the header's field that names it."""
    path = path_of(source)
    if path and (
        not any(each.is_file() and is_named_as_graph(each) for each in path.rglob("*"))
        if path.is_dir()
        else re.search(_BUNDLE_PART, path.name) or path.name == "checkpoint"
    ):
        files, chosen = select_checkpoint(path)
        if files:
            return files, {"checkpoint": chosen}
    selection = select(source, None, with_weights=False)
    return selection.files, {"graph_file": selection.graph}
