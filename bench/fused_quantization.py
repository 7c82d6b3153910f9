#!/usr/bin/env python3
"""Measures what --fuse-quantization gains in ONNX Runtime, and how far it moves the first output.

Usage: bench/fused_quantization.py MODEL... [--bin build/release/bin] [--runs 20]

It needs numpy and onnxruntime. The forms take turns, on one thread, and each gets its median CPU time.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime

FORMS = {"default": [], "float": ["--backend", "others"], "fused": ["--fuse-quantization"]}


def load(programs: Path, model: str, flags: list[str]) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "model.onnx")
        subprocess.run(
            [programs / "p2o-client", "convert", model, "-o", path, *flags], check=True, capture_output=True
        )
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def measure(programs: Path, model: str, runs: int) -> str:
    sessions = {form: load(programs, model, flags) for form, flags in FORMS.items()}
    random = np.random.default_rng(0)
    feed = {}
    for argument in sessions["default"].get_inputs():
        # A batch of one, and 96 for any other free length.
        shape = [n if isinstance(n, int) else 96 if axis else 1 for axis, n in enumerate(argument.shape)]
        feed[argument.name] = random.uniform(-1, 1, shape).astype("float32")
    results = {form: session.run(None, feed)[0] for form, session in sessions.items()}
    times: dict[str, list[float]] = {form: [] for form in FORMS}
    for _ in range(runs):
        for form, session in sessions.items():
            start = time.process_time()
            session.run(None, feed)
            times[form].append(time.process_time() - start)
    median = {form: statistics.median(each) for form, each in times.items()}
    moved = {
        form: (result - results["default"]).std() / results["default"].std()
        for form, result in results.items()
    }
    return (
        f"fused is {median['default'] / median['fused']:.2f} times as fast as the default, "
        f"and {median['float'] / median['fused']:.2f} times as fast as float; "
        f"it differs from the default by {moved['fused']:.1%}, and float does by {moved['float']:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="+")
    parser.add_argument(
        "--bin", type=Path, default=Path(__file__).resolve().parent.parent / "build/release/bin"
    )
    parser.add_argument("--runs", type=int, default=20)
    args = parser.parse_args()
    for model in args.models:
        print(f"{Path(model).name}: {measure(args.bin, model, args.runs)}")


if __name__ == "__main__":
    main()
