"""The tables and the goals of one run of `./dev bench`, as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dev.bench_models import Model


@dataclass
class Run:
    models: list[Model]
    rounds: int
    scratch: Path
    folder: Path  # For the report and the chart.
    goals: list[list[str]] = field(default_factory=list)

    def table(self, title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        lines = [f"| {' | '.join(row)} |" for row in [heads, *rows]]
        lines.insert(1, "|---" * len(heads) + "|")
        text = "\n".join([f"## {title}", "", *lines, "", ""])
        print(text, end="", flush=True)
        with (self.folder / "report.md").open("a") as file:
            file.write(text)

    def at_most(self, what: str, measured: float, goal: float) -> None:
        self.goals.append([what, f"{measured:.2f}", f"at most {goal:g}", verdict(measured <= goal)])

    def at_least(self, what: str, measured: float, goal: float) -> None:
        self.goals.append([what, f"{measured:.2f}", f"at least {goal:g}", verdict(measured >= goal)])


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"
