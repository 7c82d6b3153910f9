"""Judges sets of the cases in ../shared in one runtime each, where some may be refused."""

import csv
import shlex
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from dev.build import build
from dev.environments import python_environment
from dev.model_suite import SUITE
from dev.workspace import ROOT, say, succeeds


@dataclass(frozen=True)
class CaseSet:
    folder: str
    choice: tuple[str, ...] = ()  # The suite's own options.
    runtime: str = "onnxruntime"  # Also the backend.
    least_right: float = 1  # A share of the cases. The rest must be refused.

    def name(self) -> str:
        return " ".join([self.folder, *self.choice, "in", self.runtime])

    def passes(self) -> bool:
        say(self.name())
        group = "model-suite" if self.runtime == "onnxruntime" else f"model-suite-{self.runtime}"
        client = shlex.quote(str(build("release", "p2o-client") / "bin/p2o-client"))
        convert = f"{client} convert {{dir}} -o {{out}} --opset {{opset}} --backend {self.runtime}"
        with tempfile.TemporaryDirectory() as scratch:
            table = Path(scratch, "verdicts.tsv")
            table.touch()
            options = ["--cases", str(ROOT.parent / "shared" / self.folder), "--runtime", self.runtime]
            python = python_environment(group) / "python"
            succeeds(python, SUITE, "--convert", convert, *options, *self.choice, "--tsv", table)
            rows = csv.DictReader(table.read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
            verdicts = Counter(row["verdict"] for row in rows)
        is_sound = bool(verdicts) and verdicts.keys() <= {"pass", "refused"}
        return is_sound and verdicts["pass"] >= self.least_right * verdicts.total()


# The programs with the tag "coverage" are not converted yet.
PROGRAMS = [
    CaseSet("faults/programs", ("--tag=onnxruntime",)),
    CaseSet("faults/programs", ("--tag=may-refuse",), least_right=0),
    CaseSet("faults/programs", ("--tag=openvino",), "openvino", least_right=0.8),
    CaseSet("faults/programs", ("--tag=opencv",), "opencv", least_right=0),
]
MODELS = [
    # blazeface-1000e is refused. One of its outputs is the float64 1.8e279, which OpenVINO cannot hold.
    CaseSet("models", ("--skip-tag=quantized",), "openvino", least_right=77 / 78),
    CaseSet("zoo", runtime="openvino", least_right=0.85),
    CaseSet("models", ("--skip-tag=quantized",), "opencv", least_right=73 / 78),
]


def shared_results(sets: list[CaseSet]) -> dict[str, bool]:
    return {each.name(): each.passes() for each in sets} if SUITE.exists() else {}
