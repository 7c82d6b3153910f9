"""Classes every public name of Paddle 3 by the oracle's cases that call it, and makes docs/paddle-api.md."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from dev.case_sources import ORACLE
from dev.environments import python_environment, requirements
from dev.pages import NOTICE, code, escaped, is_fresh, paragraph, table
from dev.recordings import Recordings, is_documented, notes
from dev.replay import Replay
from dev.workspace import ROOT, Failure, output

PAGE = ROOT / "docs/paddle-api.md"
README = ROOT / "README.md"
README_FIGURE = re.compile(r"[\d.]+%(?= of the functions and layers)")
UNCOUNTED = ORACLE / "uncounted_names.toml"
LEAST_SHARE = 0.98

# How the CPU's wheel stops at a call that a GPU's wheel saves: it has a kernel for no type, or lacks a flag.
NEEDS_GPU = re.compile(r"expected_dtype:  \(at|kernel `\w+` is not registered|FLAGS_cudnn|only support CUDA")

METHOD = """\
`./dev census` walks each module's `__all__` and classes every name by the
[oracle's](development.md#the-oracle) cases that call it directly. The names of one function or class count
once, in the first module of the table that has it.

- **Matched:** a case converts, and ONNX Runtime gives Paddle's results. Random results are compared by
  shape and distribution, and what only a GPU runs with the same formula on the CPU. Some arguments may still
  be refused; see [Operators](operators.md).
- **Refused:** every case is a refusal, or there is no case. That includes what only a GPU's build of Paddle
  saves.
- **Unsavable:** Paddle cannot save the call, or cannot load and run what it saved. A case fails if it ever
  can. These are not in the figure."""

OTHER_MODULES = [
    ["The methods of `Tensor`", "They call the functions of the same names"],
    ["`vision.models`", "Whole networks, made of the counted layers"],
    ["`distributed`", "It works between processes"],
    [
        "`nn.initializer`, `optimizer`, `regularizer`, `incubate.asp`",
        "They set parameters, outside the graph",
    ],
    ["`amp`, `quantization`", "They rewrite a model; see [Quantized models](quantization.md)"],
    ["`device`, `io`, `jit`, `inference`, `profiler`, `utils` and the like", "No tensor functions or layers"],
]


def first_aliases() -> dict[str, str]:
    """For each public name, the first name of the same function or class."""
    script = "from harness.calls import alias_groups\nfor group in alias_groups(): print('names', *group)"
    lines = output(
        python_environment("paddle3") / "python", "-c", script, PYTHONPATH=str(ORACLE)
    ).splitlines()
    groups = [line.split()[1:] for line in lines if line.startswith("names ")]
    return {name: group[0] for group in groups for name in group}


class Names:
    """Paddle's public names, each under its first alias."""

    def __init__(self) -> None:
        self.first = first_aliases()
        listed = {
            reason: {f"{module}.{name}" for module, names in modules.items() for name in names.split()}
            for reason, modules in tomllib.loads(UNCOUNTED.read_text()).items()
        }
        if unknown := {name for names in listed.values() for name in names} - self.first.keys():
            raise Failure(f"{UNCOUNTED.name} lists names that are not public: {' '.join(sorted(unknown))}")
        self.uncounted = {reason: {self.first[name] for name in names} for reason, names in listed.items()}
        self.counted = set(self.first.values()).difference(*self.uncounted.values())
        self.modules = list(dict.fromkeys(module_of(n) for n, first in self.first.items() if n == first))

    def called(self, folder: Path) -> set[str]:
        """The counted names that a recording's case calls."""
        calls = notes(folder)["calls"] if is_documented(folder) else []
        return self.counted.intersection(self.first[name] for name in calls)


def module_of(name: str) -> str:
    return name.rpartition(".")[0]


def gist(error: str) -> str:
    """The first sentence of Paddle's error, without what differs from machine to machine."""
    if ">>> if x < y" in error:  # Only the end of a long piece of advice is kept.
        return "TypeError: its Python branches on the value of a tensor."
    error = re.sub(r" \(at \S+:\d+\)| at 0x\w+|\S*/(?=\w+\.py)", "", error)
    error = re.sub(r"^(\w+: )(\w+Error: |\(\w+\) )+", r"\1", error)
    return re.split(r"(?<=\.) ", error)[0].strip()


def by_cause(causes: dict[str, str]) -> list[list[str]]:
    names = defaultdict(list)
    for name, cause in sorted(causes.items()):
        names[cause].append(name)
    return [[code(group), escaped(cause)] for cause, group in names.items()]


@dataclass(frozen=True)
class Census:
    modules: list[str]
    matched: set[str]
    refused: dict[str, str]  # With the converter's reason.
    unsavable: dict[str, str]  # With Paddle's error.
    uncounted: dict[str, set[str]]

    def savable(self) -> int:
        return len(self.matched) + len(self.refused)

    def percent(self) -> str:
        """Rounded down, so that a miss never reads as a pass."""
        return f"{1000 * len(self.matched) // self.savable() / 10}%"

    def figure(self) -> str:
        return f"{len(self.matched)} of {self.savable()} ({self.percent()})"

    def report(self) -> bool:
        """Prints the names by class. Returns whether enough of them match."""
        print(paragraph(f"matched: {' '.join(sorted(self.matched))}"), end="\n\n")
        for heading, causes in [("refused", self.refused), ("unsavable", self.unsavable)]:
            for name, cause in sorted(causes.items()):
                print(f"{heading}: {name}: {cause}")
        print(f"\ncensus: {self.figure()} savable names match; {LEAST_SHARE:.0%} must", flush=True)
        return len(self.matched) >= LEAST_SHARE * self.savable()

    def text(self) -> str:
        version = requirements("paddle3")[0].partition("==")[2]
        uncounted = [name for names in self.uncounted.values() for name in names]
        classes: list[Iterable[str]] = [self.matched, self.refused, self.unsavable, uncounted]
        counts = [
            [f"`{module}`", *(str(sum(module_of(name) == module for name in names)) for names in classes)]
            for module in self.modules
        ]
        parts = [
            "# Paddle's API",
            NOTICE,
            paragraph(
                f"Of the public tensor functions and layers that Paddle {version} can save for inference, "
                f"**{self.figure()}** convert and match. `./dev test --full` fails under {LEAST_SHARE:.0%}."
            ),
            table(["Module", "Matched", "Refused", "Unsavable", "Not counted"], counts),
            METHOD,
            "## Refused",
            table(["Names", "Reason"], by_cause(self.refused)),
            "## Unsavable",
            table(["Names", "Paddle's error"], by_cause(self.unsavable)),
            "## Not counted",
            paragraph(
                "Names that are neither tensor functions nor layers are left out. "
                f"[{UNCOUNTED.name}](../{UNCOUNTED.relative_to(ROOT)}) lists each one."
            ),
            table(["Kind", "Names"], [[reason, str(len(names))] for reason, names in self.uncounted.items()]),
            "So are the modules that the first table lacks, unless they only repeat its names.",
            table(["Module", "Why"], OTHER_MODULES),
        ]
        return "\n\n".join(parts) + "\n"

    def readme(self) -> str:
        text, count = README_FIGURE.subn(self.percent(), README.read_text())
        if not count:
            raise Failure(f"{README.name} has no figure that matches {README_FIGURE.pattern}")
        return text

    def write_pages(self) -> None:
        PAGE.write_text(self.text())
        README.write_text(self.readme())

    def page_is_fresh(self) -> bool:
        return is_fresh(PAGE, PAGE.read_text() if PAGE.exists() else "", self.text())

    def readme_is_fresh(self) -> bool:
        return is_fresh(README, README.read_text(), self.readme())


def names_without_case(recordings: Recordings) -> set[str]:
    names = Names()
    return names.counted.difference(*map(names.called, (recordings.saved | recordings.failed).values()))


def take_census(recordings: Recordings, replayed: Replay) -> Census:
    names = Names()
    matched: set[str] = set()
    refused: dict[str, str] = {}
    needs_gpu: dict[str, str] = {}
    unsavable: dict[str, str] = {}
    for case, folder in (recordings.saved | recordings.failed).items():
        recording = notes(folder)
        calls = names.called(folder)
        survey = replayed.surveys.get(case)
        if NEEDS_GPU.search(recording.get("error", "")):
            needs_gpu |= dict.fromkeys(calls, "only a GPU's build saves it, and no case converts it")
        elif "error" in recording:
            unsavable |= dict.fromkeys(calls, gist(recording["error"]))
        elif not survey:
            refused |= dict.fromkeys(calls, "its case fails")
        elif recording["refused"]:
            causes = {problem.message for problem in survey.problems}
            refused |= dict.fromkeys(calls, "; ".join(sorted(causes)) or recording["refused"])
        else:
            matched |= calls
    refused = needs_gpu | refused
    unsavable = {name: error for name, error in unsavable.items() if name not in matched | refused.keys()}
    refused = {name: refused.get(name, "no case") for name in names.counted - matched - unsavable.keys()}
    return Census(names.modules, matched, refused, unsavable, names.uncounted)
