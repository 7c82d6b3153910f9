"""Files that are still being written, and what a killed run leaves of them. The names are p2o-client's."""

from __future__ import annotations

import os
import re
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

if sys.platform != "win32":
    import fcntl

_TEMPORARY = re.compile(r"\.p2o-[0-9a-f]{16}\.(part|dir|new|old)")
_ACL = "system.posix_acl_access"
_LOCK_WAIT_SECONDS = 10  # Bounded, since the caller's own `flock DIR` may hold the lock.
_DAY_SECONDS = 24 * 3600


def is_temporary(path: Path) -> bool:
    return bool(_TEMPORARY.fullmatch(path.name))


def temporary_path(folder: Path, suffix: str) -> Path:
    return folder / f".p2o-{secrets.token_hex(8)}{suffix}"


def staging_folder(target: Path) -> Path:
    """Folders that are still to be made will be on the file system of the nearest one that exists."""
    return next(parent for parent in target.parents if parent.exists())


def remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def _try_lock(descriptor: int) -> bool | None:
    """None where there are no locks."""
    if sys.platform == "win32":
        return None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as fault:
        return False if isinstance(fault, BlockingIOError) else None
    return True


@contextmanager
def locked_folder(folder: Path, seconds: float = _LOCK_WAIT_SECONDS) -> Iterator[bool]:
    """Keeps two runs from placing files at once. Gives False if another has kept the lock for that long."""
    with ExitStack() as stack:
        is_free = True
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            deadline = time.monotonic() + seconds
            while not (is_free := _try_lock(descriptor) is not False) and time.monotonic() < deadline:
                time.sleep(0.005)
        yield is_free


def sync_folder(folder: Path) -> None:
    with suppress(OSError), ExitStack() as stack:  # Not every system can.
        descriptor = os.open(folder, os.O_RDONLY)
        stack.callback(os.close, descriptor)
        os.fsync(descriptor)


def _is_dead(path: Path, locks: ExitStack) -> bool:
    """A live run holds a lock on its file, or on the .part beside its folder."""
    guard = path.with_suffix(".part") if path.suffix == ".dir" else path
    if guard.is_symlink() or not guard.is_file():
        return True
    # Over NFS only a writer gets the lock.
    descriptor = os.open(guard, os.O_RDWR if os.access(guard, os.W_OK) else os.O_RDONLY)
    locks.callback(os.close, descriptor)
    is_locked = _try_lock(descriptor)
    return time.time() - guard.stat().st_mtime > _DAY_SECONDS if is_locked is None else is_locked


def dead_leftovers(folder: Path) -> Iterator[Path]:
    """Each is locked while the caller deals with it."""
    try:
        paths = sorted(Path(entry) for entry in os.scandir(folder) if _TEMPORARY.fullmatch(entry.name))
    except OSError:
        return
    if not paths:
        return
    with locked_folder(folder, 0) as is_free:
        for path in paths if is_free else ():
            with suppress(OSError), ExitStack() as locks:
                if _is_dead(path, locks):
                    yield path


class PartFile:
    """A locked file that will become `target`. Where the system allows, it has no name until then."""

    def __init__(self, target: Path, *, is_named: bool = False) -> None:
        self.target = target
        self._name: Path | None = None
        self._is_open = True
        folder, mode = staging_folder(target), 0o600 if target.exists() else 0o666
        if sys.platform == "linux" and not is_named and Path("/proc/self/fd").is_dir():
            with suppress(OSError):
                self._descriptor = os.open(folder, os.O_TMPFILE | os.O_RDWR, mode)
                _try_lock(self._descriptor)
                return
        while True:
            self._name = temporary_path(folder, ".part")
            flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
            self._descriptor = os.open(self._name, flags, mode)
            if _try_lock(self._descriptor) is not False and self._name.exists():
                return
            os.close(self._descriptor)  # Another run took it for a leftover.

    @property
    def path(self) -> Path:
        return self._name or Path(f"/proc/self/fd/{self._descriptor}")

    def open(self) -> IO[bytes]:
        return os.fdopen(os.dup(self._descriptor), "wb")

    def sync(self) -> None:
        os.fsync(self._descriptor)

    def keep_access(self) -> None:
        """Takes the owner, the mode and the access list of the file that it will replace."""
        if self.target.is_symlink() or not self.target.exists():
            return
        old = self.target.stat()
        mode = stat.S_IMODE(old.st_mode) & 0o777
        if sys.platform == "linux":
            with suppress(OSError):
                os.removexattr(self.path, _ACL)
            with suppress(OSError):
                os.setxattr(self.path, _ACL, os.getxattr(self.target, _ACL))
        if sys.platform != "win32":
            for owner in (-1, old.st_uid):
                with suppress(OSError):
                    os.chown(self.path, owner, old.st_gid)
        if self.path.stat().st_gid != old.st_gid:  # Another group gets no more than everyone has.
            mode &= 0o707 | (mode & 0o007) << 3
        with suppress(OSError):  # Some file systems have no modes.
            self.path.chmod(mode)

    def bring_beside_target(self) -> None:
        name = temporary_path(self.target.parent, ".new")
        if self._name is None:
            # Only with a descriptor does Python follow the link.
            os.link(self.path, name, src_dir_fd=self._descriptor)
        else:
            if sys.platform == "win32":
                self._close()
            self._name.rename(name)
        self._name = name

    def place(self) -> None:
        self.path.replace(self.target)

    def discard(self) -> None:
        self._close()
        if self._name:
            remove(self._name)

    def _close(self) -> None:
        if self._is_open:
            self._is_open = False
            os.close(self._descriptor)


class PartFolder:
    """A folder that will become `target`. A named file beside it holds its lock."""

    def __init__(self, target: Path, mode: int = 0o777) -> None:
        self.target = target
        self._guard = PartFile(target, is_named=True)
        self.path = self._guard.path.with_suffix(".dir")
        self.path.mkdir(mode)

    def place(self) -> None:
        self.path.rename(self.target)

    def discard(self) -> None:
        remove(self.path)
        self._guard.discard()
