"""A server's throughput and latency under load, on loopback."""

import json
import math
import statistics
import subprocess
from typing import Any

from dev.bench_models import Model
from dev.bench_report import Run
from dev.bench_timing import PROGRAMS, Server, p2o_server, serving
from dev.workspace import Failure

CALLERS = (1, 2, 16, 64)
WORKERS = 2
HEADS = ["Calls", "Calls a second", "Median", "99th percentile", "Of that, awaiting a worker"]


def start_load(server: Server, model: Model, callers: int, seconds: float) -> "subprocess.Popen[str]":
    words = [PROGRAMS / "bench-load", server.address, model.graph, model.weights, str(callers), str(seconds)]
    return subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, text=True)


def finish(load: "subprocess.Popen[str]") -> Any:
    text, _ = load.communicate()
    if load.returncode != 0:
        raise Failure("bench-load failed")
    return json.loads(text)


def cells(result: Any) -> list[str]:
    """With fewer than 100 calls, the 99th percentile is the slowest."""
    calls = sorted(result["calls"])  # Each is its seconds, and those in the queue.
    median = statistics.median(seconds for seconds, _ in calls)
    times = [median, *calls[math.ceil(0.99 * len(calls)) - 1]]
    return [str(len(calls)), f"{len(calls) / result['seconds']:.1f}", *(f"{t * 1e3:,.0f} ms" for t in times)]


def measure_service(run: Run) -> None:
    by_size = sorted(run.models, key=lambda model: model.megabytes)
    # 64 calls of the very largest would need 28 GB of spool.
    small, large, largest = by_size[0], by_size[2], by_size[-1]
    flags = [f"--workers={WORKERS}", f"--max-queue={2 * max(CALLERS)}"]
    rows = []
    for model in (small, large):
        for callers in CALLERS:
            with serving(*p2o_server(run.scratch, *flags)) as server:
                finish(start_load(server, model, WORKERS, 0))  # The warm-up.
                before = server.cpu_seconds()
                result = finish(start_load(server, model, callers, run.rounds))
                cost = f"{(server.cpu_seconds() - before) / len(result['calls']) * 1e3:.0f} ms"
                name = f"`{model.name}`, {model.megabytes:.0f} MB"
                rows.append([name, str(callers), *cells(result), cost, f"{server.peak_mib():.0f} MiB"])
    heads = ["Model", "Callers", *HEADS, "Server's CPU for a call", "Server's peak"]
    run.table(f"A server with {WORKERS} workers", heads, rows)

    with serving(*p2o_server(run.scratch, *flags)) as server:
        finish(start_load(server, small, WORKERS, 0))
        loads = [start_load(server, largest, WORKERS, run.rounds), start_load(server, small, 1, run.rounds)]
        results = [finish(load) for load in loads]
    rows = [
        [f"`{largest.name}`", str(WORKERS), *cells(results[0])],
        [f"`{small.name}`", "1", *cells(results[1])],
    ]
    run.table("Large and small models at once", ["Model", "Callers", *HEADS], rows)
