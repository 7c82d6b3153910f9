"""Converts each float model of ../shared with --fp16, and judges the result. Run it as `./dev models --fp16`.

Every model must pass ONNX's checker and run in ONNX Runtime. One that is nearly all float32 weights must
shrink to 55%. One with trained weights must stay within 0.05 of Paddle under `verify --half`.
"""

import argparse
import fnmatch
import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from model_suite.case import Case, make_input

MOST_SIZE = 0.55
DOMINANT_WEIGHTS = 0.95
# Their trained weights do not stay within the tolerance in float16. docs/fp16.md names the layers.
SENSITIVE = {"ppocr-mobile-v2-cls", "ppocr-mobile-v2-det", "ppocr-v3-det"}


class Fault(Exception):
    pass


def call(client: Path, *words: str | Path) -> Any:
    """The client's JSON, unless it failed without a result."""
    done = subprocess.run([client, *words, "--json"], capture_output=True, text=True)
    result = json.loads(done.stdout or '{"problems": []}')
    if "problems" in result:
        raise Fault(f"{words[0]}: {' '.join(done.stderr.split())}")
    return result


def float32_share(path: Path) -> float:
    weights = onnx.load(path).graph.initializer
    size: int = sum(4 * math.prod(each.dims) for each in weights if each.data_type == onnx.TensorProto.FLOAT)
    return size / path.stat().st_size


def check_and_run(case: Case, model: Path, recording: Path) -> None:
    """Also saves the inputs beside Paddle's outputs, for `verify`."""
    arrays = dict(np.load(case.folder / "expected.npz"))
    try:
        onnx.checker.check_model(model, full_check=True)
        session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
        for number, run in enumerate(case.spec["runs"]):
            keys = {name: f"run{number}.in.{name}" for name in run["inputs"]}
            arrays |= {key: make_input(key, run["inputs"][name], arrays) for name, key in keys.items()}
            session.run(None, {name: arrays[key] for name, key in keys.items()})
    except Exception as error:  # Neither library has a base class for its errors.
        raise Fault(" ".join(str(error).split())) from error
    np.savez(recording, **arrays)


def culprit(verification: Any) -> str:
    if overflow := verification.get("overflow"):
        return f"overflow at {overflow['node']}"
    drift = verification.get("first_drift")
    return f"drift from {drift['node']}" if drift else ""


def rounding_error(case: Case, verification: Any) -> float:
    """A detector's count of boxes changes with each box on a threshold, so the boxes are judged instead."""
    kinds = case.spec["compare"]
    pairs = zip(verification["outputs"], kinds * len(case.spec["runs"]), strict=True)
    return max(float(output["error"]) for output, kind in pairs if kind != "exact" or "boxes" not in kinds)


def judge(case: Case, options: argparse.Namespace, scratch: Path, facts: list[str]) -> str:
    verdict = "pass"
    wide, half, recording = scratch / "float32.onnx", scratch / "float16.onnx", scratch / "io.npz"
    convert = ["convert", case.prepare(options.work), "--opset", options.opset]
    before = call(options.client, *convert, "-o", wide)
    after = call(options.client, *convert, "-o", half, "--fp16")
    size = half.stat().st_size / wide.stat().st_size
    is_dominated = float32_share(wide) >= DOMINANT_WEIGHTS
    facts.append(f"size {size:4.0%}{' ' if is_dominated else '*'}")
    facts.append(f"casts {after['node_count'] - before['node_count']:3}")
    facts.append(f"kept {after['fp16']['float32_nodes']:4} of {before['node_count']:4}")
    check_and_run(case, half, recording)
    is_trained = not (case.folder / "weights.json").exists()
    if is_trained or options.seeded:
        verification = call(options.client, "verify", half, "--against", recording, "--half")
        error = rounding_error(case, verification)
        facts += [f"{'trained' if is_trained else 'seeded '} error {error:<7.2g}", culprit(verification)]
        if is_trained and error > verification["tolerance"]:
            if case.name not in SENSITIVE or math.isinf(error):
                raise Fault("it is not within the tolerance")
            verdict = "KNOWN"
    if is_dominated and size > MOST_SIZE:
        raise Fault("it is too large")
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser("./dev models --fp16", description=__doc__)
    parser.add_argument("--client", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--models", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", action="append", metavar="GLOB", help="only the models whose name matches")
    parser.add_argument("--opset", default="17", metavar="N")
    parser.add_argument("--seeded", action="store_true", help="also show the error of untrained models")
    options = parser.parse_args()
    onnxruntime.set_default_logger_severity(4)
    options.work.mkdir(parents=True, exist_ok=True)

    cases = [
        case
        for case in (Case(file.parent) for file in sorted(options.models.glob("*/case.json")))
        if "quantized" not in case.tags and any(fnmatch.fnmatch(case.name, g) for g in options.only or ["*"])
    ]
    if not cases:
        parser.error("no model matches")
    verdicts: Counter[str] = Counter()
    for case in cases:
        facts: list[str] = []
        try:
            with tempfile.TemporaryDirectory() as scratch:
                verdict = judge(case, options, Path(scratch), facts)
        except Fault as fault:
            verdict = "FAIL"
            facts.append(str(fault))
        verdicts[verdict] += 1
        print(f"{verdict:5} {case.name:32} {' '.join(facts)}".rstrip(), flush=True)
    print(f"{verdicts['pass']} passed, {verdicts['KNOWN']} known to be sensitive, {verdicts['FAIL']} failed")
    print("A star marks a size that weights do not dominate.")
    return 1 if verdicts["FAIL"] else 0


if __name__ == "__main__":
    sys.exit(main())
