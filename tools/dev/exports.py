"""Has Paddle's model suites export small models, and judges their conversions as the oracle's cases are."""

import os

from dev.environments import python_environment, requirements
from dev.recordings import EXPORTS, Recorder, Selection, run_recorders, select
from dev.replay import replay
from dev.verdicts import JUDGES, PASS, REFUSED, Judged, Verdict, as_one_result
from dev.workspace import Failure, digest

SUITES = "suites"  # The group of pyproject.toml.
LEAST_RIGHT = {"openvino": 0.95, "opencv": 0.95}  # The rest must be refused.
FORMATS = {"paddle2": "pdmodel", "paddle3": "pir"}


class SuiteRecorder(Recorder):
    """Of one suite, in a process of its own, as several of them patch Paddle."""

    def __init__(self, writer: str, suite: Selection) -> None:
        super().__init__(writer, [suite])
        self.folder /= f"{SUITES}-{digest(*requirements(SUITES))[:8]}"

    def module_path(self) -> str:
        """The suites are plain Python, so one copy serves each Paddle."""
        packages = next(python_environment(SUITES).parent.glob("lib/python*/site-packages"))
        return f"{super().module_path()}{os.pathsep}{packages}"


def judge_exports(patterns: list[str], runtimes: list[str] | None = None, refusals: bool = False) -> Judged:
    suites = select([f"{EXPORTS}.{pattern}" for pattern in patterns], with_fluid=False, exports=True)
    recordings = run_recorders([SuiteRecorder(writer, suite) for suite in suites for writer in FORMATS])
    if recordings.complete and not recordings.saved:
        raise Failure("no export matches")
    judged = Judged(results={"exporting": recordings.complete})
    for runtime in runtimes or JUDGES:
        replayed = replay("release", recordings.saved, "17", runtime, check_warnings=False)
        for name, reason in sorted(replayed.refusals.items()) if refusals else []:
            print(f"REFUSED {name} at {reason}")
        words = dict.fromkeys(replayed.surveys, PASS) | dict.fromkeys(replayed.refusals, REFUSED)
        verdicts = []
        for name in recordings.saved:
            case, _, writer = name.removeprefix(f"{EXPORTS}.").partition("/")
            verdicts.append(Verdict(case, FORMATS[writer], runtime, words.get(name, "wrong")))
        judged += as_one_result(
            f"exports in {runtime}", verdicts, 0 if patterns else LEAST_RIGHT.get(runtime, 1)
        )
    return judged
