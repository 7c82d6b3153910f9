"""Runs models for tests/oracle/runtime_process.cc, until its input ends. Usage: serve.py RUNTIME

in_RUNTIME.py has `load(model, outputs, optimize)`, which gives a function from inputs by name to outputs in
order. uint16 stands for bfloat16, as in Paddle.

Standard input is a socket. A message is a list of fields, each after its length in 8 bytes.
  Request: the recording's folder, the model, "optimize" or "", and the outputs' names, each ended by a zero.
  Reply:   what failed or "", and then the runs and their bytes as in `recording.json` and `tensors.bin`.
"""

import importlib
import json
import resource
import signal
import socket
import sys
from collections.abc import Iterator
from io import BufferedRWPair
from pathlib import Path
from typing import Any

import numpy as np

# For one model. Both timers end the process. The first holds however busy the machine is.
PROCESSOR_SECONDS = 20
SECONDS = 200
MEMORY = 8 << 30


def receive(stream: BufferedRWPair) -> bytes:
    length = stream.read(8)
    if not length:
        sys.exit()
    return stream.read(int.from_bytes(length, sys.byteorder))


def send(stream: BufferedRWPair, *fields: bytes) -> None:
    for field in fields:
        stream.write(len(field).to_bytes(8, sys.byteorder) + field)
    stream.flush()


def recorded_inputs(folder: Path) -> Iterator[dict[str, np.ndarray]]:
    data = (folder / "tensors.bin").read_bytes()

    def read(tensor: dict[str, Any]) -> np.ndarray:
        own = data[tensor["offset"] :][: tensor["size"]]
        return (
            np.frombuffer(own, tensor["dtype"].replace("bfloat16", "uint16")).reshape(tensor["shape"]).copy()
        )

    for run in json.loads((folder / "recording.json").read_text())["runs"]:
        yield {tensor["name"]: read(tensor) for tensor in run["inputs"]}


def answer(runtime: Any, folder: Path, model: bytes, optimize: bool, outputs: list[str]) -> list[bytes]:
    data = bytearray()

    def describe(name: str, array: np.ndarray) -> dict[str, Any]:
        dtype = array.dtype.name.replace("uint16", "bfloat16")
        offset = len(data)
        data.extend(array.tobytes())
        return {"name": name, "dtype": dtype, "shape": array.shape, "offset": offset, "size": array.nbytes}

    runs = []
    step = "it does not load"
    try:
        run = runtime.load(model, outputs, optimize)
        for number, feeds in enumerate(recorded_inputs(folder), 1):
            step = f"run {number} fails"
            runs.append([describe(*each) for each in zip(outputs, run(feeds), strict=True)])
    except Exception as error:
        return [f"{step}: {str(error).strip()}".encode(errors="replace"), b"", b""]
    return [b"", json.dumps(runs).encode(), bytes(data)]


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    runtime = importlib.import_module(f"in_{sys.argv[1]}")
    stream = socket.socket(fileno=0).makefile("rwb")
    send(stream, b"ready")
    while True:
        folder, model, optimize, names = (receive(stream) for _ in range(4))
        signal.setitimer(signal.ITIMER_PROF, PROCESSOR_SECONDS)
        signal.alarm(SECONDS)
        reply = answer(runtime, Path(folder.decode()), model, bool(optimize), names.decode().split("\0")[:-1])
        signal.alarm(0)
        send(stream, *reply)


if __name__ == "__main__":
    main()
