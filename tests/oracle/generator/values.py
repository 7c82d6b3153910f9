"""The lengths and elements that a program's inputs have in each of its runs."""

from __future__ import annotations

from enum import IntEnum
from random import Random

import numpy as np


class Run(IntEnum):
    ORDINARY = 0
    SMALL_NUMBERS = 1  # At other lengths, with many ties and zeros.
    EXTREME_NUMBERS = 2
    EXTREME_LENGTHS = 3


EXTREME_FLOATS = [
    [12.0, 17.0, 20.0, 30.0, 50.0],
    [20.0, 60.0, 87.0, 90.0, 110.0, 750.0],
    [0.0, 1e-4, 1e-7, 1e-12, 1e-20, 1e-30],
    [255.0, 256.0, 7e4, 2.0**23 + 1, 2.0**24, 2.0**31, 1e10],
    [1e19, 1e30, 3e38],
    [np.inf],
]
EXTREME_INTEGERS = [
    [127, 128, 255, 256, 2**15, 46341],
    [2**24 + 1, 2**30 + 1, 2**31 - 1, 2**31],
    [2**31, 2**32, 2**32 + 1, 2**40 + 3],
    [2**53 + 1, 2**62 + 1, 2**63 - 1],
]


def draw_lengths(random: Random, is_free: bool, least: int = 1) -> tuple[int, ...]:
    """One axis's length in each run. The first two are at least `least`."""
    length = least + random.choice([0, 1, 1, 2, 2, 3, 3, 5])
    if not is_free:
        return (length,) * len(Run)
    other = random.choice([n for n in range(least, least + 6) if n != length])
    return length, other, random.choice([1, length, length]), random.choice([1, 1, length])


def draw_array(random: Random, run: Run, shape: tuple[int, ...], dtype: str) -> np.ndarray:
    """Takes one number from `random`, whatever the shape."""
    numbers = np.random.RandomState(random.getrandbits(32))
    if dtype == "bool":
        return np.array(numbers.random_sample(shape) < numbers.choice([0, 0.5, 0.5, 0.5, 0.5, 1]))
    is_float = "float" in dtype
    if run == Run.SMALL_NUMBERS:
        array = numbers.choice([-2.5, -2, -1, -1, -0.5, 0, 0, 0.5, 1, 1, 1.5, 2, 3], shape)
    elif is_float:
        array = np.round(numbers.uniform(-3, 3, shape), 3)
    else:
        array = numbers.randint(-9, 10, shape, "int64")
    array = np.array(array, "float64" if is_float else "int64")
    if run == Run.EXTREME_NUMBERS:
        themes = EXTREME_FLOATS if is_float else EXTREME_INTEGERS
        extremes = numbers.choice(themes[numbers.randint(len(themes))], shape) * numbers.choice(
            [-1, 1], shape
        )
        array = np.where(numbers.random_sample(shape) < 0.4, extremes, array)
    return array.astype(dtype)


def draw_indices(random: Random, shape: tuple[int, ...], bound: int, dtype: str) -> np.ndarray:
    numbers = np.random.RandomState(random.getrandbits(32))
    return np.array(numbers.randint(0, max(bound, 1), shape, "int64"), dtype)
