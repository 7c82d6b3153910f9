"""What isolation costs, and what one rude caller can do to a polite one."""

import json
import statistics

from dev.bench_models import Model
from dev.bench_report import Run
from dev.bench_service import WORKERS, finish, start_load
from dev.bench_timing import PROGRAMS, p2o_server, serving
from dev.workspace import ROOT, Failure, output

MANNERS = ["none", "idles", "trickles", "floods", "never-reads"]
POLITE_CALLS = 40


def smallest(run: Run) -> Model:
    return min(run.models, key=lambda model: model.megabytes)


def measure_isolation(run: Run) -> None:
    example = Model("tiny-cnn", ROOT / "examples/tiny-cnn/inference.json")
    rows = []
    with (
        serving(*p2o_server(run.scratch, f"--workers={WORKERS}", "--isolation=thread")) as on_threads,
        serving(*p2o_server(run.scratch, f"--workers={WORKERS}")) as default,
    ):
        for model in (smallest(run), example):
            for callers in (1, 2 * WORKERS):
                rates: tuple[list[float], list[float]] = ([], [])
                for seconds in [0] + [1] * 3 * run.rounds:  # The first is the warm-up.
                    for server, measured in zip((on_threads, default), rates, strict=True):
                        result = finish(start_load(server, model, callers, seconds))
                        measured.append(len(result["calls"]) / result["seconds"])
                thread, process = (statistics.median(measured[1:]) for measured in rates)
                name = f"`{model.name}`, {model.megabytes:.2g} MB"
                rows.append(
                    [name, str(callers), f"{thread:.0f}", f"{process:.0f}", f"{process / thread:.2f}"]
                )
                run.at_least(f"Default to `thread`, {name}, {callers} at once", process / thread, 0.85)
    run.table("Calls a second", ["Model", "Callers", "`--isolation thread`", "Default", "Ratio"], rows)


def measure_fairness(run: Run) -> None:
    model = smallest(run)
    tokens = run.scratch / "tokens"
    tokens.write_text("polite: polite\nrude: rude\n")
    rows = []
    for manner in MANNERS:
        with serving(*p2o_server(run.scratch, f"--workers={WORKERS}", f"--token-file={tokens}")) as server:
            words = [server.address, str(model.graph), str(model.weights), manner, str(POLITE_CALLS)]
            result = json.loads(output(PROGRAMS / "bench-fairness", *words).splitlines()[-1])
            peak = server.peak_mib()
        served = result["served"]  # Each is its seconds, and those in the queue.
        if len(served) < POLITE_CALLS:
            raise Failure(f"beside a caller that {manner}, {len(served)} of {POLITE_CALLS} calls were served")
        wait = max(queued for _, queued in served)
        times = [statistics.median(seconds for seconds, _ in served), wait, result["longest_job"]]
        counts = [f"{result['rude_refusals']:,}", f"{len(served)} of {POLITE_CALLS}"]
        rows.append([manner, *counts, *(f"{time * 1e3:,.0f} ms" for time in times), f"{peak:.0f} MiB"])
        run.at_most(f"Longest wait in jobs, beside a caller that {manner}", wait / result["longest_job"], 1)
    heads = [
        "The other caller",
        "Its refusals",
        "Served",
        "Median",
        "Longest wait",
        "Longest job",
        "Server's peak",
    ]
    run.table(f"A polite caller of `{model.name}`", heads, rows)
