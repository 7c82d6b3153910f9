#!/usr/bin/env python3
"""Measures peak resident size and time for one model: the client alone, then client and server over gRPC.

Usage: bench/peak_memory.py MODEL [--bin build/release/bin] [--runs 3]
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent.parent / "build/release/bin"


def wait_for_peak(process: subprocess.Popen[str]) -> float:
    """Waits for the process to succeed, and gives its peak resident size in MiB."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{process.args!r} exited with {process.returncode}")
    return usage.ru_maxrss / 1024


class Server:
    """A p2o-server on a free loopback port, for a `with` statement."""

    def __init__(self, programs: Path, *flags: str) -> None:
        command = [
            str(programs / "p2o-server"),
            "--listen=127.0.0.1:0",
            "--metrics-listen=off",
            "--isolation=thread",  # So that one process holds both the transfer and the job.
            "--log-level=info",
        ]
        with tempfile.NamedTemporaryFile() as log:
            self.process = subprocess.Popen([*command, *flags], stderr=log, text=True)
            while not (address := re.search(r'"listen":"(.+?)"', Path(log.name).read_text())):
                if self.process.poll() is not None:
                    sys.exit(Path(log.name).read_text())
                time.sleep(0.01)
        self.address = address[1]

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()

    def stop(self) -> float:
        """Gives its peak resident size in MiB."""
        self.process.terminate()
        return wait_for_peak(self.process)


def run_client(programs: Path, model: Path, output: Path, server: str) -> tuple[float, float]:
    """Gives the peak resident size in MiB, and the seconds. An empty `server` converts in the client."""
    command = [str(programs / "p2o-client"), "convert", str(model), "-o", str(output), "--server", server]
    start = time.perf_counter()
    peak = wait_for_peak(subprocess.Popen(command, stdout=subprocess.DEVNULL, text=True))
    return peak, time.perf_counter() - start


def measure_client(programs: Path, model: Path, server: str, runs: int) -> str:
    """Gives the highest peak and the median time."""
    results = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            results.append(run_client(programs, model, Path(folder), server))
    peaks, times = zip(*results, strict=True)
    return f"{max(peaks):6.1f} MiB  {statistics.median(times):.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("--bin", type=Path, default=PROGRAMS)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    print(f"client alone      {measure_client(args.bin, args.model, '', args.runs)}")
    with Server(args.bin) as server:
        print(f"client over gRPC  {measure_client(args.bin, args.model, server.address, args.runs)}")
        print(f"server            {server.stop():6.1f} MiB")


if __name__ == "__main__":
    main()
