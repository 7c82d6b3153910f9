"""The forms in which a caller gives a model, and the files that they stand for."""

from __future__ import annotations

import io
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

from p2o_client._errors import InvalidInputError
from p2o_client._part_files import PartFolder, dead_leftovers, remove

AnyPath: TypeAlias = str | os.PathLike[str]
File: TypeAlias = AnyPath | bytes | bytearray | memoryview | IO[bytes]
Model: TypeAlias = File | Mapping[str, File]

# The labels of a graph and of weights that come without a name.
GRAPH_LABEL = "model"
WEIGHTS_LABEL = "params"
_CONFIG = "inference.yml"  # It may hold an OCR model's dictionary.
SIDE_FILES = (_CONFIG, "infer_cfg.yml", "scaler.pkl")  # What PaddleX loads beside inference.onnx.


@dataclass(frozen=True)
class Selection:
    files: dict[str, File]
    graph: str = ""
    weights: str = ""


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Unlike tempfile's, it is removed by the next call if this process is killed."""
    parent = Path(tempfile.gettempdir())
    for leftover in dead_leftovers(parent):
        if leftover.suffix in (".part", ".dir"):
            remove(leftover)
    folder = PartFolder(parent / "scratch", 0o700)
    try:
        yield folder.path
    finally:
        folder.discard()


def as_path(path: AnyPath) -> Path:
    if not os.fspath(path):
        raise InvalidInputError.of(
            "USAGE", "a path is empty", "Give a path, or None for one that is optional."
        )
    return Path(path).expanduser()


def path_of(source: Model | None) -> Path | None:
    return as_path(source) if isinstance(source, (str, os.PathLike)) else None


def _unreadable(path: Path, fault: OSError) -> InvalidInputError:
    if isinstance(fault, FileNotFoundError) and not path.is_symlink():
        return InvalidInputError.of("PATH_NOT_FOUND", f'"{path}" does not exist', "Check the path.")
    message = f'cannot read "{path}": {fault.strerror}'
    return InvalidInputError.of("UNREADABLE_FILE", message, "Check the path and its permissions.")


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """At its start. A caller's own file stays open."""
    if isinstance(file, (str, os.PathLike)):
        try:
            stream = as_path(file).open("rb")
        except OSError as fault:
            raise _unreadable(as_path(file), fault) from None
        with stream:
            yield stream
    elif isinstance(file, (bytes, bytearray, memoryview)):
        yield io.BytesIO(file)
    elif hasattr(file, "seek") and not isinstance(file, io.TextIOBase):
        file.seek(0)
        yield file
    else:
        raise TypeError(f"expected a path, bytes or a seekable binary file, not {type(file).__name__}")


def head_of(file: File) -> bytes:
    with opened(file) as stream:
        return stream.read(512)


def is_archive(file: File) -> bool:
    head = head_of(file)
    return head.startswith((b"PK\x03\x04", b"\x1f\x8b")) or head[257:262] == b"ustar"


def _spill(file: File, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with opened(file) as stream, path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


def on_disk(model: Model, params: File | None, scratch: Path) -> tuple[Path, Path | None]:
    """Writes to `scratch` whatever has no path."""
    weights = None if params is None else path_of(params) or _spill(params, scratch / "in" / WEIGHTS_LABEL)
    if not isinstance(model, Mapping):
        return path_of(model) or _spill(model, scratch / "in" / GRAPH_LABEL), weights
    folder = scratch / "files"
    folder.mkdir(parents=True)
    for name, file in model.items():
        if not name or Path(name).anchor or ".." in Path(name).parts:
            message = f"{name!r} is not a path within the model's folder"
            raise InvalidInputError.of("USAGE", message, "Name each file as that folder would.")
        path = _spill(file, folder / name)
        if len(model) == 1 and is_archive(path):
            return path, weights
    return folder, weights


def is_named_as_graph(path: Path) -> bool:
    if path.suffix.lower() == ".json":  # A tokenizer's files lie beside many a graph.
        return path.with_suffix(".pdiparams").exists() or b'"base_code"' in head_of(path)
    return path.suffix.lower() == ".pdmodel" or path.name in ("__model__", "model")


def is_named_as_weights(path: Path) -> bool:
    return path.suffix.lower() == ".pdiparams" or path.name in ("__params__", "params")


def _listing(folder: Path, pattern: str = "*") -> list[Path]:
    return sorted(path for path in folder.glob(pattern) if path.is_file() and not path.name.startswith("."))


def _graphs(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    files = _listing(path) if path.is_dir() else [f for f in _listing(path.parent) if f.stem == path.name]
    if not files and not path.is_dir():
        raise _unreadable(path, FileNotFoundError(2, "No such file or directory"))
    return [file for file in files if is_named_as_graph(file)] or files


def _weights(graphs: list[Path], folder: Path) -> list[Path]:
    files = _listing(folder)
    stems = {graph.stem for graph in graphs}
    named = [file for file in files if is_named_as_weights(file)]
    if twins := [file for file in named if file.stem in stems]:
        return twins
    # Paddle 1 keeps each weight in a file of its name, which may hold slashes. All start with a version of 0.
    nested = _listing(folder, "**/*") if "__model__" in stems and not named else files
    return named + [f for f in nested if os.access(f, os.R_OK) and head_of(f).startswith(bytes(4))]


def companions(model: Model) -> dict[str, File]:
    """The model's files that a conversion need not read, by name."""
    if isinstance(model, Mapping):
        return dict(model)
    if (path := path_of(model)) is None or (path.is_file() and is_archive(path)):
        return {}
    folder = path if path.is_dir() else path.parent
    return {
        file.name: file
        for file in _listing(folder)
        if file.name in SIDE_FILES or is_named_as_weights(file) or file.name.endswith(".pdiparams.info")
    }


def given_files(*sources: Model | None) -> list[File | None]:
    return [file for each in sources for file in (each.values() if isinstance(each, Mapping) else [each])]


def select(model: Model, params: File | None, with_weights: bool) -> Selection:
    """The files that may be part of the model, so that checkpoints and old results are not uploaded."""
    files: dict[str, File]
    graph = ""
    if isinstance(model, Mapping):
        files = dict(model)
    elif (path := path_of(model)) is None:
        files, graph = {GRAPH_LABEL: model}, GRAPH_LABEL
    elif archive := next(
        (each for each in (path, *path.parents) if each.is_file() and is_archive(each)), None
    ):
        files = {archive.name: archive}
        graph = "" if archive == path else path.relative_to(archive).as_posix()  # As in models.tar/det.
    else:
        folder = path if path.is_dir() else path.parent
        paths = _graphs(path)
        if with_weights:
            paths += (
                _listing(folder, _CONFIG)
                + _listing(folder, "*.pdiparams.info")
                + ([] if params is not None else _weights(paths, folder))
            )
        files = {each.relative_to(folder).as_posix(): each for each in paths}
        graph = path.name if path.is_file() else ""
    if params is None or not with_weights:
        return Selection(files, graph)
    weights = given.name if (given := path_of(params)) else WEIGHTS_LABEL
    weights = f"params/{weights}" if weights in files else weights
    return Selection(files | {weights: params}, graph, weights)


def files_of(model: Model, params: File | None) -> list[File]:
    return [*select(model, params, with_weights=True).files.values(), *companions(model).values()]
