"""Numbers and inputs that the modules on arithmetic share."""

from harness import Values

NAN = float("nan")
INF = float("inf")
SPECIAL = [-INF, -2.5, -1.0, -0.0, 0.0, 0.5, 1.0, 3.0, INF, NAN]


def pairs(numbers, dtype="", right=None):
    """Inputs x and y of one shape that hold every pair of the numbers."""
    right = right or numbers
    return {
        "x": Values([x for x in numbers for _ in right], dtype),
        "y": Values([y for _ in numbers for y in right], dtype),
    }


def each(*functions):
    """A program that gives its inputs to every function."""
    return lambda *inputs: [function(*inputs) for function in functions]
