#!/usr/bin/env python3
"""Times ONNX Runtime on real models with the large operators, and at the last opset that writes them out.

It needs numpy, onnxruntime and the model suite, and measures as runtime_speed.py does.

Usage: bench/large_operators.py [--bin build/release/bin] [--rounds 30] [MODEL...]
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from runtime_speed import ROOT, SHARED, load, measure, output_of


class Workload(NamedTuple):
    suite: str
    opset: int  # The first with the operators.
    shapes: list[list[int]]  # Of the inputs. The last one repeats.


LLAMA_STEP = [[1, 1], [1, 61], [1, 1], [1, 60, 2, 8]]
MODELS = {
    "bert-base": Workload("models", 23, [[1, 128]]),
    "ernie-3.0-mini": Workload("models", 23, [[1, 128]]),
    "pir-gpt-tiny": Workload("models", 23, [[1, 128]]),
    "pir-ppocr-v5-mobile-rec": Workload("models", 23, [[1, 3, 48, 320]]),
    "pir-swin-tiny": Workload("models", 23, [[1, 3, 224, 224]]),
    "pir-ocr-svtr-stn": Workload("zoo", 23, [[1, 3, 64, 256]]),
    "pir-nlp-llama-kv-cache": Workload("zoo", 23, LLAMA_STEP),
    "pir-det-centernet-dla": Workload("zoo", 23, [[1, 2], [1, 3, 256, 256], [1, 2]]),
}


def make_inputs(session: Any, shapes: list[list[int]]) -> dict[str, Any]:
    random = np.random.RandomState(0)
    inputs = {}
    for number, each in enumerate(session.get_inputs()):
        shape = shapes[min(number, len(shapes) - 1)]
        is_real = each.type == "tensor(float)"
        inputs[each.name] = random.rand(*shape).astype(np.float32) if is_real else np.ones(shape, np.int64)
    return inputs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(MODELS)} (default: all)")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/release/bin")
    parser.add_argument("--rounds", type=int, default=30)
    args = parser.parse_args()
    if unknown := set(args.models) - set(MODELS):
        parser.error(f"no shapes are listed for {', '.join(sorted(unknown))}")

    print(f"{'median CPU ms':24} {'large':>8} {'written out':>12} {'ratio':>6}  quartiles")
    for name in args.models or MODELS:
        suite, opset, shapes = MODELS[name]
        prepare: list[str | Path] = [
            SHARED / "tools/model-suite",
            "--prepare-only",
            "--cases",
            SHARED / suite,
        ]
        folder = output_of(sys.executable, *prepare, "--only", name)
        sessions = []
        with tempfile.TemporaryDirectory() as scratch:
            for asked in (opset, opset - 1):
                path = Path(scratch) / f"{asked}.onnx"
                output_of(args.bin / "p2o-client", "convert", folder, "-o", path, "--opset", str(asked))
                sessions.append(load(path))
        large, written_out = sessions
        print(f"{name:24} {measure(large, written_out, make_inputs(large, shapes), args.rounds)}", flush=True)


if __name__ == "__main__":
    main()
