"""Inputs for the detection operators."""

from __future__ import annotations

import numpy as np

from harness import Values
from harness.inputs import Input


def _runs(arrays: list[np.ndarray]) -> Input:
    spec = Values(arrays[0].astype("float32"))
    for array in arrays[1:]:
        spec = spec.then(array.astype("float32"))
    return spec


def boxes(*shapes: tuple[int, ...], extent: float = 30, smallest: float = 0.15, seed: int = 0) -> Input:
    """Upright boxes that often overlap. Each shape is one run's, without the last axis."""
    random = np.random.RandomState(seed)
    arrays = []
    for shape in shapes:
        low = random.uniform(0, 0.5, (*shape, 2))
        arrays.append(extent * np.concatenate([low, low + random.uniform(smallest, 0.6, low.shape)], -1))
    return _runs(arrays)


def scores(*shapes: tuple[int, ...], gains: list = (), seed: int = 1) -> Input:
    """Distinct scores in (0, 1). For each run, `gains` has a factor, or one for each image."""
    random = np.random.RandomState(seed)
    arrays = []
    for run, shape in enumerate(shapes):
        size = int(np.prod(shape))
        gain = np.reshape(gains[run] if gains else 1, (-1,) + (1,) * (len(shape) - 1))
        arrays.append((random.permutation(size).reshape(shape) + 0.5) / size * gain)
    return _runs(arrays)


def counts(*runs: list[int]) -> Input:
    """The number of boxes of each image."""
    return _runs([np.array(run) for run in runs]).astype("int32")
