"""Judges whole models in three runtimes, and makes docs/models.md from the verdicts."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase

from dev.exports import judge_exports
from dev.model_suite import SUITE
from dev.pages import is_fresh, notice, paragraph, table
from dev.shared_cases import MODELS, judge_sets
from dev.verdicts import JUDGES, PASS, REFUSED, Verdict
from dev.workspace import ROOT, Failure, require, say

NAMES = ROOT / "tests/model_families.toml"
PAGE = ROOT / "docs/models.md"
COMMAND = "./dev families"
FORMATS = {"fluid": "`__model__`", "pdmodel": "`.pdmodel`", "pir": "`.json`"}

INTRODUCTION = """\
These {families} model families are known to convert. For each, at least one Paddle export was converted at
opset 17 or the next that fits, and its outputs were compared with Paddle's own; {exports} exports in all.
A model that is not listed may well convert too: `p2o-client inspect MODEL` tells."""

METHOD = """\
Most exports have seeded weights, and many are shrunken, to fewer and narrower layers or a small backbone.
So a row shows that the family's operators and control flow convert, not what a trained model scores.
OpenVINO and OpenCV get the file of their own [backend](backends.md).
[Tested runtimes](runtimes.md) has the versions."""

LEGEND = [
    ["yes", "Every export of the family agrees with Paddle in that runtime"],
    ["2 of 3", "Two of its three exports agree, and the backend refuses the other"],
    ["refused", "The backend refuses each export and says why. For a detector, try `--nms none`"],
]


@dataclass(frozen=True)
class Family:
    heading: str
    name: str
    verdicts: list[Verdict]

    def right(self) -> set[tuple[str, str]]:
        return {(verdict.case, verdict.format) for verdict in self.verdicts if verdict.word == PASS}

    def cell(self, runtime: str) -> str:
        words = [verdict.word for verdict in self.verdicts if verdict.runtime == runtime]
        if not words:
            return "not run"
        if set(words) - {PASS, REFUSED}:
            return "fails"
        right = words.count(PASS)
        return "yes" if right == len(words) else f"{right} of {len(words)}" if right else "refused"

    def row(self) -> list[str]:
        formats = {format for _, format in self.right()}
        names = ", ".join(name for format, name in FORMATS.items() if format in formats)
        return [self.name, names, *map(self.cell, JUDGES)]


def families_of(verdicts: list[Verdict]) -> list[Family]:
    """Those of which some export is right."""

    def matching(globs: list[str]) -> list[Verdict]:
        return [verdict for verdict in verdicts if any(fnmatchcase(verdict.case, glob) for glob in globs)]

    sections = tomllib.loads(NAMES.read_text())
    known = set(matching(sections.pop("unlisted")))
    families = [
        Family(heading, name, matching(globs))
        for heading, section in sections.items()
        for name, globs in section.items()
    ]
    known.update(*(family.verdicts for family in families))
    if unnamed := sorted({verdict.case for verdict in verdicts if verdict not in known}):
        say(f"{NAMES.relative_to(ROOT)} has no family for {', '.join(unnamed)}")
    return [family for family in families if family.right()]


def page_text(verdicts: list[Verdict]) -> str:
    families = families_of(verdicts)
    exports = {export for family in families for export in family.right()}
    parts = [
        "# Supported models",
        notice(COMMAND),
        paragraph(INTRODUCTION.format(families=len(families), exports=len(exports))),
        paragraph(METHOD),
        table(["Entry", "Meaning"], LEGEND),
    ]
    for heading in dict.fromkeys(family.heading for family in families):
        rows = [family.row() for family in families if family.heading == heading]
        parts += [f"## {heading}", table(["Family", "Formats tested", *JUDGES.values()], rows)]
    return "\n\n".join(parts) + "\n"


def family_results() -> dict[str, bool]:
    """Without ../shared, those of the exports alone."""
    judged = judge_exports([]) + judge_sets(MODELS)
    if not SUITE.exists() or not all(judged.results.values()):  # The page would only repeat those failures.
        return judged.results
    is_current = is_fresh(PAGE, PAGE.read_text(), page_text(judged.verdicts), COMMAND)
    return judged.results | {"docs/models.md": is_current}


def write_families() -> None:
    if not SUITE.exists():
        raise Failure(f"most rows come from the model suite, and there is none at {SUITE}")
    judged = judge_exports([]) + judge_sets(MODELS)
    PAGE.write_text(page_text(judged.verdicts))
    require(judged.results)
