"""Configures and builds a CMake preset."""

from pathlib import Path

from dev.onnxruntime import link_library
from dev.workspace import CONDA, ROOT, capture, compiler_turn, digest, locked, output, run


def configure(preset: str) -> Path:
    """Returns the build folder, with its build files up to date."""
    folder = ROOT / "build" / preset
    stamp = folder / ".p2o-configured"
    key = digest(str(ROOT), str(CONDA), (ROOT / "CMakePresets.json").read_text())
    with locked(folder / ".p2o-lock"):
        if stamp.exists() and stamp.read_text() == key:
            output("ninja", "-C", folder, "build.ninja")
        else:
            output("cmake", "--preset", preset, "--fresh")
            stamp.write_text(key)
        link_library(folder / "lib")  # The client looks there before it looks in conda's folder.
    return folder


def is_built(folder: Path, targets: tuple[str, ...]) -> bool:
    # A dry run of build.ninja itself stops at CMake's check of the globs, so ask under another name.
    alias = folder / "dry-run.ninja"
    alias.write_text("include build.ninja\n")
    return "no work to do" in capture("ninja", "-C", folder, "-f", alias.name, "-n", *targets).stdout


def build(preset: str, *targets: str) -> Path:
    """Builds the targets, or everything, and returns the build folder. Silent if there is nothing to do."""
    folder = configure(preset)
    with locked(folder / ".p2o-lock"):
        if not is_built(folder, targets):
            with compiler_turn():
                run("ninja", "-C", folder, "-k", "4", *targets)
    return folder
