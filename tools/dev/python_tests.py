"""Tests the Python package and Paddle2ONNX's command line. Each suite has an environment of its own."""

import os

from dev.build import build
from dev.environments import python_environment
from dev.package import PACKAGES, make_packages
from dev.workspace import CONDA, ROOT, output, say, succeeds

SOURCE = ROOT / "client/python"
TESTS = ROOT / "tests/client/python"
DESCRIPTORS = SOURCE / "p2o_client/api.binpb"
DEFAULT_SUITES = ["types", "client", "paddle2", "paddle3"]
SUITES = [*DEFAULT_SUITES, "paddle2onnx", "paddlenlp", "paddlex", "pytorch", "packages", "git-url"]


def descriptors_are_fresh() -> bool:
    """They are committed, so that building the pure-Python wheel needs no protoc."""
    files = ["p2o/v1/converter_service.proto", "google/rpc/status.proto", "google/rpc/error_details.proto"]
    fresh = ROOT / "build" / DESCRIPTORS.name
    fresh.parent.mkdir(exist_ok=True)
    output("protoc", "-Iproto", f"-I{CONDA}/include", "--include_imports", f"-o{fresh}", *files)
    is_fresh = fresh.read_bytes() == DESCRIPTORS.read_bytes()
    if not is_fresh:
        say(f"proto/ has changed; run: cp {fresh.relative_to(ROOT)} {DESCRIPTORS.relative_to(ROOT)}")
    return is_fresh


def types_hold() -> bool:
    return succeeds(
        python_environment("lint") / "mypy", "--no-error-summary", "--python-version=3.10", SOURCE
    )


def pytest(group: str, folder: str, **variables: str) -> bool:
    # pytest is pure Python, so Paddle's environments borrow it, and stay free of gRPC.
    [borrowed] = python_environment("pytest").parent.glob("lib/*/site-packages")
    return succeeds(
        python_environment(group) / "python",
        *("-m", "pytest", "--quiet", "-p", "no:cacheprovider", TESTS / folder),
        PYTHONPATH=os.pathsep.join(map(str, (SOURCE, TESTS, borrowed))),
        P2O_CLIENT=str(build("release", "p2o-client", "p2o-server") / "bin/p2o-client"),
        P2O_SERVER="",
        **variables,
    )


def environments(*groups: str) -> dict[str, str]:
    return {f"P2O_ENV_{group.upper().replace('-', '_')}": str(python_environment(group)) for group in groups}


def passes(suite: str) -> bool:
    say(f"python: {suite}")
    match suite:
        case "types":
            return all([descriptors_are_fresh(), types_hold()])
        case "client":
            return pytest("python-client", "without_paddle")
        case "paddle2" | "paddle3":
            return pytest(suite, "with_paddle")
        case "paddle2onnx":
            peers = environments("paddle2onnx-106", "paddle2onnx-131", "paddle2onnx-210")
            return pytest("model-suite", "full/test_paddle2onnx.py", **peers)
        case "paddlenlp":
            return all(
                [pytest(suite, "full/test_export_nlp.py"), pytest(suite, "full/test_paddlenlp_bert.py")]
            )
        case "pytorch":
            return pytest(suite, "full/test_pytorch.py")
        case "paddlex":
            return pytest("consumer-paddlex", "full/test_paddlex.py")
        case "packages":
            make_packages()
            tools = environments("package", "paddle2", "paddle3")
            return pytest("pytest", "full/test_packages.py", P2O_PACKAGES=str(PACKAGES), **tools)
    return pytest("pytest", "full/test_git_url.py")


def python_results(suites: list[str]) -> dict[str, bool]:
    return {f"python {suite}": passes(suite) for suite in suites}
