"""The ONNX Runtime that `verify` loads and the packages carry: PyPI's, as conda-forge's is older."""

from pathlib import Path

from dev.environments import python_environment

LIBRARY_NAME = "libonnxruntime.so.1"


def library() -> Path:
    """Its name ends in the whole version."""
    [path] = python_environment("onnxruntime").parent.glob(f"lib/*/*/onnxruntime/capi/{LIBRARY_NAME}.*")
    return path


def link_library(folder: Path) -> None:
    link, target = folder / LIBRARY_NAME, library()
    if link.resolve() != target.resolve():
        folder.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(target)
