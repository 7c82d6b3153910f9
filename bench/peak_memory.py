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


def wait_for_peak(process: subprocess.Popen[str]) -> float:
    """Waits for the process to succeed, and gives its peak resident size in MiB."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{process.args!r} exited with {process.returncode}")
    return usage.ru_maxrss / 1024


def measure_client(programs: Path, model: str, server: str, runs: int) -> str:
    """Gives the highest peak and the median time. An empty `server` converts in the client."""
    peaks, times = [], []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            command = [str(programs / "p2o-client"), "convert", model, "-o", folder, "--server", server]
            start = time.perf_counter()
            peaks.append(wait_for_peak(subprocess.Popen(command, stdout=subprocess.DEVNULL, text=True)))
            times.append(time.perf_counter() - start)
    return f"{max(peaks):6.1f} MiB  {statistics.median(times):.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model")
    parser.add_argument(
        "--bin", type=Path, default=Path(__file__).resolve().parent.parent / "build/release/bin"
    )
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()

    print(f"client alone      {measure_client(args.bin, args.model, '', args.runs)}")
    command = [
        str(args.bin / "p2o-server"),
        "--listen=127.0.0.1:0",
        "--metrics-listen=off",
        "--log-level=info",
    ]
    with tempfile.NamedTemporaryFile() as log:
        server = subprocess.Popen(command, stderr=log, text=True)
        try:
            while not (address := re.search(r" listen=(\S+) ", Path(log.name).read_text())):
                if server.poll() is not None:
                    sys.exit(Path(log.name).read_text())
                time.sleep(0.01)
            print(f"client over gRPC  {measure_client(args.bin, args.model, address[1], args.runs)}")
        finally:
            server.terminate()
        print(f"server            {wait_for_peak(server):6.1f} MiB")


if __name__ == "__main__":
    main()
