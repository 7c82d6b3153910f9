"""Judges sets of the cases in ../shared in one runtime each, where some may be refused."""

import csv
import glob
import hashlib
import shlex
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dev.build import build
from dev.environments import python_environment, requirements
from dev.model_suite import SUITE
from dev.verdicts import PASS, Judged, Verdict, as_one_result
from dev.workspace import CACHE, ROOT, capture, digest, output, say, succeeds

OPSET = "17"
# A file for each pass, named by all that decided it. It holds the case's format.
PASSED = CACHE / "passed/shared"


def files_digest(paths: Iterable[Path]) -> str:
    parts = []
    for path in sorted(paths):
        with path.open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(*parts)


@dataclass(frozen=True)
class CaseSet:
    folder: str
    choice: tuple[str, ...] = ()  # The suite's own options.
    runtime: str = "onnxruntime"  # Also the backend.
    least_right: float = 1  # A share of the cases. The rest must be refused.

    def name(self) -> str:
        return " ".join([self.folder, *self.choice, "in", self.runtime])

    def group(self) -> str:
        return "model-suite" if self.runtime == "onnxruntime" else f"model-suite-{self.runtime}"

    def cases(self) -> Path:
        return ROOT.parent / "shared" / self.folder

    def suite(self) -> list[str | Path]:
        return [python_environment(self.group()) / "python", SUITE, "--cases", self.cases(), *self.choice]

    def conversion(self, client: Path, model: str, out: str) -> list[str]:
        return [str(client), "convert", model, "-o", out, "--opset", OPSET, "--backend", self.runtime]

    def pass_file(self, client: Path, model: Path) -> Path:
        """Converting and hashing cost much less than the checker and a runtime do."""
        with tempfile.TemporaryDirectory() as scratch:
            capture(*self.conversion(client, str(model), f"{scratch}/model.onnx"))
            converted = files_digest(Path(scratch).iterdir())
        case = files_digest(self.cases() / model.name / name for name in ("case.json", "expected.npz"))
        suite = files_digest((SUITE.parent / "model_suite").glob("*.py"))
        return PASSED / digest(model.name, converted, case, suite, *requirements(self.group()))

    def run_suite(self, client: Path, names: list[str]) -> list[Verdict]:
        """A case that the suite did not get to has failed."""
        verdicts = {name: Verdict(name, "", self.runtime, "not judged") for name in names}
        convert = shlex.join(self.conversion(client, "{dir}", "{out}"))
        only = [f"--only={glob.escape(name)}" for name in names]
        with tempfile.NamedTemporaryFile("r") as table:
            succeeds(
                *self.suite(), "--convert", convert, "--runtime", self.runtime, *only, "--tsv", table.name
            )
            for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
                verdicts[row["case"]] = Verdict(row["case"], row["format"], self.runtime, row["verdict"])
        return list(verdicts.values())

    def judge(self) -> Judged:
        say(self.name())
        client = build("release", "p2o-client") / "bin/p2o-client"
        models = map(Path, output(*self.suite(), "--prepare-only").splitlines())
        files = {model.name: self.pass_file(client, model) for model in models}
        known = {name: file.read_text() for name, file in files.items() if file.exists()}
        if known:
            say(f"{len(known)} of {len(files)} have passed before with the same bytes")
        fresh = self.run_suite(client, names) if (names := [n for n in files if n not in known]) else []
        PASSED.mkdir(parents=True, exist_ok=True)
        for verdict in fresh:
            if verdict.word == PASS:
                files[verdict.case].write_text(verdict.format)
        earlier = [Verdict(name, format, self.runtime, PASS) for name, format in known.items()]
        return as_one_result(self.name(), earlier + fresh, self.least_right)


COVERAGE = CaseSet("faults/programs", ("--tag=coverage",))
PROGRAMS = [
    COVERAGE,
    CaseSet("faults/programs", ("--tag=onnxruntime",)),
    CaseSet("faults/programs", ("--tag=may-refuse",), least_right=0),
    CaseSet("faults/programs", ("--tag=openvino",), "openvino", least_right=0.8),
    CaseSet("faults/programs", ("--tag=opencv",), "opencv", least_right=0),
]
MODELS = [
    # The chaotic one is crnn-mobilenetv3-qat, on which Paddle's own predictor misses the expected values.
    CaseSet("models", ("--skip-tag=chaotic",)),
    CaseSet("zoo"),
    # blazeface-1000e is refused. One of its outputs is the float64 1.8e279, which OpenVINO cannot hold.
    CaseSet("models", ("--skip-tag=quantized",), "openvino", least_right=77 / 78),
    CaseSet("zoo", runtime="openvino", least_right=0.95),
    CaseSet("models", ("--skip-tag=quantized",), "opencv", least_right=73 / 78),
    CaseSet("zoo", runtime="opencv", least_right=0.9),
]


def judge_sets(sets: list[CaseSet]) -> Judged:
    return sum((each.judge() for each in sets if SUITE.exists()), Judged())
