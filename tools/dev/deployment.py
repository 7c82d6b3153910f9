"""Runs tests/deploy, which uses the server as callers and operators do."""

from dev.build import build
from dev.environments import python_environment
from dev.workspace import ROOT, Failure, succeeds

TESTS = ROOT / "tests/deploy"
QUICK_PARTS = ["breaking", "caller"]  # They need no large install.


def deployment_passes(parts: list[str]) -> bool:
    """No parts means all of them."""
    known = sorted(path.stem.removeprefix("test_") for path in TESTS.glob("test_*.py"))
    if unknown := set(parts) - set(known):
        raise Failure(f"there is no part {', '.join(sorted(unknown))}; the parts are {', '.join(known)}")
    build("release", "p2o-client", "p2o-server")
    if "image" in (parts or known):
        # The image's build shares this cache, and lacks this machine's certificates.
        python_environment("package")
    files = [TESTS / f"test_{part}.py" for part in parts or known]
    return succeeds(python_environment("deploy") / "pytest", "--quiet", "-p", "no:cacheprovider", *files)
