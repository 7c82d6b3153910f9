"""Runs a saved model in Paddle on seeded inputs, and writes what `p2o-client verify` compares with.

Usage: record_outputs.py PATH_PREFIX IO.npz
"""

import sys
from typing import Any

import numpy as np
import paddle

FREE_LENGTHS = {2: [2, 16], 4: [2, 3, 48, 224]}  # By rank: tokens, or images.


def draw(variable: Any, random: Any) -> Any:
    declared = zip(variable.shape, FREE_LENGTHS[len(variable.shape)], strict=True)
    shape = [free if length < 0 else length for length, free in declared]
    if "int64" in str(variable.dtype).lower():
        return random.randint(0, 2 if "type" in variable.name else 30000, shape, np.int64)
    return random.uniform(-1, 1, shape).astype(np.float32)


def main(prefix: str, recording: str) -> None:
    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, names, fetched = paddle.static.load_inference_model(prefix, executor)
    variables = {each.name: each for each in program.list_vars() if getattr(each, "has_name", True)}
    random = np.random.RandomState(0)
    inputs = {name: draw(variables[name], random) for name in names}
    outputs = executor.run(program, feed=inputs, fetch_list=fetched)
    arrays = {f"input/{name}": array for name, array in inputs.items()}
    np.savez(recording, **arrays, **{f"output{index}": array for index, array in enumerate(outputs)})


if __name__ == "__main__":
    main(*sys.argv[1:])
