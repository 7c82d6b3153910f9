"""Replays recorded cases through the engine and a runtime, and reads their surveys."""

import json
import signal
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from dev.build import build
from dev.narrow_range import is_out_of_range
from dev.runtimes import DEFAULT_RUNTIME, RUNTIMES
from dev.workspace import CORES, ENVIRONMENT, ROOT, Failure, output, say

CASES_PER_SHARD = 100  # Fewer do not repay a second process.


@dataclass(frozen=True)
class Problem:
    reason: str
    operator: str
    message: str


@dataclass
class Survey:
    """Of one recording that passed. See tests/oracle/survey.h."""

    operators: list[str] = field(default_factory=list)
    lowest_opset: int | None = None  # None if it is refused.
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class Replay:
    """By the recording's name. One that is not meant for the runtime is in none of these."""

    surveys: dict[str, Survey] = field(default_factory=dict)  # Of those that passed; blank unless asked for.
    failures: dict[str, str] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)  # By the runtime's backend.
    out_of_range: list[str] = field(default_factory=list)  # They differ, as the runtime is documented to.

    @property
    def passed(self) -> bool:
        return not self.failures


def read_survey(text: str) -> Survey:
    survey = Survey()
    for line in text.splitlines():
        match line.split("\t"):
            case ["operator", name]:
                survey.operators.append(name)
            case ["opset", opset]:
                survey.lowest_opset = int(opset)
            case ["problem", reason, operator, message]:
                survey.problems.append(Problem(reason, operator, message))
            case _:
                raise ValueError(f"a survey holds {line!r}")
    return survey


@cache
def program(preset: str) -> Path:
    return build(preset, "oracle_test") / "bin/oracle_test"


def failures_folder(preset: str, runtime: str) -> Path:
    return ROOT / "build" / preset / "oracle-failures" / runtime


def verdicts(
    preset: str, job: dict[str, Any], cases: list[tuple[str, Path]]
) -> Iterator[tuple[str, str, str]]:
    """Each case's name, outcome and text. After a crash, oracle_test starts again with the next case."""
    while cases:
        with tempfile.NamedTemporaryFile("w") as file:
            json.dump(job | {"cases": dict(cases)}, file, default=str)
            file.flush()
            environment = ENVIRONMENT | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
            with subprocess.Popen(
                [program(preset), file.name], env=environment, stdout=subprocess.PIPE
            ) as process:
                assert process.stdout
                for heading in process.stdout:
                    outcome, size = heading.decode().split()
                    yield cases.pop(0)[0], outcome, process.stdout.read(int(size)).decode(errors="replace")
        code = process.returncode
        if code == 2 or (code and not cases):  # A bad job, or a sanitizer's report at the end.
            raise Failure("oracle_test failed")
        if code:
            name, folder = cases.pop(0)
            how = "hangs" if code == -signal.SIGALRM else f"crashes with code {code}"
            yield name, "failed", f"the conversion {how}\nRecording: {folder}"


def replay(
    preset: str,
    recordings: dict[str, Path],
    opsets: str = "",
    runtime: str = DEFAULT_RUNTIME,
    *,
    backend: str = "",
    optimized_only: bool = False,
    check_warnings: bool = True,
    survey: bool = False,
    quiet: bool = False,
) -> Replay:
    """`opsets` and `backend` default to the runtime's. tests/oracle/job.h describes the rest."""
    chosen = RUNTIMES[runtime]
    backend = backend or chosen.backend
    passed, failures = chosen.passed_file(), failures_folder(preset, runtime)
    job = {
        "opsets": opsets or chosen.opsets,
        "max_opset": chosen.max_opset,
        "backend": backend and f"BACKEND_{backend.upper()}",
        "unoptimized": not (backend or optimized_only),
        "check_warnings": check_warnings and not backend,
        "survey": survey,
        "runtime": chosen.command(),
        "passed": passed,
        "failures": failures,
    }
    program(preset)  # Built before the threads ask for it.
    for folder in (passed.parent, failures):
        folder.mkdir(parents=True, exist_ok=True)
    (failures / "runtime.log").write_text("")
    result = Replay()
    shards = max(1, min(CORES, len(recordings) // CASES_PER_SHARD))

    def run_shard(shard: int) -> None:
        for name, outcome, text in verdicts(preset, job, list(recordings.items())[shard::shards]):
            match outcome:
                case "passed":
                    result.surveys[name] = read_survey(text)
                case "refused":
                    result.refusals[name] = text
                case "failed" if chosen.excuse and is_out_of_range(recordings[name], text, chosen.excuse):
                    result.out_of_range.append(name)
                case "failed":
                    result.failures[name] = text
                    if not quiet:  # In one piece, as the shards share the stream.
                        print(f"FAILED {name}\n{textwrap.indent(text, '  ')}\n", end="", flush=True)

    with ThreadPoolExecutor(shards) as pool:
        list(pool.map(run_shard, range(shards)))
    if not quiet:
        counts = {
            "passed": len(result.surveys),
            "failed": len(result.failures),
            "refused": len(result.refusals),
        }
        if chosen.excuse:
            counts["out of range"] = len(result.out_of_range)
        counts["skipped"] = len(recordings) - sum(counts.values())
        say(f"oracle in {runtime}: " + ", ".join(f"{count} {word}" for word, count in counts.items()))
    in_order = {name: result.surveys[name] for name in recordings if name in result.surveys}
    return Replay(in_order, result.failures, result.refusals, result.out_of_range)


def registry_lines() -> list[list[str]]:
    return [line.split("\t") for line in output(program("release"), "--registry").splitlines()]
