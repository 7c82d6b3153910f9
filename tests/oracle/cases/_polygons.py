"""Polygons for NMS. Each shape is one run's, without the last axis."""

from __future__ import annotations

import numpy as np

from cases._boxes import _runs
from harness.inputs import Input


def _flat(corners: np.ndarray) -> np.ndarray:
    """From complex numbers."""
    return np.stack([corners.real, corners.imag], -1).reshape(*corners.shape[:-1], 2 * corners.shape[-1])


def _centres(random: np.random.RandomState, shape: tuple[int, ...], extent: float) -> np.ndarray:
    x, y = random.uniform(0, extent, (2, *shape, 1))
    return x + 1j * y


def rotated(*shapes: tuple[int, ...], extent: float = 40, turn: float = np.pi, seed: int = 0) -> Input:
    """Rectangles, as a rotated detector gives them."""
    random = np.random.RandomState(seed)
    arrays = []
    for shape in shapes:
        width, height = random.uniform(2, 12, (2, *shape, 1))
        upright = width * np.array([1, 1, -1, -1]) + 1j * height * np.array([1, -1, -1, 1])
        angles = random.uniform(-turn, turn, (*shape, 1))
        arrays.append(_flat(_centres(random, shape, extent) + upright * np.exp(1j * angles)))
    return _runs(arrays)


def stars(corners: int, *shapes: tuple[int, ...], extent: float = 25, seed: int = 0) -> Input:
    """Concave, and running either way round."""
    random = np.random.RandomState(seed)
    arrays = []
    for shape in shapes:
        steps = np.arange(corners) + random.uniform(0, 0.9, (*shape, corners))
        angles = 2 * np.pi * steps / corners * random.choice([-1, 1], (*shape, 1))
        reach = random.uniform(3, 14, angles.shape)
        arrays.append(_flat(_centres(random, shape, extent) + reach * np.exp(1j * angles)))
    return _runs(arrays)


def on_a_grid(*shapes: tuple[int, ...], seed: int = 0) -> Input:
    """Upright rectangles of whole numbers. Many share edges, are equal, are flat, or overlap by just 1/2."""
    random = np.random.RandomState(seed)
    arrays = []
    for shape in shapes:
        low = random.randint(0, 5, (*shape, 2))
        edges = np.concatenate([low, low + random.randint(0, 5, low.shape)], -1)
        arrays.append(edges[..., [0, 1, 2, 1, 2, 3, 0, 3]])
    return _runs(arrays)
