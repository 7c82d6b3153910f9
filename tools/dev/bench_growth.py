"""How time grows with the operators, and memory with the weights."""

import shutil
import sys
from collections.abc import Iterator

from dev.bench_report import Run
from dev.bench_timing import CLIENT, QUICK_REPEATS, Command, time_in_turn
from dev.workspace import ROOT, output

FORMS = {
    "chain": "One long chain",
    "fan": "One value that half of them read",
    "layers": "Small dense layers",
    "quantized": "Quantized dense layers",
    "siblings": "Siblings that differ in an attribute",
    "branches": "One `if` after another",
    "loops": "One `while` after another",
    "choices": "One `select_input` of them all",
    "carried": "One loop that carries them all",
    "slices": "Slices that share out an axis",
    "unstacked": "The parts of one `unstack`",
    "interface": "An input and an output for each",
    "array": "A list, read at computed indices",
    "turns": "A list, written and read in turn",
    "table": "The rows of one constant",
}
ALSO_IN_HALF = {"chain", "fan", "layers", "branches", "loops"}


def both_sizes(run: Run, form: str, *sizes: tuple[int, int]) -> Iterator[tuple[str, Command, Command]]:
    """Gives the conversions of two models, perhaps with --fp16 too. A size is the operators and the width."""
    out = run.scratch / "out.onnx"
    folders = {size: run.scratch / f"{form}-{index}" for index, size in enumerate(sizes)}
    for size, folder in folders.items():
        output(sys.executable, "-B", ROOT / "bench/grown_models.py", form, *map(str, size), folder)
        output("sync", *folder.iterdir())
    for flags in ([], ["--fp16"]) if form in ALSO_IN_HALF else ([],):
        small, large = (
            Command([CLIENT, "convert", folder, "-o", out, *flags], out) for folder in folders.values()
        )
        small.repeats = QUICK_REPEATS
        time_in_turn([small, large], run.rounds)
        yield "".join(f", `{flag}`" for flag in flags), small, large
    for folder in folders.values():
        shutil.rmtree(folder)


def measure_growth(run: Run) -> None:
    rows, ratios = [], []
    for form, title in FORMS.items():
        for flags, *both in both_sizes(run, form, (10_000, 8), (100_000, 8)):
            ratios.append(both[1].seconds / both[0].seconds)
            cells = [f"{each.seconds * 1e3:,.0f} ms, {each.peak_mib:.0f} MiB" for each in both]
            rows.append([title + flags, *cells, f"{ratios[-1]:.1f}"])
    run.table("Ten times the operators", ["Graph", "10,000", "100,000", "Ratio of times"], rows)
    run.at_most("Ten times the operators: worst ratio of times", max(ratios), 15)

    rows, ratios = [], []
    for flags, *both in both_sizes(run, "layers", (18, 2048), (18, 6477)):
        ratios.append(both[1].peak_mib / both[0].peak_mib)
        rows.append(["Six dense layers" + flags, *(f"{each.peak_mib:.1f} MiB" for each in both)])
    run.table("Ten times the weights", ["Graph", "16 MiB each", "160 MiB each"], rows)
    run.at_most("Ten times the weights: worst ratio of memory", max(ratios), 1.05)
