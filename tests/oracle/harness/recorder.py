"""Records the cases that tools/dev/recordings.py asks for. Usage: recorder.py JOB.json PROGRESS

It runs in a scratch folder on the cache's file system. Failures go to standard output, and Paddle's chatter
to standard error. Each module and case is added to PROGRESS before it starts, so that a crash names it.
"""

from __future__ import annotations

import faulthandler
import hashlib
import importlib
import json
import os
import re
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

import paddle

from harness import calls
from harness.case import BORROWS_CASES, IS_PIR, PADDLE, Case
from harness.errors import summarize
from harness.recording import record, record_borrowed, record_failure

SECONDS_PER_CASE = 120


class Recorder:
    def __init__(self, job: dict[str, Any], progress: Path) -> None:
        self.folder = Path(job["folder"])
        self.skip = set(job["skip"])
        self.crashed = set(job["crashed"])
        self.progress = progress
        self.report = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)

    @contextmanager
    def attempt(self, name: str, drawn: str = "") -> Iterator[None]:
        with self.progress.open("a") as file:
            file.write(name + "\n")
        faulthandler.dump_traceback_later(SECONDS_PER_CASE, exit=True)
        try:
            yield
        except Exception as error:
            heading = f"NOT RECORDED {name}/paddle{PADDLE} {drawn}".rstrip()
            print(f"{heading}\n{summarize(error)}\n", file=self.report, flush=True)
        finally:
            faulthandler.cancel_dump_traceback_later()

    def record_module(self, module: dict[str, Any]) -> None:
        cases: list[Case] = []
        if f"{module['name']}.py" in self.skip:
            return
        with self.attempt(f"{module['name']}.py"):
            loaded = load_cases(module["name"])
            folders = {case.name: folder_name(case, module) for case in loaded}
            Path("listing").write_text(json.dumps(folders))
            Path("listing").replace(module["listing"])
            cases = [case for case in loaded if re.match(module["cases"], case.name)]
        for case in cases:
            name, target = f"{module['name']}.{case.name}", self.folder / folders[case.name]
            if target.exists():
                continue
            draft = Path(tempfile.mkdtemp())
            if (case.family or BORROWS_CASES) and name in self.crashed:
                record_failure(case, draft, "Paddle crashed")
                publish(draft, target)
            elif name not in self.skip:
                with self.attempt(name, case.drawn):
                    (record_borrowed if BORROWS_CASES else record)(case, draft)
                    publish(draft, target)


def load_cases(module: str) -> list[Case]:
    table = importlib.import_module(f"cases.{module}").CASES
    if BORROWS_CASES:
        return list({case.name: case for case in table if case.can_be_borrowed}.values())
    cases = [case for case in table if case.only in (None, PADDLE)]
    repeated = [name for name, count in Counter(case.name for case in cases).items() if count > 1]
    if repeated:
        raise ValueError(f"several cases are named {repeated}")
    return cases


def folder_name(case: Case, module: dict[str, Any]) -> str:
    origin, line = case.origin
    row = module["rows"].get(str(line)) if origin == f"cases.{module['name']}" else None
    key = hashlib.sha256((row or module["digest"]).encode()).hexdigest()[:12]
    return f"{module['name']}.{case.name}-{key}"


def publish(draft: Path, target: Path) -> None:
    try:
        draft.rename(target)
    except OSError:
        if not target.exists():  # Otherwise another checkout has just recorded the same case.
            raise


def main() -> None:
    if PADDLE > 1:
        paddle.disable_signal_handler()
    if IS_PIR:
        calls.watch()
    faulthandler.enable()
    warnings.simplefilter("ignore")
    job = json.loads(Path(sys.argv[1]).read_text())
    recorder = Recorder(job, Path(sys.argv[2]))
    for module in job["modules"]:
        recorder.record_module(module)
    os._exit(0)  # Paddle is slow to shut down, and may crash in doing so.


if __name__ == "__main__":
    main()
