"""Runs the targets of tests/fuzz: under libFuzzer, or on seeded mutants in the ordinary build."""

import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dev.build import build
from dev.fuzz_seeds import LARGEST, write_seeds
from dev.workspace import CORES, ENVIRONMENT, ROOT, Failure, require, say, succeeds

MUTANTS = 10_000
GROWTH = "growth"  # The target whose graphs are drawn, not mutated.
MUTANTS_PER_DRAW = 200  # They take about as long.


def chosen_targets(seeds: Path, names: list[str]) -> list[str]:
    known = sorted(folder.name for folder in seeds.iterdir())
    if unknown := set(names) - set(known):
        raise Failure(f"there is no target {', '.join(sorted(unknown))}; the targets are {', '.join(known)}")
    return names or known


def run_libfuzzer(folder: Path, seeds: Path, target: str, seconds: int) -> bool:
    corpus, findings, log = folder / "corpus" / target, folder / "findings", folder / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    limits = [f"-max_total_time={seconds}", f"-max_len={LARGEST}", "-timeout=120", "-rss_limit_mb=2048"]
    outputs = [f"-artifact_prefix={findings}/{target}-", "-print_final_stats=1"]
    command: list[str | Path] = [folder / "bin/fuzzer", *limits, *outputs, corpus, seeds / target]
    with log.open("w") as file:
        environment = ENVIRONMENT | {"P2O_FUZZ_TARGET": target}
        passed = subprocess.run(command, env=environment, stdout=file, stderr=file).returncode == 0
    runs = re.findall(r"number_of_executed_units: (\d+)", log.read_text(errors="replace")) or ["no"]
    say(f"{target}: {runs[0]} executions, {'no finding' if passed else 'A FINDING'}; see {log}")
    return passed


def fuzz(names: list[str], seconds: int, patterns: list[str]) -> None:
    folder = build("fuzz", "fuzzer")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(CORES) as pool:
        seeds = Path(scratch, "seeds")  # Its own, so that two commands can run at once.
        write_seeds(seeds, patterns)
        targets = chosen_targets(seeds, names)
        passed = pool.map(lambda target: run_libfuzzer(folder, seeds, target, seconds), targets)
        require(dict(zip(targets, passed, strict=True)))


def growth_passes(draws: int, first_seed: int) -> bool:
    program = build("release", "fuzz_growth") / "bin/fuzz_growth"
    options = [f"--draws={draws}", f"--seed={first_seed}", "--operators=2000", "--timed"]
    script = ROOT / "tests/fuzz/growth.py"
    return succeeds(sys.executable, "-B", script, program, *options, PYTHONPATH=str(ROOT / "bench"))


def mutants_pass(names: list[str], count: int, first_seed: int, patterns: list[str]) -> bool:
    if GROWTH in names:
        others = [name for name in names if name != GROWTH]
        grows_well = growth_passes(max(count // MUTANTS_PER_DRAW, 1), first_seed)
        return (not others or mutants_pass(others, count, first_seed, patterns)) and grows_well
    folder = build("release", "fuzz_replay")
    seeds = folder / "fuzz-seeds"
    write_seeds(seeds, patterns)
    replay, numbers = folder / "bin/fuzz_replay", (str(count), str(first_seed))
    targets = chosen_targets(seeds, names)
    passed = [succeeds(replay, target, *numbers, folder / "findings", seeds / target) for target in targets]
    return all(passed)
