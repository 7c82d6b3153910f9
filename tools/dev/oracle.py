"""Replays recorded cases through the engine and ONNX Runtime."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dev.build import build
from dev.recordings import record
from dev.workspace import CORES, Failure, succeeds

DEFAULT_OPSETS = "11,17"
CASES_PER_SHARD = 100  # Fewer do not repay a second process.


def replay(
    preset: str,
    recordings: dict[str, Path],
    opsets: str,
    coverage: bool = False,
    variables: dict[str, str] | None = None,
) -> bool:
    folder = build(preset, "oracle_test")
    shards = max(1, min(CORES, len(recordings) // CASES_PER_SHARD))
    with tempfile.NamedTemporaryFile("w") as index, ThreadPoolExecutor(shards) as pool:
        json.dump({name: str(path) for name, path in recordings.items()}, index)
        index.flush()
        command = (folder / "bin/oracle_test", index.name, opsets, folder / "oracle-failures")
        selection = "*" if coverage else "-Coverage.*"

        def run_shard(shard: int) -> bool:
            sharding = {"GTEST_TOTAL_SHARDS": str(shards), "GTEST_SHARD_INDEX": str(shard)}
            return succeeds(*command, f"--gtest_filter={selection}", **sharding, **(variables or {}))

        results = list(pool.map(run_shard, range(shards)))
    return all(results)


def oracle(patterns: list[str], opsets: str, full: bool, record_only: bool) -> None:
    recordings = record(patterns, with_fluid=full)
    if record_only:
        for name, path in (recordings.saved | recordings.failed).items():
            print(name, path)
    elif recordings.saved and not replay("release", recordings.saved, opsets, coverage=full and not patterns):
        raise Failure("some cases failed")
    if not recordings.complete:
        raise Failure("Paddle could not record some cases; see above")
    if not recordings.saved and not recordings.failed:
        raise Failure("no case matches")
