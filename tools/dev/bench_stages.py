"""Runs the Google Benchmark cases: the stages, the vector kernels and the worker pool."""

import json
from typing import Any

from dev.bench_report import Run
from dev.bench_timing import PROGRAMS
from dev.workspace import output

STAGES = ("read", "lower", "simplify", "legalize", "check", "write")


def medians(run: Run, cases: str, *arguments: str) -> dict[str, Any]:
    """By the case's name, without the library's suffixes."""
    path = run.scratch / "stages.json"
    flags = {
        "filter": cases,
        "repetitions": max(run.rounds, 2),
        "enable_random_interleaving": "true",
        "out": path,
    }
    words = [f"--benchmark_{name}={value}" for name, value in flags.items()]
    output(PROGRAMS / "bench-stages", *words, *arguments, TMPDIR=str(run.scratch))
    results = json.loads(path.read_text())["benchmarks"]
    return {
        each["run_name"].split("/")[0]: each for each in results if each.get("aggregate_name") == "median"
    }


def measure_stages(run: Run) -> None:
    rows = []
    for model in run.models:
        files = [str(model.graph), str(model.weights)]
        result = medians(run, "^Stages", "--benchmark_min_time=1x", *files)["Stages"]
        rows.append([f"`{model.name}`", *(f"{result[stage] * 1e3:.1f}" for stage in STAGES)])
    run.table("Stages, in ms", ["Model", *map(str.capitalize, STAGES)], rows)

    small = min(run.models, key=lambda model: model.megabytes)
    files = [str(small.graph), str(small.weights)]
    kernels = medians(run, "^Kernel", "--benchmark_min_time=0.05s", *files)
    rows = [
        [name.removeprefix("Kernel"), f"{each['bytes_per_second'] / 1e9:.1f}"]
        for name, each in kernels.items()
    ]
    run.table("Lazy tensors", ["Kernel", "GB/s of float32"], sorted(rows))

    pool = medians(run, "^Pool", "--benchmark_min_time=0.5s", *files)
    one, two = (pool[name]["items_per_second"] for name in ("PoolOfOne", "PoolOfTwo"))
    run.table("The pool", ["Workers", f"`{small.name}` a second"], [["1", f"{one:.0f}"], ["2", f"{two:.0f}"]])
    run.at_least("Two workers / one", two / one, 1.6)
