"""A result's files, which appear whole or not at all. client/cli/staged_result.h has the rules."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

from p2o_client._errors import InvalidInputError, UnavailableError
from p2o_client._part_files import (
    PartFile,
    PartFolder,
    locked_folder,
    remove,
    staging_folder,
    sync_folder,
    temporary_path,
)
from p2o_client._side_files import other_users, own_side_files, remove_leftovers, used_files, write_record

_LEAST_DATA_BYTES = 1025  # Only a weight above 1 KiB moves out of a model.


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _place(side_file: Path) -> Path:
    """A link at a side file's name is not followed, since what it leads to was not named."""
    return real_path(side_file.parent) / side_file.name


def output_is_input(path: Path) -> InvalidInputError:
    message = f'the output "{path}" is one of the files to be read'
    return InvalidInputError.of("OUTPUT_IS_INPUT", message, "Give it another path.")


def _require_writable(path: Path, target: Path) -> None:
    folder = staging_folder(target)
    if (path.exists() and not path.is_file()) or not folder.is_dir() or not os.access(folder, os.W_OK):
        message = f'cannot write a file at "{path}"'
        raise InvalidInputError.of("UNWRITABLE_OUTPUT", message, "Check the path and its permissions.")


def _same_bytes(first: Path, second: Path) -> bool:
    with suppress(OSError):
        if first.stat().st_size == second.stat().st_size:
            with first.open("rb") as one, second.open("rb") as other:
                return all(piece == other.read(1 << 18) for piece in iter(lambda: one.read(1 << 18), b""))
    return False


class StagedResult:
    """Only the path that was named and the side files of the result that is there are ever replaced."""

    def __init__(
        self, path: Path, is_protected: Callable[[Path], bool], force: bool, is_folder: bool
    ) -> None:
        self._path, self._target = path, real_path(path)
        self._is_protected, self._force, self._is_folder = is_protected, force, is_folder
        self._main: PartFile | PartFolder | None = None
        self._sides: dict[Path, PartFile] = {}  # By the path as it was given.
        self._expected: set[Path] = set()
        self._sweep(self._target)
        if is_folder:
            self._require_new()
        _require_writable(path, self._target)
        if self._target.is_symlink():
            raise InvalidInputError.of(
                "UNWRITABLE_OUTPUT", f'"{path}" is a link in a cycle', "Check the path."
            )
        self._require_unprotected(path)

    def open(self) -> IO[bytes]:
        self._main = part = PartFile(self._target)
        return part.open()

    def folder(self) -> Path:
        """Where to put the files of a result that is a folder."""
        self._main = self._main or PartFolder(self._target)
        return self._main.path

    def open_side(self, path: Path) -> IO[bytes]:
        self._claim(path)
        if _place(path).parent != self._target.parent:
            self._sweep(_place(path))
        self._sides[path] = PartFile(_place(path))
        return self._sides[path].open()

    def _claim(self, path: Path) -> None:
        if real_path(path) in (self._target, *map(real_path, self._sides)):
            message = f'two files of the result would both be "{path}"'
            raise InvalidInputError.of("OUTPUTS_COLLIDE", message, "Give each its own name.")
        _require_writable(path, _place(path))

    def expect(self, path: Path) -> None:
        """Raises if a side file plainly cannot go there."""
        self._claim(path)
        self._require_unprotected(path)
        self._expected.add(_place(path))

    def expect_data(self, path: Path, size: int | None) -> None:
        """Also raises if a file is in the way that the model's data cannot equal, or must not share."""
        self.expect(path)
        place = _place(path)
        if self._force or not path.is_file() or place in own_side_files(self._target):
            return
        differs = path.stat().st_size < _LEAST_DATA_BYTES if size is None else path.stat().st_size != size
        if differs or (place not in used_files(self._target) and place in other_users(self._target)):
            raise self._in_the_way(path)

    def check(self) -> None:
        """Raises if a side file that is complete could not be placed."""
        if any(map(os.path.lexists, self._sides)):
            self._to_place(own_side_files(self._target))

    def commit(self) -> None:
        assert self._main
        self._require_unprotected(self._path)
        parts = [part for part in (self._main, *self._sides.values()) if isinstance(part, PartFile)]
        is_replacing = self._target.exists() or (self._force and any(map(os.path.lexists, self._sides)))
        for part in parts if is_replacing else ():
            part.sync()
        if not self._target.parent.exists():
            self.check()
            self._target.parent.mkdir(parents=True, exist_ok=True)
        with locked_folder(self._target.parent) if is_replacing or self._sides else nullcontext():
            if self._is_folder:
                self._require_new()
            own = own_side_files(self._target)
            placed = self._to_place(own)
            places = [part.target for part in self._sides.values()]
            stale = [
                path
                for path in own.difference(places)
                if (path.parent == self._target.parent or path in self._expected)
                and not self._is_protected(path)
            ]
            if self._sides:
                files = (
                    (part.target, part.path if part in placed else None) for part in self._sides.values()
                )
                write_record(self._main.path, self._target.parent, files)
            self._swap(self._main, placed, stale)

    def discard(self) -> None:
        for part in filter(None, (self._main, *self._sides.values())):
            part.discard()

    def _sweep(self, target: Path) -> None:
        remove_leftovers(staging_folder(target), self._is_protected)

    def _require_new(self) -> None:
        if os.path.lexists(self._path):
            message = f'"{self._path}" exists, and a Paddle folder is written only as a new one'
            raise InvalidInputError.of("OUTPUT_EXISTS", message, "Name a folder that does not exist yet.")

    def _require_unprotected(self, path: Path) -> None:
        if self._is_protected(path):
            raise output_is_input(path)

    def _in_the_way(self, path: Path) -> InvalidInputError:
        user = other_users(self._target).get(_place(path))
        fault = f'"{user.name}" uses it' if user else f'it is no part of an earlier result at "{self._path}"'
        remedy = "Give the output another name or folder, move that file, or pass force=True to replace it."
        return InvalidInputError.of("OUTPUT_EXISTS", f'"{path}" exists, and {fault}', remedy)

    def _to_place(self, own: set[Path]) -> list[PartFile]:
        """Leaves out those that are there already, as another's file."""
        placed = []
        for path, part in self._sides.items():
            is_anothers = os.path.lexists(path) and (part.target not in own or self._is_protected(path))
            if is_anothers and _same_bytes(part.path, path):
                continue
            self._require_unprotected(path)
            if is_anothers and not self._force:
                raise self._in_the_way(path)
            placed.append(part)
        return placed

    def _swap(self, main: PartFile | PartFolder, sides: list[PartFile], stale: list[Path]) -> None:
        """The old model goes first and the new one comes last, so a model that is there is whole."""
        for part in (*sides, main):
            if isinstance(part, PartFile):
                part.target.parent.mkdir(parents=True, exist_ok=True)
                part.keep_access()
                part.bring_beside_target()
        going = [main.target, *(part.target for part in sides), *stale] if sides or stale else []
        aside = {path: temporary_path(path.parent, ".old") for path in going if os.path.lexists(path)}
        moves = [*aside.items(), *((part.path, part.target) for part in sides)]
        try:
            for source, destination in moves:
                source.rename(destination)
            main.place()
        except BaseException:
            # An interrupt may come at any point, so the disk says how far it went.
            with suppress(OSError):
                for source, destination in reversed(moves) if main.path.exists() else ():
                    if not os.path.lexists(source):
                        destination.rename(source)
            raise
        for folder in {path.parent for path in aside}:
            sync_folder(folder)
        for path in reversed(aside.values()):
            remove(path)


def any_of(files: Iterable[Any]) -> Callable[[Path], bool]:
    """Tells whether a path is one of these paths or open files, by any name."""
    identities = set()
    for file in files:
        with suppress(OSError, AttributeError, ValueError):  # Bytes are no file on disk.
            if isinstance(file, (str, os.PathLike)):
                info = Path(file).expanduser().stat()
            else:
                info = os.fstat(file.fileno())
            identities.add((info.st_dev, info.st_ino))
    return lambda path: path.exists() and (path.stat().st_dev, path.stat().st_ino) in identities


@contextmanager
def staged_result(
    path: Path, is_protected: Callable[[Path], bool], *, force: bool = False, is_folder: bool = False
) -> Iterator[StagedResult]:
    """Puts the files in place if the block ends well."""
    try:
        result = StagedResult(path, is_protected, force, is_folder)
        try:
            yield result
            result.commit()
        finally:
            result.discard()
    except OSError as fault:
        remedy = "Check the disk's space and permissions."
        raise UnavailableError.of("IO_ERROR", str(fault), remedy) from fault
