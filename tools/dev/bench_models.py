"""The models that `./dev bench` converts: the suite's at ../shared, or else networks that Paddle exports."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from dev.environments import python_environment
from dev.model_suite import SUITE
from dev.workspace import CACHE, ROOT, digest, output, say

TWINS = ["bert-base", "pir-bert-base", "resnet50", "pir-resnet50"]
FROM_SUITE = [*TWINS, "ppocr-v4-rec", "pir-ppocr-v5-mobile-rec"]
EXPORTED = [*TWINS, "mobilenet-v3", "pir-mobilenet-v3"]


@dataclass(frozen=True)
class Model:
    name: str
    graph: Path

    @property
    def folder(self) -> Path:
        return self.graph.parent

    @property
    def weights(self) -> Path:
        return self.graph.with_suffix(".pdiparams")

    @property
    def megabytes(self) -> float:
        return self.weights.stat().st_size / 1e6

    def recording(self) -> Path:
        """Inputs, and the outputs that Paddle gives for them."""
        script = ROOT / "bench/record_outputs.py"
        key = digest(str(self.graph), str(self.weights.stat().st_mtime_ns), script.read_text())
        path = CACHE / "bench" / f"{self.name}-{key[:8]}.npz"
        if not path.exists():
            say(f"running {self.name} in Paddle")
            path.parent.mkdir(exist_ok=True)
            draft = path.with_suffix(".draft.npz")
            output(paddle_for(self.name), "-B", script, self.graph.with_suffix(""), draft)
            draft.rename(path)
        return path


def paddle_for(name: str) -> Path:
    """The Paddle beside the peer of that format, which can then read what it saves."""
    return python_environment("paddle2onnx-210" if name.startswith("pir-") else "paddle2onnx-131") / "python"


def exported(name: str) -> Path:
    script = ROOT / "bench/export_model.py"
    folder = CACHE / "bench" / f"{name}-{digest(script.read_text())[:8]}"
    if not folder.exists():
        say(f"exporting {name}")
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        output(paddle_for(name), "-B", script, name.removeprefix("pir-"), draft)
        draft.rename(folder)
    return folder


def prepared(name: str) -> Path:
    python = python_environment("model-suite") / "python"
    return Path(output(python, "-B", SUITE, "--prepare-only", "--only", name).strip())


def bench_models(own: bool) -> list[Model]:
    names, make = (EXPORTED, exported) if own or not SUITE.exists() else (FROM_SUITE, prepared)
    return [
        Model(name, next(make(name).glob("*.json" if name.startswith("pir-") else "*.pdmodel")))
        for name in names
    ]
