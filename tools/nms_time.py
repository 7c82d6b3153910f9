"""Compares the processor time of a detector's NMS with that of the network before it.

Usage: nms_time.py WHOLE.onnx CUT.onnx SIZE SCORE_THRESHOLD NMS_TOP_K
CUT.onnx is the same model with `--nms none`. Needs numpy and onnxruntime.
"""

from __future__ import annotations

import sys
import time

import numpy as np
import onnxruntime

ROUNDS = 5


def main(whole: str, cut: str, size: int, threshold: float, top_k: int) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    sessions = [onnxruntime.InferenceSession(path, options) for path in (whole, cut)]
    patches = np.random.default_rng(0).standard_normal((1, 3, size // 8, size // 8), np.float32)
    inputs = {
        "image": patches.repeat(8, 2).repeat(8, 3),
        "im_shape": np.full((1, 2), size, np.float32),
        "scale_factor": np.ones((1, 2), np.float32),
    }
    seconds = np.zeros((ROUNDS + 1, 2))
    results = {}
    for row in seconds:
        for column, session in enumerate(sessions):
            start = time.process_time()
            results[column] = session.run(None, {x.name: inputs[x.name] for x in session.get_inputs()})
            row[column] = time.process_time() - start
    total, network = 1000 * np.median(seconds[1:], axis=0)
    candidates = np.minimum((results[1][1] > threshold).sum(-1), top_k).sum()
    print(f"{candidates} candidates, {len(results[0][0])} kept")
    print(f"network {network:.0f} ms, NMS {total - network:.0f} ms, ratio {total / network - 1:.2f}")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4]), int(sys.argv[5]))
