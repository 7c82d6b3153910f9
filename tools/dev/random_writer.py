"""Has Paddle record random programs, through tests/oracle/generator/, and keeps them in the cache."""

import ast
import json
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from dev.case_sources import ORACLE, harness_digest
from dev.environments import python_environment, requirements
from dev.workspace import CACHE, ENVIRONMENT, Failure, digest

VARIABLES = {
    "PYTHONPATH": str(ORACLE),
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "FLAGS_use_stride_kernel": "0",  # So that single steps use the kernels of a saved model.
}


@dataclass(frozen=True)
class Draw:
    """What tests/oracle/generator/recording.py says of a program."""

    folder: Path
    dropped: str  # Why there is no recording.
    runs: int
    dropped_runs: list[str]
    text: str

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, **json.loads((folder / "draw.json").read_text()))


def generator_digest() -> str:
    paths = sorted(path for path in (ORACLE / "generator").glob("*.py") if path.name != "shrinking.py")
    return digest(harness_digest(), *(ast.dump(ast.parse(path.read_text())) for path in paths))


class Writer(ExitStack):
    """One version of Paddle. It starts when first needed, and ends with the `with` block."""

    def __init__(self, group: str) -> None:
        super().__init__()
        self.group = group
        self.folder = CACHE / "random" / f"{group}-{digest(generator_digest(), *requirements(group))[:8]}"

    @cached_property
    def scratch(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return Path(self.enter_context(tempfile.TemporaryDirectory(dir=self.folder)))

    @cached_property
    def paddle(self) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [python_environment(self.group) / "python", "-m", "generator"],
            cwd=self.scratch,
            env=ENVIRONMENT | VARIABLES,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.enter_context((self.scratch / "log").open("w")),
            text=True,
        )
        return self.enter_context(process)

    def ask(self, **request: Any) -> tuple[str, Path]:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        assert self.paddle.stdin and self.paddle.stdout
        print(json.dumps(request | {"folder": str(folder)}), file=self.paddle.stdin, flush=True)
        if not (line := self.paddle.stdout.readline()):
            log = (self.scratch / "log").read_text(errors="replace").splitlines()
            raise Failure("\n".join([f"the generator failed in {self.group} on {request}:", *log[-20:]]))
        if (answer := json.loads(line)) == "crashed":
            notes = {"dropped": "Paddle crashes", "runs": 0, "dropped_runs": [], "text": ""}
            (folder / "draw.json").write_text(json.dumps(notes))
        return answer, folder

    def draw(self, seed: int) -> Draw:
        folder = self.folder / str(seed)
        if not folder.exists():
            _, draft = self.ask(seed=seed)
            with suppress(OSError):  # Another checkout has just recorded it.
                draft.rename(folder)
        return Draw.read(folder)

    def smaller(self, original: Draw, stage: int) -> list[Draw] | None:
        """The sound programs of one stage of shrinking, or None after the last. They end with the writer."""
        draws: list[Draw] = []
        while True:
            answer, folder = self.ask(original=str(original.folder), stage=stage, number=len(draws))
            if answer == "end of stages":
                return None
            if answer == "end of stage":
                return [draw for draw in draws if not draw.dropped]
            draws.append(Draw.read(folder))
