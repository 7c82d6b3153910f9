"""Saves the files that a server sends, as p2o-client would."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from p2o_client._archived_side_files import archived_side_files
from p2o_client._checkpoint_options import FOLDER
from p2o_client._checkpoint_outputs import CheckpointDestination, open_variable
from p2o_client._checkpoint_sources import is_read
from p2o_client._external_data import read_external_data
from p2o_client._outputs import Destination, names_folder
from p2o_client._results import Artifact, CheckpointReport
from p2o_client._sources import SIDE_FILES, File, Model, Selection, companions, is_archive, opened
from p2o_client._staged_result import any_of, real_path, staged_result

OpenFile: TypeAlias = Callable[[Artifact], IO[bytes]]


def _earlier_result(model: Path) -> Callable[[Path], bool]:
    """It may be among the files that are sent, since they are chosen by their looks."""
    data = read_external_data(model)
    sizes = {real_path(model).parent / name: size for name, size in data.sizes.items()}
    files = [path for path, size in sizes.items() if path.is_file() and path.stat().st_size == size]
    return any_of([model, *files] if data.is_ours else [])


def _copy(original: IO[bytes], copy: IO[bytes]) -> None:
    with copy:
        shutil.copyfileobj(original, copy)


@contextmanager
def receiving_model(
    to: Destination,
    options: Mapping[str, object],
    model: Model,
    selection: Selection,
    inputs: Iterable[File | None],
) -> Iterator[OpenFile]:
    """`inputs` are all the files that the call reads, credentials too."""
    data_name = to.external_data_name(options)
    beside = companions(model)
    is_given = any_of([*inputs, *beside.values()])
    is_earlier = _earlier_result(to.model)
    to_folder = names_folder(to.output)
    with staged_result(
        to.model, lambda path: is_given(path) and not is_earlier(path), force=to.force
    ) as result:

        def open_file(artifact: Artifact) -> IO[bytes]:
            path = to.path_for(artifact, data_name)
            if artifact.kind == "external_data":
                result.expect_data(path, artifact.size)
            return result.open() if artifact.kind == "model" else result.open_side(path)

        if options.get("external_data"):
            result.expect_data(to.path_of_kind("external_data", data_name), None)
        if to.calibration_file is not None:
            result.expect(to.path_of_kind("calibration_cache", data_name))
        for name in beside.keys() & SIDE_FILES if to_folder else ():
            with opened(beside[name]) as original:
                _copy(original, result.open_side(to.model.parent / name))
        result.check()
        yield open_file
        files = [(name, file) for name, file in selection.files.items() if name != selection.weights]
        if to_folder and len(files) == 1 and is_archive(files[0][1]):
            inside = "" if selection.graph == files[0][0] else selection.graph
            for name, original in archived_side_files(files[0][1], inside):
                _copy(original, result.open_side(to.model.parent / name))


def receive_checkpoint(
    to: CheckpointDestination,
    options: Mapping[str, object],
    sent: Mapping[str, File],
    chosen: str,
    credentials: Iterable[File | None],
    call: Callable[[OpenFile], CheckpointReport],
) -> CheckpointReport:
    is_folder = options["format"] == FOLDER
    # Only the server knows which of a folder's files are the checkpoint.
    known = [sent.get(chosen), to.bert_config_file, *credentials]
    with staged_result(
        to.path, lambda path: any_of(known)(path), force=to.force, is_folder=is_folder
    ) as result:

        def open_file(artifact: Artifact) -> IO[bytes]:
            path = to.path_for(artifact)
            if artifact.kind == "config":
                return result.open_side(path)
            return open_variable(result.folder(), artifact.name) if is_folder else result.open()

        report = call(open_file)
        known += [file for name, file in sent.items() if is_read(name, report.contents)]
    return to.with_paths(report)
