#!/usr/bin/env python3
"""Times ONNX Runtime on our output and on Paddle2ONNX's, for real models of several families.

It needs numpy, onnxruntime and the model suite. Both files run in turn on one thread, and CPU time is taken,
so other load on the machine matters little. Their outputs must agree.

Usage: bench/runtime_speed.py --paddle2onnx PROGRAM [--bin build/release/bin] [--rounds 30] [MODEL...]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
OPSET = "16"
# The shape of each model's inputs, but for those that are listed by name.
MODELS = {
    "resnet50": [1, 3, 224, 224],
    "ppocr-v4-det": [1, 3, 640, 640],
    "pir-ppocr-v5-mobile-rec": [1, 3, 48, 320],
    "picodet-lcnet-1.5x-416": [1, 3, 640, 640],
    "bisenetv2": [1, 3, 512, 512],
    "ernie-3.0-mini": [1, 128],
}
NAMED_INPUTS = {"scale_factor": np.ones([1, 2], np.float32)}


def output_of(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"{command[0]} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout.strip()


def convert_both(name: str, client: Path, paddle2onnx: Path, scratch: Path) -> list[Path]:
    folder = output_of(sys.executable, SHARED / "tools/model-suite", "--prepare-only", "--only", name)
    case = json.loads((SHARED / "models" / name / "case.json").read_text())
    ours, theirs = scratch / "ours.onnx", scratch / "theirs.onnx"
    output_of(client, "convert", folder, "-o", ours, "--opset", OPSET)
    files = ["-m", folder, "-mf", case["model"], "-pf", case["params"], "-s", str(theirs)]
    # Its default optimiser runs pip. That only folds constants, as ONNX Runtime does on loading.
    output_of(paddle2onnx, *files, "--opset_version", OPSET, "--optimize_tool", "None")
    return [ours, theirs]


def load(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def make_inputs(session: Any, shape: list[int]) -> dict[str, Any]:
    random = np.random.RandomState(0)
    drawn = {
        "tensor(float)": random.uniform(-1, 1, shape).astype(np.float32),
        "tensor(int64)": random.randint(1, 3, shape, np.int64),
    }
    return {each.name: NAMED_INPUTS.get(each.name, drawn[each.type]) for each in session.get_inputs()}


def seconds(session: Any, inputs: dict[str, Any]) -> float:
    start = time.process_time()
    session.run(None, inputs)
    return time.process_time() - start


def measure(ours: Any, theirs: Any, inputs: dict[str, Any], rounds: int) -> str:
    first, second = (np.sort(each.run(None, inputs)[0], axis=None) for each in (ours, theirs))
    if first.shape != second.shape or np.mean(np.abs(first - second) > 1e-3 * np.ptp(second)) > 0.01:
        return "the outputs differ"
    pairs = []
    for number in range(rounds):
        step = -1 if number % 2 else 1  # Each goes first in turn.
        pairs.append([seconds(each, inputs) for each in [ours, theirs][::step]][::step])
    our_time, their_time = (1e3 * statistics.median(times) for times in zip(*pairs, strict=True))
    low, middle, high = statistics.quantiles(a / b for a, b in pairs)
    return f"{our_time:8.1f} {their_time:12.1f} {middle:6.2f}  {low:.2f} to {high:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"of {', '.join(MODELS)} (default: all)")
    parser.add_argument("--paddle2onnx", type=Path, required=True, help="the program, of version 2")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/release/bin")
    parser.add_argument("--rounds", type=int, default=30)
    args = parser.parse_args()
    if unknown := set(args.models) - set(MODELS):
        parser.error(f"no shapes are listed for {', '.join(sorted(unknown))}")

    print(f"{'median CPU ms':24} {'p2o':>8} {'Paddle2ONNX':>12} {'ratio':>6}  quartiles")
    for name in args.models or MODELS:
        with tempfile.TemporaryDirectory() as scratch:
            paths = convert_both(name, args.bin / "p2o-client", args.paddle2onnx, Path(scratch))
            ours, theirs = map(load, paths)
        print(f"{name:24} {measure(ours, theirs, make_inputs(ours, MODELS[name]), args.rounds)}", flush=True)


if __name__ == "__main__":
    main()
