"""Measures time and memory. docs/performance.md has the method and the figures."""

import platform
import re
import tempfile
from pathlib import Path

from dev.bench_growth import measure_growth
from dev.bench_models import bench_models
from dev.bench_peers import compare_with_peers
from dev.bench_report import Run
from dev.bench_service import measure_service
from dev.bench_sharing import measure_fairness, measure_isolation
from dev.bench_stages import measure_stages
from dev.build import build
from dev.workspace import CORES, ROOT, Failure, compiler_turn, output, say

PARTS = {
    "peers": compare_with_peers,
    "growth": measure_growth,
    "service": measure_service,
    "isolation": measure_isolation,
    "fairness": measure_fairness,
    "stages": measure_stages,
}


def describe_machine(run: Run) -> None:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    file_system = output("df", "--output=fstype", run.scratch).split()[-1]
    row = [processor, str(CORES), platform.release(), file_system]
    run.table("Machine", ["Processor", "Cores", "Linux", "File system"], [row])


def bench(parts: list[str], rounds: int, own_models: bool) -> None:
    """A wrong output fails the run. A missed goal does not, as it may be the machine's fault."""
    if unknown := set(parts) - set(PARTS):
        raise Failure(f"there is no part {', '.join(sorted(unknown))}; choose from {', '.join(PARTS)}")
    if rounds < 1:
        raise Failure("--rounds must be at least 1")
    build(
        "release",
        "p2o-client",
        "p2o-server",
        *(f"bench-{name}" for name in ("echo", "fairness", "load", "stages")),
    )
    models = bench_models(own_models)
    folder = ROOT / "build/bench"
    folder.mkdir(exist_ok=True)
    (folder / "report.md").unlink(missing_ok=True)
    with compiler_turn(), tempfile.TemporaryDirectory(dir=folder) as scratch:
        run = Run(models, rounds, Path(scratch), folder)
        describe_machine(run)
        for part in parts:
            PARTS[part](run)
    if run.goals:
        run.table("Goals", ["Figure", "Measured", "Goal", ""], run.goals)
    say(f"the report is in {folder}")
