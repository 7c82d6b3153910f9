"""Boxes on which ways to measure an overlap disagree."""

from __future__ import annotations

import numpy as np

from harness import Values
from harness.inputs import Input


def odd_boxes(*shapes: tuple[int, ...], inverted: bool = True) -> Input:
    """Small boxes on a grid of quarters, so that many touch or are flat. Each shape is one run's."""
    random = np.random.RandomState(0)
    arrays = []
    for shape in shapes:
        low = random.randint(0, 9, (*shape, 2))
        high = low + random.choice([-2, 0, 0, 1, 1, 3, 7] if inverted else [0, 0, 1, 1, 3, 7], low.shape)
        arrays.append((np.concatenate([low, high], -1) / 4).astype("float32"))
    spec = Values(arrays[0])
    for array in arrays[1:]:
        spec = spec.then(array)
    return spec
