"""One Python environment for each dependency group of pyproject.toml, made when first needed."""

import tomllib
from pathlib import Path

from dev.workspace import CACHE, CONDA, ROOT, digest, locked, run, say

# The groups that do not run on the Python of environment.yml.
OLDER_PYTHON = {"paddle1": "3.7", "paddle2": "3.10"}


def requirements(group: str) -> list[str]:
    return list(tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"][group])


def python_environment(group: str) -> Path:
    """Returns the `bin` folder. Other pins get another folder, so checkouts never disturb each other."""
    packages = requirements(group)
    version = OLDER_PYTHON.get(group, "")
    folder = CACHE / "venvs" / f"{group}-{digest(version, *packages)[:8]}"
    stamp = folder / ".p2o-complete"
    with locked(folder.with_suffix(".lock")):
        if not stamp.exists():
            say(f"installing {' '.join(packages)}")
            base = CACHE / f"py{version.replace('.', '')}" if version else CONDA
            if version:
                run(ROOT / "tools/conda-environment", base, f"python={version}", "pip")
            install(base / "bin/python", folder, packages, with_pip=version == "3.7")
            stamp.touch()
    return folder / "bin"


def install(python: Path, folder: Path, packages: list[str], with_pip: bool) -> None:
    if with_pip:  # uv does not support Python 3.7.
        run(python, "-m", "venv", "--clear", folder)
        run(folder / "bin/pip", "install", "--quiet", *packages)
    else:
        run(python, "-m", "venv", "--clear", "--without-pip", folder)
        run(
            "uv",
            "pip",
            "install",
            "--quiet",
            "--system-certs",
            "--compile-bytecode",
            "--python",
            folder,
            *packages,
        )
