"""Classes every public name of Paddle 3 by the oracle's cases that call it, and makes docs/paddle-api.md."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from dev.case_sources import ORACLE
from dev.environments import python_environment, requirements
from dev.pages import NOTICE, code, escaped, is_fresh, paragraph, table
from dev.recordings import Recordings, is_documented, notes
from dev.replay import Replay
from dev.workspace import ROOT, Failure, output

PAGE = ROOT / "docs/paddle-api.md"
UNCOUNTED = ORACLE / "uncounted_names.toml"
LEAST_SHARE = 0.95

METHOD = """\
`./dev census` walks each module's `__all__` and classes every name by the
[oracle's](development.md#the-oracle) cases that call it directly. A function's aliases count separately,
and a layer's share its class.

- **Matched:** a case converts, and ONNX Runtime gives Paddle's results. Random results are compared by
  shape and distribution. Some arguments may still be refused; see [Operators](operators.md).
- **Refused:** every case is a refusal, or there is no case.
- **Unsavable:** Paddle cannot save the call, or cannot run the saved model on a CPU. A case fails if it
  ever can."""


def public_names() -> list[str]:
    script = "from harness.calls import public_names\nfor name in public_names(): print('name', name)"
    lines = output(
        python_environment("paddle3") / "python", "-c", script, PYTHONPATH=str(ORACLE)
    ).splitlines()
    return [line.removeprefix("name ") for line in lines if line.startswith("name ")]


def uncounted_names() -> dict[str, set[str]]:
    """By reason."""
    return {
        reason: {f"{module}.{name}" for module, names in modules.items() for name in names.split()}
        for reason, modules in tomllib.loads(UNCOUNTED.read_text()).items()
    }


def module_of(name: str) -> str:
    return name.rpartition(".")[0]


def gist(error: str) -> str:
    """The first sentence of Paddle's error, without what differs from machine to machine."""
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

    def share(self) -> float:
        return len(self.matched) / (len(self.matched) + len(self.refused))

    def figure(self) -> str:
        savable = len(self.matched) + len(self.refused)
        percent = (
            1000 * len(self.matched) // savable / 10
        )  # Rounded down, so that a miss never reads as a pass.
        return f"{len(self.matched)} of {savable} ({percent}%)"

    def report(self) -> bool:
        """Prints the names by class. Returns whether enough of them match."""
        print(paragraph(f"matched: {' '.join(sorted(self.matched))}"), end="\n\n")
        for heading, causes in [("refused", self.refused), ("unsavable", self.unsavable)]:
            for name, cause in sorted(causes.items()):
                print(f"{heading}: {name}: {cause}")
        print(f"\ncensus: {self.figure()} savable names match; {LEAST_SHARE:.0%} must", flush=True)
        return self.share() >= LEAST_SHARE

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
            "An empty `expected_dtype` means that the operator has no CPU kernel.",
            table(["Names", "Paddle's error"], by_cause(self.unsavable)),
            "## Not counted",
            paragraph(
                "Iterative factorisations, training losses, and names that are neither tensor functions nor "
                f"layers are left out. [{UNCOUNTED.name}](../{UNCOUNTED.relative_to(ROOT)}) lists each one."
            ),
            table(["Kind", "Names"], [[reason, str(len(names))] for reason, names in self.uncounted.items()]),
        ]
        return "\n\n".join(parts) + "\n"

    def write_page(self) -> None:
        PAGE.write_text(self.text())

    def page_is_fresh(self) -> bool:
        return is_fresh(PAGE, PAGE.read_text() if PAGE.exists() else "", self.text())


def take_census(recordings: Recordings, replayed: Replay) -> Census:
    names = public_names()
    uncounted = uncounted_names()
    left_out = {name for group in uncounted.values() for name in group}
    if unknown := left_out - set(names):
        raise Failure(f"{UNCOUNTED.name} lists names that are not public: {' '.join(sorted(unknown))}")
    counted = set(names) - left_out
    matched: set[str] = set()
    refused: dict[str, str] = {}
    unsavable: dict[str, str] = {}
    for case, folder in (recordings.saved | recordings.failed).items():
        if not is_documented(folder):
            continue
        recording = notes(folder)
        calls = counted.intersection(recording["calls"])
        survey = replayed.surveys.get(case)
        if "error" in recording:
            unsavable |= dict.fromkeys(calls, gist(recording["error"]))
        elif not survey:
            refused |= dict.fromkeys(calls, "its case fails")
        elif recording["refused"]:
            causes = {problem.message for problem in survey.problems}
            refused |= dict.fromkeys(calls, "; ".join(sorted(causes)) or recording["refused"])
        else:
            matched |= calls
    unsavable = {name: error for name, error in unsavable.items() if name not in matched | refused.keys()}
    refused = {name: refused.get(name, "no case") for name in counted - matched - unsavable.keys()}
    return Census(list(dict.fromkeys(map(module_of, names))), matched, refused, unsavable, uncounted)
