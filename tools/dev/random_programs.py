"""Has every runtime judge random programs, and shrinks those that fail."""

import re
import textwrap
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from dev.case_sources import ORACLE
from dev.narrow_range import MOST_OUT_OF_RANGE
from dev.random_writer import Draw, Writer
from dev.replay import Replay, registry_lines, replay
from dev.runtimes import DEFAULT_RUNTIME, RUNTIMES
from dev.workspace import ROOT, Failure, say

USUAL_SEEDS, FULL_SEEDS = range(300), range(10_000)
FULL_RUNTIMES = [DEFAULT_RUNTIME, "onnxruntime-1.17", "openvino", "opencv"]
WRITERS = ("paddle2", "paddle3")  # They take turns, and so do the opsets for each.
OPSETS = (11, 13, 17, 20, 23)
MOST_DROPPED = 0.2
MOST_SHRUNK = 3  # In each runtime.
LEFT_OUT = ORACLE / "generator/left_out.toml"


def parse_seeds(text: str) -> list[int]:
    """Such as 7,100-199."""
    seeds: list[int] = []
    for part in text.split(","):
        if not (found := re.fullmatch(r"(\d+)(?:-(\d+))?", part)) or int(found[1]) > int(
            found[2] or found[1]
        ):
            raise Failure(f"{part!r} is neither a seed nor a range such as 100-199")
        seeds += range(int(found[1]), int(found[2] or found[1]) + 1)
    return seeds


def opset_for(seed: int, runtime: str) -> str:
    if RUNTIMES[runtime].backend:
        return RUNTIMES[runtime].opsets
    return str(min(OPSETS[seed // len(WRITERS) % len(OPSETS)], RUNTIMES[runtime].max_opset))


def judge(draws: dict[str, Draw], runtime: str, opset: str) -> Replay:
    folders = {name: draw.folder for name, draw in draws.items()}
    return replay("release", folders, opset, runtime, optimized_only=True, check_warnings=False, quiet=True)


def counted(reasons: list[str]) -> str:
    return "".join(f"\n  {count:6} {reason}" for reason, count in Counter(reasons).most_common())


class Programs(ExitStack):
    """The programs of some seeds, which Paddle records unless the cache has them."""

    def __init__(self, seeds: list[int]) -> None:
        super().__init__()
        self.writers = [self.enter_context(Writer(group)) for group in WRITERS]
        self.seeds = seeds
        self.draws: dict[int, Draw] = {}

    def writer(self, seed: int) -> Writer:
        return self.writers[seed % len(WRITERS)]

    def record(self) -> bool:
        """Returns whether enough programs are left. A few seeds are too few to tell."""

        def record_share(writer: Writer) -> dict[int, Draw]:
            return {seed: writer.draw(seed) for seed in self.seeds if self.writer(seed) is writer}

        with ThreadPoolExecutor(len(self.writers)) as pool:
            every = dict(
                sorted(item for share in pool.map(record_share, self.writers) for item in share.items())
            )
        self.draws = {seed: draw for seed, draw in every.items() if not draw.dropped}
        dropped = [draw.dropped for draw in every.values() if draw.dropped]
        dropped_runs = [reason for draw in self.draws.values() for reason in draw.dropped_runs]
        runs = sum(draw.runs for draw in self.draws.values())
        say(f"random programs: {len(every)} drawn, {len(dropped)} dropped{counted(dropped)}")
        say(f"runs of the others: {runs} drawn, {len(dropped_runs)} dropped{counted(dropped_runs)}")
        return len(every) < len(USUAL_SEEDS) or len(dropped) <= MOST_DROPPED * len(every)

    def pass_in(self, runtime: str, most_shrunk: int) -> bool:
        failures: dict[int, str] = {}
        passed = refused = excused = 0
        for opset in sorted({opset_for(seed, runtime) for seed in self.draws}):
            share = {seed: draw for seed, draw in self.draws.items() if opset_for(seed, runtime) == opset}
            result = judge({f"seed_{seed}": draw for seed, draw in share.items()}, runtime, opset)
            failures |= {int(name.removeprefix("seed_")): text for name, text in result.failures.items()}
            passed += len(result.surveys)
            refused += len(result.refusals)
            excused += len(result.out_of_range)
        for number, (seed, text) in enumerate(sorted(failures.items())):
            if number < most_shrunk:
                draw, text = self.shrunk(seed, runtime, text)
                text += f"\n\n{draw.text}\n"
            print(
                f"FAILED ./dev random {seed} --runtime {runtime}\n{textwrap.indent(text, '  ')}", flush=True
            )
        say(
            f"random programs in {runtime}: {passed} passed, {len(failures)} failed, {refused} refused"
            + (f", {excused} out of range" if excused else "")
        )
        whole = max(len(self.draws), len(USUAL_SEEDS))
        are_few = refused <= RUNTIMES[runtime].most_refused * whole and excused <= MOST_OUT_OF_RANGE * whole
        return passed + refused + excused == len(self.draws) and are_few

    def shrunk(self, seed: int, runtime: str, text: str) -> tuple[Draw, str]:
        """The smallest program found that still fails, and how it does."""
        draw, stage = self.draws[seed], 0
        while (smaller := self.writer(seed).smaller(draw, stage)) is not None:
            named = {f"seed_{seed}_{stage}_{number}": each for number, each in enumerate(smaller)}
            failures = judge(named, runtime, opset_for(seed, runtime)).failures if named else {}
            if first := next((name for name in named if name in failures), None):
                draw, text = named[first], failures[first]
            else:
                stage += 1
        return draw, text

    def reach_every_operator(self) -> bool:
        """Of those that the oracle's table must cover in PIR, but for the ones listed as left out."""
        graphs = [path for draw in self.draws.values() for path in draw.folder.glob("model/*.json")]
        reached = {name for path in graphs for name in re.findall(r'"#": ?"1\.(\w+?)_?"', path.read_text())}
        converted = {fields[1] for fields in registry_lines() if fields[0] == "real"}
        left_out = {name for names in tomllib.loads(LEFT_OUT.read_text()).values() for name in names}
        say(f"random programs reach {len(reached & converted)} of the {len(converted)} operators of PIR")
        if missing := converted - reached - left_out:
            say(f"neither drawn nor in {LEFT_OUT.relative_to(ROOT)}: {' '.join(sorted(missing))}")
        if stale := left_out - (converted - reached):
            say(f"drawn or unknown, but in {LEFT_OUT.relative_to(ROOT)}: {' '.join(sorted(stale))}")
        return not missing and not stale


def random_results(
    full: bool, seeds: str = "", runtimes: list[str] | None = None, most_shrunk: int = MOST_SHRUNK
) -> dict[str, bool]:
    with Programs(parse_seeds(seeds) if seeds else list(FULL_SEEDS if full else USUAL_SEEDS)) as programs:
        results = {"drawing random programs": programs.record()}
        for runtime in runtimes or (FULL_RUNTIMES if full else [DEFAULT_RUNTIME]):
            results[f"random programs in {runtime}"] = programs.pass_in(runtime, most_shrunk)
        if full and not seeds:
            results["operators of random programs"] = programs.reach_every_operator()
    return results
