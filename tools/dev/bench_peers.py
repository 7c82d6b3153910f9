"""Times `cp`, each peer, the client alone and the client through a server, on each model."""

import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

from dev.bench_chart import Bar, write_chart
from dev.bench_models import Model
from dev.bench_report import Run
from dev.bench_timing import (
    CLIENT,
    PROGRAMS,
    QUICK_REPEATS,
    Command,
    Words,
    p2o_server,
    serving,
    time_in_turn,
)
from dev.environments import python_environment
from dev.workspace import output, say

COPY, ALONE, HALF, ECHO, SERVED = "`cp`", "p2o", "p2o `--fp16`", "gRPC echo", "p2o through a server"
RUST = "The Rust p2o 0.1.2"
# Each release's environment, and the graphs that it reads.
PADDLE2ONNX = {
    "Paddle2ONNX 1.0.6": ("paddle2onnx-106", [".pdmodel"]),
    "Paddle2ONNX 1.3.1": ("paddle2onnx-131", [".pdmodel"]),
    "Paddle2ONNX 2.1.0": ("paddle2onnx-210", [".pdmodel", ".json"]),
}
OPSET = "16"  # The highest that all of them write.


def peers(model: Model, out: Path) -> dict[str, Words]:
    commands: dict[str, Words] = {}
    for name, (group, suffixes) in PADDLE2ONNX.items():
        if model.graph.suffix in suffixes:
            files: Words = ["-m", model.folder, "-mf", model.graph.name, "-pf", model.weights.name, "-s", out]
            # The default optimiser of 2.1.0 runs pip.
            options = ["--opset_version", OPSET, *(["--optimize_tool", "None"] * name.endswith("2.1.0"))]
            commands[name] = [python_environment(group) / "paddle2onnx", *files, *options]
    if model.graph.suffix == ".json":
        commands[RUST] = [
            python_environment("rust-p2o") / "p2o",
            model.graph,
            model.weights,
            out,
            "--opset",
            OPSET,
        ]
    return commands


def matching_paddle(model: Model, first: Path) -> Callable[[Path], None]:
    """The first output must give Paddle's results, and each later one must have its bytes."""

    def check(result: Path) -> None:
        if first.exists():
            output("cmp", first, result)
        else:
            output(CLIENT, "verify", result, "--against", model.recording())
            shutil.copyfile(result, first)
            output("sync", first)  # Now, rather than during a timed command.

    return check


def measure(model: Model, run: Run, server: str, echo: str) -> dict[str, Command]:
    out, first, first_half = (run.scratch / f"{name}.onnx" for name in ("out", "first", "first-half"))
    convert: Words = [CLIENT, "convert", model.folder, "-o", out, "--opset", OPSET]

    def quick(*words: str | Path, check: Callable[[Path], None] = lambda _: None) -> Command:
        return Command(words, out, check, QUICK_REPEATS)

    def is_copy(result: Path) -> None:
        output("cmp", model.weights, result)

    commands = {
        COPY: quick("cp", model.weights, out, check=is_copy),
        ALONE: quick(*convert, check=matching_paddle(model, first)),
        HALF: quick(*convert, "--fp16", check=matching_paddle(model, first_half)),
        ECHO: quick(PROGRAMS / "bench-echo", echo, model.weights, out, check=is_copy),
        SERVED: quick(*convert, "--server", server, check=matching_paddle(model, first)),
    }
    commands |= {name: Command(words, out) for name, words in peers(model, out).items()}
    say(f"timing {model.name}")
    time_in_turn(list(commands.values()), run.rounds)
    first.unlink()
    first_half.unlink()
    return commands


def fastest_peer(commands: dict[str, Command]) -> str:
    return min(commands.keys() & {*PADDLE2ONNX, RUST}, key=lambda name: commands[name].seconds)


def cell(commands: dict[str, Command], name: str) -> str:
    if name not in commands:
        return ""
    command = commands[name]
    time = f"{command.seconds * 1e3:,.0f} ms"
    return time if name == COPY else f"{time}, {command.peak_mib:,.0f} MiB"


def note_goals(run: Run, results: dict[str, dict[str, Command]]) -> None:
    leads = {model: each[fastest_peer(each)].seconds / each[ALONE].seconds for model, each in results.items()}
    for model, lead in leads.items():
        run.at_least(f"`{model}`: fastest peer / p2o", lead, 3)
    run.at_least("Geometric mean of those", statistics.geometric_mean(leads.values()), 6)
    for model in ("bert-base", "pir-bert-base"):
        each = results[model]
        run.at_most(f"`{model}`: p2o / `cp`", each[ALONE].seconds / each[COPY].seconds, 1.5)
        run.at_most(f"`{model}`: `--fp16` / `cp`", each[HALF].seconds / each[COPY].seconds, 2)
        run.at_most(f"`{model}`: MiB of either", max(each[ALONE].peak_mib, each[HALF].peak_mib), 100)
        run.at_most(f"`{model}`: through a server / echo", each[SERVED].seconds / each[ECHO].seconds, 1.3)


def compare_with_peers(run: Run) -> None:
    with serving(*p2o_server(run.scratch)) as server, serving(PROGRAMS / "bench-echo") as echo:
        results = {model.name: measure(model, run, server.address, echo.address) for model in run.models}
        server_mib = server.peak_mib()
    for title, names in [
        (f"Whole commands; the server's peak was {server_mib:.0f} MiB", [COPY, ALONE, HALF, ECHO, SERVED]),
        ("The peers", [*PADDLE2ONNX, RUST]),
    ]:
        rows = [
            [
                f"`{model.name}`, {model.megabytes:.0f} MB",
                *(cell(results[model.name], name) for name in names),
            ]
            for model in run.models
        ]
        run.table(title, ["Model", *names], rows)
    note_goals(run, results)

    def bars(commands: dict[str, Command]) -> list[Bar]:
        names = [COPY, ALONE, *(name for name in commands if name in {*PADDLE2ONNX, RUST})]
        return [Bar(name.strip("`"), commands[name].seconds, name == ALONE) for name in names]

    write_chart(run.folder / "performance.svg", {model: bars(each) for model, each in results.items()})
