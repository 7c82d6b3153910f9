"""Runs tests/deploy, which uses the server as callers and operators do."""

import os
import shutil

from dev.build import build
from dev.environments import python_environment
from dev.workspace import ROOT, Failure, run, say, succeeds

TESTS = ROOT / "tests/deploy"
QUICK_PARTS = ["breaking", "caller", "clients", "released"]  # They need no large install.
DEBIAN_PACKAGES = {"image": ["buildah", "mmdebstrap"], "nginx": ["nginx"]}  # Each has a program of its name.


def has_programs(part: str) -> bool:
    path = f"{os.environ['PATH']}:/usr/sbin"
    if absent := [name for name in DEBIAN_PACKAGES.get(part, []) if not shutil.which(name, path=path)]:
        say(f"the deployment part {part} cannot run; first run: sudo apt-get install {' '.join(absent)}")
    return not absent


def record_names() -> None:
    build("release", "p2o-client", "p2o-server")
    run(python_environment("deploy") / "python", "-B", TESTS / "public_names.py")


def deployment_passes(parts: list[str]) -> bool:
    """No parts means all of them."""
    known = sorted(path.stem.removeprefix("test_") for path in TESTS.glob("test_*.py"))
    if unknown := set(parts) - set(known):
        raise Failure(f"there is no part {', '.join(sorted(unknown))}; the parts are {', '.join(known)}")
    build("release", "p2o-client", "p2o-server")
    runnable = list(filter(has_programs, parts or known))
    if "image" in runnable:
        # The image's build shares this cache, and lacks this machine's certificates.
        python_environment("package")
    files = [TESTS / f"test_{part}.py" for part in runnable]
    pytest = python_environment("deploy") / "pytest", "--quiet", "-p", "no:cacheprovider"
    return bool(files) and succeeds(*pytest, *files) and runnable == (parts or known)
