"""Paddle models, each with one run by Paddle: our small ones, and the real ones of ../shared."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"

TEXT_DETECTORS = ["small-det", "ppocr-v3-det", "ppocr-v4-det", "pir-ppocr-v5-mobile-det"]
CLASSIFIERS = ["small-cls", "ppocr-mobile-v2-cls", "pir-pplcnet-x1.0-doc-ori"]
TEXT_RECOGNIZERS = ["small-rec", "ppocr-mobile-v2-rec-es-crnn", "ppocr-v4-rec", "pir-ppocr-v5-mobile-rec"]
OCR = [*TEXT_DETECTORS, *CLASSIFIERS, *TEXT_RECOGNIZERS]
YOLOE = ["small-yoloe", "pir-ppyoloe-plus-s"]
QUANTIZED = ["mobilenetv2-tiny-ptq-qdq-2.6"]


@dataclass(frozen=True)
class Tolerance:
    error: float  # As a share of the range of Paddle's values.
    strays: float = 0  # The share of values that may lie beyond it.
    rounding: float = 0  # A relative error that does not count.

    def check(self, errors):
        strays = np.mean(~(errors <= self.error))
        summary = (
            f"largest error {errors.max():.2g}, mean {errors.mean():.2g}, {strays:.2%} above {self.error}"
        )
        print(summary)
        assert np.isfinite(errors).all() and strays <= self.strays, summary


SINGLE = Tolerance(1e-3)


@dataclass
class Model:
    folder: Path
    inputs: dict
    # Paddle's first output. Of a large one, `values` holds only every `stride`-th element.
    values: np.ndarray
    shape: tuple
    stride: int = 1

    @property
    def fixed_shapes(self):
        """The flags that fix each input at the recorded run's shape."""
        return [f"--input-shape={name}={','.join(map(str, x.shape))}" for name, x in self.inputs.items()]

    def assert_gives(self, output, within=SINGLE):
        assert output.shape == self.shape
        expected = self.values.ravel()
        errors = np.abs(output.ravel()[:: self.stride] - expected) - within.rounding * np.abs(expected)
        within.check(errors.clip(0) / np.ptp(expected))

    def assert_finds(self, boxes, scores, within=SINGLE):
        """Each row of Paddle's table, [class, score, box], must be among the candidates before NMS."""
        assert boxes.shape == (1, scores.shape[2], 4)
        assert len(self.values) >= 10
        size = np.ptp(self.values[:, 2:])
        errors = []
        for row in self.values:
            box_errors = np.abs(boxes[0] - row[2:]).max(axis=1) / size
            score_errors = np.abs(scores[0, int(row[0])] / row[1] - 1)
            errors.append(np.maximum(box_errors, score_errors).min())
        within.check(np.array(errors))


def small_model(name):
    folder = Path(os.environ["P2O_SMALL_MODELS"], name)
    values = np.load(folder / "outputs.npz")["arr_0"]
    return Model(folder, dict(np.load(folder / "inputs.npz")), values, values.shape)


def real_model(name):
    if not (SHARED / "models").is_dir():
        pytest.skip("there is no model suite")
    sys.path.append(str(SHARED / "tools"))
    from model_suite.case import Case, make_input

    case = Case(SHARED / "models" / name)
    stored = np.load(case.folder / "expected.npz")
    inputs = {
        name: make_input(f"run0.in.{name}", spec, stored)
        for name, spec in case.spec["runs"][0]["inputs"].items()
    }
    values = stored["run0.out0"]
    shape = tuple(stored.get("run0.out0.shape", values.shape))
    folder = case.prepare(Path(os.environ["P2O_SUITE_CACHE"]))
    return Model(folder, inputs, values, shape, int(stored.get("run0.out0.stride", 1)))


def load(name):
    return small_model(name) if name.startswith("small-") else real_model(name)


def on(*names):
    """Runs a test on each of these models, as its `model`."""
    return pytest.mark.parametrize("model", names, indirect=True)
