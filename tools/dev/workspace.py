"""Where things are, and how commands run there."""

import fcntl
import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ["P2O_CACHE"])
CONDA = CACHE / "env"
CORES = len(os.sched_getaffinity(0))

# What activating the conda environment would set, and a compiler cache that every checkout shares.
ENVIRONMENT = {
    "CCACHE_DIR": str(CACHE / "ccache"),
    **os.environ,
    "CCACHE_BASEDIR": str(ROOT),
    "CCACHE_DEPEND": "1",  # A miss then costs no extra pass of the preprocessor.
    "CCACHE_NOHASHDIR": "1",
    "CCACHE_SLOPPINESS": "pch_defines,time_macros",  # Without these, it skips users of precompiled headers.
    "CONDA_PREFIX": str(CONDA),
    "ORT_DISABLE_TELEMETRY": "1",  # PyPI's ONNX Runtime would report to its makers.
    "PATH": f"{CONDA / 'bin'}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": "",
}


class Failure(Exception):
    """Ends `./dev` with this message and exit code 1."""


def require(results: dict[str, bool]) -> None:
    if failed := [name for name, passed in results.items() if not passed]:
        raise Failure(f"failed: {', '.join(failed)}")


def say(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path, **variables: str) -> bool:
    """Runs a command in the checkout. Its output goes to standard error, as `convert` owns the other."""
    environment = ENVIRONMENT | variables
    return subprocess.run(command, cwd=ROOT, env=environment, stdout=sys.stderr).returncode == 0


def run(*command: str | Path, **variables: str) -> None:
    if not succeeds(*command, **variables):
        raise Failure(f"{Path(command[0]).name} failed")


def capture(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    """Runs a command in the checkout, and keeps both of its streams as `stdout`."""
    return subprocess.run(
        command,
        cwd=ROOT,
        env=ENVIRONMENT | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def output(*command: str | Path, **variables: str) -> str:
    result = capture(*command, **variables)
    if result.returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed:\n{result.stdout}")
    return result.stdout


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:24]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for {path}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def compiler_turn() -> AbstractContextManager[None]:
    """Lets the checkouts on one small machine take turns at compiling, through P2O_BUILD_LOCK."""
    path = os.environ.get("P2O_BUILD_LOCK")
    return locked(Path(path)) if path else nullcontext()
