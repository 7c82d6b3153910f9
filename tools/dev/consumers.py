"""Feeds our output to other runtimes and toolkits, each in an environment of its own."""

import shutil
from pathlib import Path

from dev.build import build
from dev.environments import python_environment, requirements
from dev.model_suite import SUITE
from dev.workspace import CACHE, ROOT, digest, locked, output, say, succeeds

TESTS = ROOT / "tests/consumers"
LIGHT = ["openvino", "opencv", "opencv4", "rapidocr", "paddlex"]
CONSUMERS = [*LIGHT, "rknn", "tensorrt"]


def small_models() -> Path:
    script = TESTS / "make_small_models.py"
    folder = CACHE / "consumers" / digest(script.read_text(), *requirements("paddle3"))[:8]
    stamp = folder / ".p2o-complete"
    with locked(folder.with_suffix(".lock")):
        if not stamp.exists():
            shutil.rmtree(folder, ignore_errors=True)
            output(python_environment("paddle3") / "python", script, folder)
            stamp.touch()
    return folder


def passes(consumer: str) -> bool:
    variables = {
        "P2O_CLIENT": str(build("release", "p2o-client") / "bin/p2o-client"),
        "P2O_SMALL_MODELS": str(small_models()),
        "P2O_SUITE_CACHE": str(CACHE.parent / "model-suite"),
        "PADDLE_PDX_CACHE_HOME": str(CACHE / "paddlex"),
        "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
    }
    if consumer == "rapidocr" and SUITE.exists():
        variables["P2O_PADDLE2ONNX"] = str(python_environment("paddle2onnx-210") / "paddle2onnx")
    python = python_environment(f"consumer-{consumer}") / "python"
    say(f"consumer {consumer}")
    module = TESTS / f"test_{consumer.removesuffix('4')}.py"
    return succeeds(python, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", module, **variables)


def consumer_results(consumers: list[str]) -> dict[str, bool]:
    return {consumer: passes(consumer) for consumer in consumers}
