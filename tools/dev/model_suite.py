"""Runs the suite of real models in ../shared, through a server on loopback."""

import shlex
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dev.build import build
from dev.environments import python_environment
from dev.workspace import CACHE, ROOT, Failure, run

SUITE = ROOT.parent / "shared/tools/model-suite"


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_server(program: Path, log: Path) -> Iterator[str]:
    """Gives the server's address."""
    port, metrics_port = free_ports(2)
    address = f"127.0.0.1:{port}"
    command = [str(program), "--listen", address, "--metrics-listen", f"127.0.0.1:{metrics_port}"]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            deadline = time.monotonic() + 30
            while not is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise Failure(f"p2o-server did not start; see {log}")
                time.sleep(0.05)
            yield address
        finally:
            server.terminate()


def judge_fp16(python: Path, arguments: list[str]) -> None:
    places = {
        "client": build("release", "p2o-client") / "bin/p2o-client",
        "models": SUITE.parent.parent / "models",
        "work": CACHE.parent / "model-suite",  # The suite's own cache of prepared models.
    }
    options = [f"--{name}={path}" for name, path in places.items()]
    run(python, "-B", ROOT / "bench/fp16_models.py", *options, *arguments, PYTHONPATH=str(SUITE.parent))


def model_suite(arguments: list[str]) -> None:
    if not SUITE.exists():
        raise Failure(f"there is no model suite at {SUITE}")
    python = python_environment("model-suite") / "python"
    if "--fp16" in arguments:
        return judge_fp16(python, [word for word in arguments if word != "--fp16"])
    folder = build("release", "p2o-client", "p2o-server")
    client = shlex.quote(str(folder / "bin/p2o-client"))
    with running_server(folder / "bin/p2o-server", folder / "model-suite-server.log") as address:
        convert = f"{client} convert {{dir}} -o {{out}} --opset {{opset}} --server {address}"
        run(python, SUITE, "--convert", convert, *arguments)
