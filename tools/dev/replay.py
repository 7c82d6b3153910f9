"""Replays recorded cases through the engine and ONNX Runtime, and reads their surveys."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from dev.build import build
from dev.workspace import CORES, output, succeeds

DEFAULT_OPSETS = "11,17"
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
    passed: bool
    surveys: dict[str, Survey]  # By the recording's name.


def read_survey(path: Path) -> Survey:
    survey = Survey()
    for line in path.read_text().splitlines():
        match line.split("\t"):
            case ["operator", name]:
                survey.operators.append(name)
            case ["opset", opset]:
                survey.lowest_opset = int(opset)
            case ["problem", reason, operator, message]:
                survey.problems.append(Problem(reason, operator, message))
            case _:
                raise ValueError(f"{path}: {line}")
    return survey


def replay(preset: str, recordings: dict[str, Path], opsets: str) -> Replay:
    folder = build(preset, "oracle_test")
    shards = max(1, min(CORES, len(recordings) // CASES_PER_SHARD))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(shards) as pool:
        index = Path(scratch, "index.json")
        index.write_text(json.dumps({name: str(path) for name, path in recordings.items()}))
        command = (folder / "bin/oracle_test", index, opsets, folder / "oracle-failures", scratch)

        def run_shard(shard: int) -> bool:
            return succeeds(*command, GTEST_TOTAL_SHARDS=str(shards), GTEST_SHARD_INDEX=str(shard))

        results = list(pool.map(run_shard, range(shards)))
        paths = {name: Path(scratch, name.replace("/", ".")) for name in recordings}
        return Replay(
            all(results), {name: read_survey(path) for name, path in paths.items() if path.exists()}
        )


def registry_lines() -> list[list[str]]:
    program = build("release", "oracle_test") / "bin/oracle_test"
    return [line.split("\t") for line in output(program, "--registry").splitlines()]
