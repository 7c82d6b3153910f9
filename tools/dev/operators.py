"""Makes docs/operators.md from the engine's registry and the conversions of the oracle's cases.

The page's last section comes from Paddle 1.8.5's cases, and all before it from those of Paddle 2 and 3. So
`./dev test` can check the rest without installing Paddle 1.8.5.
"""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Self

from dev.case_sources import ORACLE
from dev.pages import NOTICE, code, escaped, is_fresh, paragraph, table
from dev.recordings import Recordings, is_documented
from dev.replay import Problem, Replay, Survey, registry_lines
from dev.workspace import ROOT, say

PAGE = ROOT / "docs/operators.md"
FLUID_HEADING = "## Operators of Paddle 1.x"
FLUID_INTRODUCTION = """\
These rows come from Paddle 1.8.5's cases. An operator of the first table is listed again if its 1.x form has
another limit or needs a higher opset."""
USUAL_OPSET = 11  # A form that needs more is a limit.
TWIN_MODULES = "gpu_"  # In the cases of these modules Paddle runs a twin, and not the operator.

INTRODUCTION = f"""\
# Operators

{NOTICE}

p2o converts {{pir}} operators of PIR (`.json`, Paddle 3) and {{old}} of the old format (`.pdmodel` and
`__model__`). The names on one row share one conversion. A PIR name also covers its in-place form, which
ends in `_`. The readers resolve the operators that only wire a graph, such as `feed`, `fetch`, `data` and
`builtin.combine`.

Opsets and limits come from converting the test cases. **Opset** is the lowest at which a case with the
operator converts. In a range such as 7 to 11, some types, shapes or attributes need the second.
**Limits** lists the tested forms that are refused, in the converter's words, and those that need an opset
above {USUAL_OPSET}. An attribute that a conversion does not know is refused too. `p2o-client inspect
MODEL` gives the answer for one model, and [Paddle's API](paddle-api.md) the coverage by Python name.

**Oracle** is where the tests' expected values come from: Paddle's *kernel* of that operator on a CPU, or, if
the CPU wheels cannot run it, the unfused *formula* in Paddle's other operators on a CPU. No GPU kernel
was run; see [Language models](language-models.md#how-they-are-checked)."""


@dataclass
class Evidence:
    """What the cases show about one conversion."""

    opsets: set[int] = field(default_factory=set)  # The lowest of each case that holds the operator.
    needed: set[int] = field(default_factory=set)  # Those of them that are due to this operator.
    limits: set[str] = field(default_factory=set)
    has_kernel_run: bool = False

    def span(self) -> tuple[int, int]:
        lowest = min(self.opsets, default=0)
        return lowest, max(self.needed | {lowest})

    def is_stricter_than(self, other: Self) -> bool:
        return bool(self.limits - other.limits) or max(self.needed, default=0) > other.span()[1]

    def cells(self) -> list[str]:
        lowest, highest = self.span()
        opsets = f"{lowest} to {highest}" if 0 < lowest < highest else str(lowest or "")
        oracle = "kernel" if self.has_kernel_run else "formula" if self.opsets else ""
        return [opsets, oracle, "<br>".join(sorted(self.limits))]


def sentence(problem: Problem) -> str:
    """The message without the operator's name."""
    return escaped(re.sub(r"^.*?operator \S+?(:| does not fit opset \d+:) ", "", problem.message))


@cache
def rows_with_twins(module: str) -> set[object]:
    tree = ast.parse((ORACLE / f"cases/{module.replace('.', '/')}.py").read_text())
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args)
    names = (call.args[0] for call in calls if any(keyword.arg == "cpu_twin" for keyword in call.keywords))
    return {name.value for name in names if isinstance(name, ast.Constant)}


def runs_twin(recording: str) -> bool:
    module, _, case = recording.partition("/")[0].rpartition(".")
    return module.startswith(TWIN_MODULES) or case in rows_with_twins(module)


class Operators:
    def __init__(self, recordings: Recordings, replayed: Replay) -> None:
        lines = registry_lines()
        self.pir = {fields[1] for fields in lines if fields[0] != "old"}
        self.complex = {fields[1] for fields in lines if fields[0] == "complex"}
        self.old = {fields[1]: fields[2] for fields in lines if fields[0] == "old"}
        self.surveys = {
            name: s for name, s in replayed.surveys.items() if is_documented(recordings.saved[name])
        }
        self.unsupported: set[str] = set()
        self.evidence: defaultdict[str, Evidence] = defaultdict(Evidence)
        self.fluid_evidence: defaultdict[str, Evidence] = defaultdict(Evidence)
        for name, survey in self.surveys.items():
            self.add(name.rpartition("/")[2], survey, by_twin=runs_twin(name))

    def add(self, version: str, survey: Survey, by_twin: bool) -> None:
        def canonical(name: str) -> str:
            return name.removesuffix("_") if version == "paddle3" else self.old.get(name, f"unknown.{name}")

        evidence = self.fluid_evidence if version == "paddle1" else self.evidence
        opset = survey.lowest_opset
        if opset:
            for name in survey.operators:
                evidence[canonical(name)].opsets.add(opset)
                evidence[canonical(name)].has_kernel_run |= not by_twin
        for problem in survey.problems:
            found = evidence[canonical(problem.operator)]
            if opset:
                found.needed.add(opset)
                if opset > USUAL_OPSET:
                    found.limits.add(f"Needs opset {opset}: {sentence(problem)}")
            elif problem.reason != "UNSUPPORTED_OPERATOR":
                found.limits.add(f"Refused: {sentence(problem)}")
            elif version != "paddle1":
                self.unsupported.add(problem.operator)

    def all_have_cases(self, protobuf: Replay) -> bool:
        """In each format that has the operator. `protobuf` has the old format as Paddle 3 writes it."""
        missing = {"PIR": set(self.pir), "the old format": set(self.old)}
        for name, survey in (self.surveys | protobuf.surveys).items():
            if survey.lowest_opset:
                names = missing["PIR" if name.endswith("/paddle3") else "the old format"]
                names -= {operator.removesuffix("_") for operator in survey.operators}
        for kind, names in missing.items():
            if names:
                say(f"no case in {kind} reaches: {' '.join(sorted(names))}")
        return not any(missing.values())

    def conversions(self) -> list[str]:
        return sorted(self.pir | set(self.old.values()), key=lambda name: (name.rpartition(".")[2], name))

    def names(self, conversion: str) -> list[str]:
        old = [name for name, canonical in self.old.items() if canonical == conversion]
        return [code({conversion} & self.pir), code(old)]

    def rows(self, conversions: list[str], evidence: dict[str, Evidence]) -> str:
        rows = [[*self.names(name), *evidence[name].cells()] for name in conversions]
        return table(["PIR name", "Old names", "Opset", "Oracle", "Limits"], rows)

    def main_part(self) -> str:
        parts = [
            INTRODUCTION.format(pir=len(self.pir), old=len(self.old)),
            "## Operators of Paddle 2 and 3",
            self.rows([name for name in self.conversions() if self.evidence[name].opsets], self.evidence),
        ]
        if self.complex:
            text = (
                "Inside a model, operators that treat the real and imaginary parts alike, such as `reshape` "
                f"and `concat`, work on complex tensors. So do {code(self.complex)}."
            )
            parts += ["## Complex numbers", paragraph(text)]
        if self.unsupported:
            text = f"Any operator that no table lists is refused by name, such as {code(self.unsupported)}."
            parts += ["## Unsupported operators", paragraph(text)]
        return "\n\n".join(parts) + "\n\n"

    def only_fluid(self) -> list[str]:
        return [name for name in self.conversions() if not self.evidence[name].opsets]

    def text(self) -> str:
        limited = [n for n in self.conversions() if self.fluid_evidence[n].is_stricter_than(self.evidence[n])]
        rows = self.rows(list(dict.fromkeys(self.only_fluid() + limited)), self.fluid_evidence)
        return f"{self.main_part()}{FLUID_HEADING}\n\n{FLUID_INTRODUCTION}\n\n{rows}\n"

    def write_page(self) -> None:
        PAGE.write_text(self.text())

    def page_is_fresh(self, with_fluid: bool) -> bool:
        committed = PAGE.read_text() if PAGE.exists() else ""
        if with_fluid:
            return is_fresh(PAGE, committed, self.text())
        main_part, _, fluid_part = committed.partition(FLUID_HEADING)
        rows = [f"| {' | '.join(self.names(name))} |" for name in self.only_fluid()]
        missing = "".join(f"{row}\n" for row in rows if f"\n{row}" not in fluid_part)
        return is_fresh(PAGE, main_part, self.main_part() + missing)
