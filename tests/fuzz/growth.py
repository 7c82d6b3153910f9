"""Converts large, repetitive, valid graphs at two sizes, and fails where a cost grows faster than the graph.

A draw is a wiring, a motif and options. bench/ must be on PYTHONPATH.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from grown_models import FORMS, Form
from grown_program import Program
from grown_steps import STEPS, concat, same_node
from grown_wirings import WIRINGS, Motif, filled_array

SCALE = 10
MOST_GROWTH = 15
# These are the same in every run. Time is not, but only time shows a search that allocates nothing.
COUNTED = ["allocations", "allocated bytes", "peak bytes", "written bytes"]
# Time also grows because the larger graph leaves the processor's caches. A square would give 100.
MOST_GROWTH_OF_TIME = 40
SHORTEST_SECONDS = 0.02  # Less is mostly noise.
OPTIONS = [
    ["", "", "opset: 7", "opset: 11", "opset: 22"],
    ["", "fp16: true"],
    ["", "", "", "no_optimize: true"],
    [
        "",
        "",
        "",
        "fuse_quantization: true",
        *(f"backend: BACKEND_{name}" for name in ("TENSORRT", "RKNN", "OTHERS")),
    ],
]


def in_nested_loops(p: Program, motif: Motif, depth: int = 20) -> list[int]:
    """Each loop's shape settles in its second round, and each round lowers the loops within anew."""
    if depth == 0:
        return [motif(p.input)]
    return p.loop(
        [p.weight(1, p.width)], lambda carried: [concat(p, carried + in_nested_loops(p, motif, depth - 1))]
    )


def joined_again_and_again(p: Program, motif: Motif) -> list[int]:
    array = filled_array(p, motif)
    return [p.add("array_to_tensor", array, axis=0, use_stack=False) for _ in range(p.repeats)]


# Their cost cannot be linear, so they must meet a limit early.
EXCESSIVE = [Form(in_nested_loops, [same_node]), Form(joined_again_and_again, [same_node])]
MOST_BYTES_BEFORE_REFUSAL = 200 << 20


def drawn(seed: int) -> tuple[Form, str]:
    draws = random.Random(seed)
    form = Form(draws.choice(WIRINGS), draws.choices(STEPS, k=draws.randint(1, 3)))
    return form, " ".join(filter(None, map(draws.choice, OPTIONS)))


def measured(program: Path, options: str, folders: list[Path]) -> list[dict[str, Any]]:
    done = subprocess.run([program, options, *folders], check=True, stdout=subprocess.PIPE, text=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def faults_of_refusal(program: Path, form: Form) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        form.save(3000, 8, folder := Path(scratch, "model"))
        (run,) = measured(program, "", [folder])
    if run["refusal"].startswith("LIMIT_EXCEEDED") and run["peak bytes"] <= MOST_BYTES_BEFORE_REFUSAL:
        return []
    return [f"{run['refusal'] or 'converted'}, after {run['peak bytes']:,} bytes"]


def faults(program: Path, form: Form, options: str, operators: int, is_timed: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, "small"), Path(scratch, "large")]
        for scale, folder in zip((1, SCALE), folders, strict=True):
            form.save(scale * form.repeats_for(operators), 8, folder)
        # The first conversion builds ONNX's schemas. A busy machine slows some runs, so the quickest counts.
        runs = measured(program, options, [folders[0], *folders * (2 if is_timed else 1)])[1:]
    small, large = (min(runs[first::2], key=lambda run: run["seconds"]) for first in (0, 1))
    if refusal := small["refusal"] or large["refusal"]:
        return [refusal]
    small["seconds"] = max(small["seconds"], SHORTEST_SECONDS)
    bounds = dict.fromkeys(COUNTED, MOST_GROWTH) | ({"seconds": MOST_GROWTH_OF_TIME} if is_timed else {})
    return [
        f"{cost} grow {large[cost] / small[cost]:.0f} times, to {large[cost]:,}"
        for cost, bound in bounds.items()
        if large[cost] > bound * small[cost]
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="fuzz_growth")
    parser.add_argument(
        "--named", action="store_true", help="also the benchmark's forms, and those past a limit"
    )
    parser.add_argument("--draws", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0, help="of the first draw")
    parser.add_argument("--operators", type=int, default=400, help="of the smaller graph")
    parser.add_argument("--timed", action="store_true", help="also compare processor time")
    arguments = parser.parse_args()
    cases = {name: (form, "") for name, form in FORMS.items() if arguments.named}
    cases |= {f"seed {seed}": drawn(seed) for seed in range(arguments.seed, arguments.seed + arguments.draws)}
    failures = 0

    def report(name: str, found: list[str]) -> None:
        nonlocal failures
        if found:
            failures += 1
            print(f"FAILED {name}: {'; '.join(found)}", flush=True)

    excessive = EXCESSIVE if arguments.named else []
    for form in excessive:
        report(str(form), faults_of_refusal(arguments.program, form))
    for name, (form, options) in cases.items():
        found = faults(arguments.program, form, options, arguments.operators, arguments.timed)
        report(f"{name} ({form}; {options or 'no options'})", found)
    print(f"growth: {failures} of {len(cases) + len(excessive)} graphs failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
