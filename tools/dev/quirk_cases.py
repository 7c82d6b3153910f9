"""Checks that the case which each row of a consumer's profile names as its evidence exists."""

import re

from dev.case_sources import ORACLE
from dev.recordings import Recordings
from dev.workspace import ROOT, say

CONSUMERS = ROOT / "server/engine/consumers"


def exists(evidence: str, cases: set[str]) -> bool:
    """It is an oracle's MODULE or MODULE.CASE, or MODULE.TEST of tests/consumers/."""
    module, _, name = evidence.partition(".")
    if (tests := ROOT / f"tests/consumers/{module}.py").exists():
        return f"def {name}" in tests.read_text()
    if module == "fluid":  # Only a full run has its recordings.
        return not name or (ORACLE / f"cases/fluid/{name.partition('.')[0]}.py").exists()
    return any(case.startswith(f"{module}.") and name in case.partition(".")[2] for case in cases)


def quirks_have_cases(recordings: Recordings) -> bool:
    cases = {name.partition("/")[0] for name in recordings.saved}
    missing = [
        f"{path.name} is shown by {evidence}, which does not exist"
        for path in sorted(CONSUMERS.glob("*.cc"))
        for evidence in sorted(set(re.findall(r'\.shown_by =\s+"(.*?)"', path.read_text())))
        if not exists(evidence, cases)
    ]
    for line in missing:
        say(line)
    return not missing
