"""Runs the code in the documentation."""

import os
import re
import subprocess
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks(page, heading, language):
    section = re.search(
        rf"^#+ {re.escape(heading)}\n(.*?)(?=^#+ |\Z)", (DOCS / page).read_text(), re.M | re.S
    )
    return re.findall(rf"^```{language}\n(.*?)^```", section[1], re.M | re.S)


def follow(*headings, page="tutorial.md", **names):
    """Runs each section's commands and then its Python, in the current folder. Gives Python's variables."""
    path = f"{Path(os.environ['P2O_CLIENT']).parent}{os.pathsep}{os.environ['PATH']}"
    for heading in headings:
        for commands in blocks(page, heading, "sh"):
            subprocess.run(["bash", "-ec", commands], env={**os.environ, "PATH": path}, check=True)
        for code in blocks(page, heading, "python"):
            exec(code, names)
    return names
