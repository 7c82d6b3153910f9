"""Finds the oracle's recordings in the cache, and has Paddle make those that are missing.

A recording is a folder named by a digest of its case's source. A listing, named by a digest of a whole
module, maps the module's cases to their folders, so that a warm run needs no Paddle. Both appear by a rename.
"""

import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dev.case_sources import ORACLE, CaseModule, harness_digest
from dev.environments import python_environment, requirements
from dev.workspace import CACHE, CORES, ENVIRONMENT, Failure, digest, say

WRITERS = ("paddle1", "paddle2", "paddle3")
# Paddle 3 under FLAGS_enable_pir_api=0 writes the old format, and runs it with its own kernels.
PROTOBUF_SUFFIX = "-protobuf"
# The folder of cases that need Paddle's model suites, and that only exports.py records.
EXPORTS = "exports"


@dataclass(frozen=True)
class Selection:
    module: CaseModule
    cases: str  # A regular expression for the names of the wanted cases.


def select(patterns: list[str], with_fluid: bool, exports: bool = False) -> list[Selection]:
    """A pattern is `MODULE`, `MODULE.CASE` or `CASE`, where CASE is a glob for any part of the name."""
    paths = sorted(path for path in (ORACLE / "cases").rglob("*.py") if not path.name.startswith("_"))
    paths = [path for path in paths if (path.parent.name == EXPORTS) == exports]
    names = {path: ".".join(path.relative_to(ORACLE / "cases").with_suffix("").parts) for path in paths}
    globs: dict[Path, list[str]] = {}
    for pattern in patterns or ["*"]:
        if wanted := [path for path in paths if f"{names[path]}.".startswith(f"{pattern}.")]:
            case = "*"
        else:
            module, _, case = pattern.rpartition(".")
            unnamed = [path for path in paths if with_fluid or not names[path].startswith("fluid.")]
            wanted = [path for path in paths if names[path] == module] if module else unnamed
        for path in wanted:
            globs.setdefault(path, []).append(".*".join(["", *map(re.escape, case.split("*")), ""]))
    try:
        return [Selection(CaseModule(path, names[path]), "|".join(globs[path])) for path in globs]
    except SyntaxError as error:
        raise Failure(f"{error.filename}:{error.lineno}: {error.msg}") from error


class Recorder:
    """The recordings of one writer: a major version of Paddle, in one format."""

    def __init__(self, name: str, selections: list[Selection]) -> None:
        self.name = name
        self.group = name.partition("-")[0]
        self.selections = [s for s in selections if s.module.name.startswith("fluid.") == (name == "paddle1")]
        self.folder = (
            CACHE / "oracle" / f"{self.name}-{digest(harness_digest(), *requirements(self.group))[:8]}"
        )
        self.tried: list[str] = []
        self.crashed: list[str] = []

    def module_path(self) -> str:
        return str(ORACLE)

    def listing(self, selection: Selection) -> Path:
        return self.folder / f"{selection.module.listing_digest}.json"

    def wanted(self, selection: Selection) -> dict[str, Path]:
        listing = self.listing(selection)
        folders = json.loads(listing.read_text()) if listing.exists() else {}
        return {
            f"{selection.module.name}.{case}/{self.name}": self.folder / folder
            for case, folder in folders.items()
            if re.match(selection.cases, case)
        }

    def is_recorded(self, selection: Selection) -> bool:
        return self.listing(selection).exists() and all(map(Path.exists, self.wanted(selection).values()))

    def recordings(self) -> dict[str, Path]:
        return {name: path for s in self.selections for name, path in self.wanted(s).items() if path.exists()}

    def record(self) -> bool:
        """Returns whether every wanted case is now recorded. Paddle starts again after a crash."""
        missing = [selection for selection in self.selections if not self.is_recorded(selection)]
        if missing:
            python = python_environment(self.group) / "python"
            say(f"{self.name}: recording {', '.join(s.module.name for s in missing)}")
            self.folder.mkdir(parents=True, exist_ok=True)
            while not self.run_paddle(python, missing):
                pass
        return all(map(self.is_recorded, missing))

    def run_paddle(self, python: Path, selections: list[Selection]) -> bool:
        """Runs harness/recorder.py, which skips what was tried before. Returns false if it crashed."""
        modules = [
            {
                "name": s.module.name,
                "digest": s.module.digest,
                "rows": s.module.row_digests(),
                "cases": s.cases,
                "listing": str(self.listing(s)),
            }
            for s in selections
        ]
        # Cases are tiny, so more threads only cost time.
        environment = ENVIRONMENT | {"OMP_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
        if self.name.endswith(PROTOBUF_SUFFIX):
            environment["FLAGS_enable_pir_api"] = "0"
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            job, log, progress = (Path(scratch, name) for name in ("job.json", "log", "progress"))
            history = {"skip": self.tried, "crashed": self.crashed}
            job.write_text(json.dumps({"folder": str(self.folder), "modules": modules, **history}))
            progress.touch()
            with log.open("a") as log_file:
                command: list[str | Path] = [python, "-m", "harness.recorder", job, progress]
                environment |= {"PYTHONPATH": self.module_path(), "TMPDIR": scratch}
                code = subprocess.call(command, cwd=scratch, env=environment, stderr=log_file)
            if code == 0:
                return True
            lines = log.read_text(errors="replace").partition("\nExtension modules:")[0].splitlines()
            tail = "\n".join(lines[-20:])
            started = progress.read_text().splitlines()
        if not started:
            raise Failure(f"{self.name} does not start:\n{tail}")
        print(f"CRASHED {started[-1]}/{self.name}: Paddle ended with code {code}\n{tail}\n", flush=True)
        # A module is imported again for its other cases, unless the import itself crashed.
        self.crashed += started[-1:]
        self.tried += [name for name in started[:-1] if not name.endswith(".py")] + started[-1:]
        return False


@dataclass(frozen=True)
class Recordings:
    """Folders by name, such as `pooling.max/paddle3`."""

    saved: dict[str, Path]
    failed: dict[str, Path]  # Unsavable cases, and the draws that Paddle rejects.
    complete: bool


def notes(folder: Path) -> dict[str, Any]:
    """What harness/recording.py wrote about a case."""
    failure = folder / "failure.json"
    return dict(json.loads((failure if failure.exists() else folder / "recording.json").read_text()))


def is_documented(folder: Path) -> bool:
    """The generated pages describe the default options, and must not change with the number of draws."""
    recording = notes(folder)
    return not recording["family"] and not recording.get("options")


def most_draws_are_valid(folders: dict[str, Path]) -> bool:
    families: dict[str, list[dict[str, Any]]] = {}
    for name, folder in folders.items():
        if (draw := notes(folder))["family"]:
            case, _, version = name.partition("/")
            module = case.rpartition(".")[0]
            families.setdefault(f"{module}.{draw['family']}/{version}", []).append(draw)
    rejected = {family: [draw for draw in draws if "error" in draw] for family, draws in families.items()}
    if dropped := sum(map(len, rejected.values())):
        say(f"Paddle rejected {dropped} of {sum(map(len, families.values()))} draws")
    poor = [family for family, draws in families.items() if 2 * len(rejected[family]) > len(draws)]
    for family in poor:
        print(f"MOSTLY INVALID {family}: Paddle rejected {len(rejected[family])} of {len(families[family])}")
        for draw in rejected[family][:3]:
            print(f"  {draw['drawn']}\n    {draw['error']}")
    return not poor


def record(patterns: list[str], with_fluid: bool, writers: tuple[str, ...] = WRITERS) -> Recordings:
    selections = select(patterns, with_fluid)
    recordings = run_recorders([Recorder(name, selections) for name in writers])
    draws_are_valid = most_draws_are_valid(recordings.saved | recordings.failed)
    return replace(recordings, complete=recordings.complete and draws_are_valid)


def run_recorders(recorders: list[Recorder]) -> Recordings:
    with ThreadPoolExecutor(CORES) as pool:
        complete = list(pool.map(Recorder.record, recorders))
    folders = dict(sorted(item for r in recorders for item in r.recordings().items()))
    failed = {name: folder for name, folder in folders.items() if (folder / "failure.json").exists()}
    saved = {name: folder for name, folder in folders.items() if name not in failed}
    return Recordings(saved, failed, all(complete))
