"""Checks that the API still serves the callers of the last release."""

import tempfile
import tomllib
from pathlib import Path

from dev.workspace import CACHE, ROOT, Failure, capture, succeeds


def api_is_compatible(repository: Path = ROOT) -> bool:
    release = tomllib.loads((repository / "pyproject.toml").read_text())["tool"]["p2o"]["last-release"]
    with tempfile.TemporaryDirectory() as scratch:
        old = Path(scratch, "release.tar")
        if capture("git", "-C", repository, "archive", "-o", old, release, "buf.yaml", "proto").returncode:
            raise Failure(f"this clone lacks the last release, {release}; try git fetch --tags --unshallow")
        return succeeds("buf", "breaking", repository, "--against", old, BUF_CACHE_DIR=str(CACHE / "buf"))
