"""How time grows with the operators, and memory with the weights."""

import shutil
import sys
from collections.abc import Iterator

from dev.bench_report import Run
from dev.bench_timing import CLIENT, QUICK_REPEATS, Command, time_in_turn
from dev.workspace import ROOT, output

FORMS = {"chain": "One long chain", "fan": "One value that half of them read", "layers": "Small dense layers"}


def tenfold(run: Run, form: str, operators: int) -> Iterator[tuple[str, Command, Command]]:
    """Gives the conversions of a model and of one with ten times the operators, without and with --fp16."""
    out = run.scratch / "out.onnx"
    folders = {count: run.scratch / f"{form}-{count}" for count in (operators, 10 * operators)}
    for count, folder in folders.items():
        output(sys.executable, "-B", ROOT / "bench/grown_models.py", form, str(count), folder)
        output("sync", *folder.iterdir())
    for flags in ([], ["--fp16"]):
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
        for flags, *both in tenfold(run, form, 10_000):
            ratios.append(both[1].seconds / both[0].seconds)
            cells = [f"{each.seconds * 1e3:,.0f} ms, {each.peak_mib:.0f} MiB" for each in both]
            rows.append([title + flags, *cells, f"{ratios[-1]:.1f}"])
    run.table("Ten times the operators", ["Graph", "10,000", "100,000", "Ratio of times"], rows)
    run.at_most("Ten times the operators: worst ratio of times", max(ratios), 12)

    rows, ratios = [], []
    for flags, *both in tenfold(run, "wide-layers", 18):
        ratios.append(both[1].peak_mib / both[0].peak_mib)
        rows.append(["Dense layers of 16 MiB" + flags, *(f"{each.peak_mib:.1f} MiB" for each in both)])
    run.table("Ten times the weights", ["Graph", "6 layers", "60 layers"], rows)
    run.at_most("Ten times the weights: worst ratio of memory", max(ratios), 1.05)
