"""One Python environment for each dependency group of pyproject.toml, made when first needed."""

import tomllib
from pathlib import Path

from dev.workspace import CACHE, CONDA, ROOT, digest, locked, run, say

# The groups that do not run on the Python of environment.yml.
OLDER_PYTHON = {"paddle1": "3.7"} | dict.fromkeys(
    ["paddle2", "paddle2onnx-106", "paddle2onnx-131", "paddlenlp", "pytest", "python-client", "pytorch"],
    "3.10",
)
# Groups that also see conda-forge packages. PyTorch's wheel would bring gigabytes of CUDA.
CONDA_BASE = dict.fromkeys(
    ["consumer-rknn", "pytorch"], ("python=3.10", "pytorch=2.4.0=cpu_generic*", "numpy=1.26.4", "pip")
)
# Requirements that are not installed from PyPI.
LEFT_OUT = {
    "consumer-rknn": ["torch"],
    "consumer-openvino": ["openvino-telemetry"],
    "model-suite-openvino": ["openvino-telemetry"],
}
# Groups of which little is imported, and that are installed with no dependencies and no bytecode.
BARE = {"suites"}


def requirements(group: str) -> list[str]:
    return list(tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"][group])


def python_environment(group: str) -> Path:
    """Returns the `bin` folder. Other pins get another folder, so checkouts never disturb each other."""
    packages = requirements(group)
    version = OLDER_PYTHON.get(group, "")
    key = digest(version, *packages, *CONDA_BASE.get(group, []), *LEFT_OUT.get(group, []))
    folder = CACHE / "venvs" / f"{group}-{key[:8]}"
    stamp = folder / ".p2o-complete"
    with locked(folder.with_suffix(".lock")):
        if not stamp.exists():
            say(f"installing {' '.join(packages)}")
            base = CACHE / f"py{version.replace('.', '')}" if version else CONDA
            if version:
                run(ROOT / "tools/conda-environment", base, f"python={version}", "pip")
            if group in CONDA_BASE:
                base = CACHE / f"{group}-base"
                run(ROOT / "tools/conda-environment", base, *CONDA_BASE[group])
            install(base / "bin/python", folder, group, with_pip=version == "3.7")
            stamp.touch()
    return folder / "bin"


def install(python: Path, folder: Path, group: str, with_pip: bool) -> None:
    packages = requirements(group)
    if with_pip:  # uv does not support Python 3.7.
        run(python, "-m", "venv", "--clear", folder)
        run(folder / "bin/pip", "install", "--quiet", *packages)
    else:
        sharing = ["--system-site-packages"] if group in CONDA_BASE else []
        run(python, "-m", "venv", "--clear", "--without-pip", *sharing, folder)
        if group in LEFT_OUT:
            (folder / "left-out.txt").write_text("\n".join(LEFT_OUT[group]))
            packages += ["--excludes", str(folder / "left-out.txt")]
        run(
            "uv",
            "pip",
            "install",
            "--quiet",
            "--system-certs",
            "--no-deps" if group in BARE else "--compile-bytecode",
            "--python",
            folder,
            *packages,
        )
