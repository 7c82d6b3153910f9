"""Virtual environments that see neither the checkout nor its conda environment."""

import os
import subprocess
import sys
from pathlib import Path

CONDA = os.environ["CONDA_PREFIX"]


def clean_variables():
    variables = {
        k: v for k, v in os.environ.items() if not k.startswith(("P2O_", "CONDA", "PYTHON", "LD_", "CCACHE"))
    }
    folders = [folder for folder in os.environ["PATH"].split(":") if not folder.startswith(CONDA)]
    return variables | {"PATH": ":".join(folders)}


def call(*command, **variables):
    result = subprocess.run(command, env=clean_variables() | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def install(requirement, folder, python=sys.executable, **variables):
    """Returns the new environment's `bin` folder."""
    call(python, "-m", "venv", folder)
    call(Path(folder, "bin/python"), "-m", "pip", "install", "--quiet", requirement, **variables)
    return Path(folder, "bin").absolute()
