"""Which files belong to a result. client/cli/side_files.h has the rules, and the record's format."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from p2o_client._external_data import read_external_data
from p2o_client._part_files import dead_leftovers, is_temporary, remove

_ATTRIBUTE = "user.p2o.side_files"
_VERSION = b"1"
_BORROWED = b"-"


def _stamp(info: os.stat_result) -> bytes:
    return b"%d:%d" % (info.st_size, info.st_mtime_ns)


def write_record(result: Path, folder: Path, files: Iterable[tuple[Path, Path | None]]) -> None:
    """`files` pairs each side file's place with what was written for it, or None if it was there already."""
    if sys.platform != "linux":
        return
    fields = [_VERSION]
    for place, written in files:
        fields += [
            os.fsencode(os.path.relpath(place, folder)),
            _stamp(written.stat()) if written else _BORROWED,
        ]
    with suppress(OSError):  # Without it, more files count as another's.
        os.setxattr(result, _ATTRIBUTE, b"\0".join(fields))


def _beside(result: Path, name: str) -> Path:
    return Path(os.path.normpath(result.parent / name))


def _read_record(result: Path) -> dict[Path, bytes]:
    if sys.platform == "linux":
        with suppress(OSError):
            version, *fields = os.getxattr(result, _ATTRIBUTE).split(b"\0")
            if version == _VERSION:
                pairs = zip(fields[::2], fields[1::2], strict=False)
                return {_beside(result, os.fsdecode(name)): stamp for name, stamp in pairs}
    return {}


def used_files(result: Path) -> set[Path]:
    return {*_read_record(result), *(_beside(result, name) for name in read_external_data(result).sizes)}


def other_users(result: Path) -> dict[Path, Path]:
    """For each file that another result in the folder uses, that result."""
    users: dict[Path, Path] = {}
    with suppress(OSError):
        for other in sorted(result.parent.iterdir()):
            if not is_temporary(other) and os.path.realpath(other) != str(result):
                users |= dict.fromkeys(used_files(other), other)
    return users


def own_side_files(result: Path) -> set[Path]:
    record, data = _read_record(result), read_external_data(result)
    sizes = {result.parent / name: size for name, size in data.sizes.items() if Path(name).name == name}
    own = set()
    for path in {*record, *sizes}:
        with suppress(OSError):
            info = path.lstat()
            matches = record.get(path) == _stamp(info) or (data.is_ours and sizes.get(path) == info.st_size)
            # In a folder such as /tmp, one user's file must not claim another's.
            may_own = info.st_uid == result.stat().st_uid or not result.parent.stat().st_mode & stat.S_ISVTX
            if matches and may_own and stat.S_ISREG(info.st_mode):
                own.add(path)
    own.discard(result)
    return own - other_users(result).keys() if own else own


def remove_leftovers(folder: Path, is_protected: Callable[[Path], bool]) -> None:
    for leftover in dead_leftovers(folder):
        for path in () if leftover.suffix == ".part" else own_side_files(leftover):
            if path.parent == folder and not is_protected(path):
                remove(path)
        remove(leftover)
