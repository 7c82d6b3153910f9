"""Finds the side files in an archive that a server has converted, and so has found sound."""

from __future__ import annotations

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from p2o_client._errors import InvalidInputError
from p2o_client._sources import SIDE_FILES, File, head_of, opened

_Open = Callable[[PurePosixPath], IO[bytes] | None]
_LITTER = {"__MACOSX", ".git", ".ipynb_checkpoints"}


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))


@contextmanager
def _entries(archive: File) -> Iterator[tuple[set[PurePosixPath], _Open]]:
    is_zip = head_of(archive).startswith(b"PK\x03\x04")
    with opened(archive) as stream:
        if is_zip:
            with zipfile.ZipFile(stream) as zipped:
                names = {_path(name): name for name in zipped.namelist() if not name.endswith("/")}
                yield set(names), lambda path: zipped.open(names[path])
        else:
            with tarfile.open(fileobj=stream) as tar:
                members = {_path(each.name): each for each in tar if not each.isdir()}
                yield set(members), lambda path: tar.extractfile(members[path])


def _is_graph(path: PurePosixPath, paths: set[PurePosixPath], open_entry: _Open) -> bool:
    if _LITTER.intersection(path.parts) or path.name.startswith("._"):
        return False
    if path.suffix.lower() != ".json":
        return path.suffix.lower() == ".pdmodel" or path.name in ("__model__", "model")
    if path.with_suffix(".pdiparams") in paths:
        return True
    file = open_entry(path)
    return file is not None and b'"base_code"' in file.read(512)


def archived_side_files(archive: File, inside: str) -> Iterator[tuple[str, IO[bytes]]]:
    """`inside` is the folder, the graph or the prefix that was chosen in it, or empty."""
    chosen = _path(inside)
    try:
        with _entries(archive) as (paths, open_entry):
            if not any(path.name in SIDE_FILES for path in paths):
                return
            within = [path for path in paths if path.is_relative_to(chosen) or path.with_suffix("") == chosen]
            folders = {path.parent for path in within if path == chosen or _is_graph(path, paths, open_entry)}
            if len(folders) != 1:
                raise ValueError("its graph is not known by its name")
            for name in SIDE_FILES:
                if (path := min(folders) / name) in paths and (file := open_entry(path)):
                    yield name, file
    except (KeyError, NotImplementedError, ValueError, tarfile.TarError, zipfile.BadZipFile) as fault:
        message = f"cannot copy the side files from the archive: {fault}"
        remedy = "Unpack it and give the folder, or name an ONNX file as the output."
        raise InvalidInputError.of("UNREADABLE_FILE", message, remedy) from None
