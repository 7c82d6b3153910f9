"""The runtimes that judge the oracle's cases. docs/runtimes.md lists them for users."""

from dataclasses import dataclass
from pathlib import Path

from dev.case_sources import ORACLE
from dev.environments import python_environment, requirements
from dev.narrow_range import Excuse, has_subnormal_reciprocal, passes_32_bits
from dev.workspace import CACHE, digest


@dataclass(frozen=True)
class Runtime:
    kind: str  # As in tests/oracle/runtimes/in_KIND.py.
    group: str  # Of pyproject.toml.
    max_opset: int = 99
    opsets: str = "11,17"  # Where none are asked for.
    opsets_in_full: str = ""  # For `./dev test --full`, if there are more.
    backend: str = ""  # To convert with, if it is not the default.
    most_refused: float = 0  # The share of all cases that the backend may refuse.
    excuse: Excuse | None = None  # For a difference that comes from the range of its numbers.

    def command(self) -> list[str]:
        python = python_environment(self.group) / "python"
        return [str(python), "-B", str(ORACLE / "runtimes/serve.py"), self.kind]

    def passed_file(self) -> Path:
        """Where its passes are remembered, for as long as the runtime and the comparison stay the same."""
        names = ["comparison.cc", "judge.cc", "tensor.cc", "runtimes/serve.py", f"runtimes/in_{self.kind}.py"]
        key = digest(*requirements(self.group), *((ORACLE / name).read_text() for name in names))
        return CACHE / "passed" / f"{self.group}-{key[:8]}"


DEFAULT_RUNTIME = "onnxruntime"
RUNTIMES = {
    DEFAULT_RUNTIME: Runtime("onnxruntime", "onnxruntime", opsets_in_full="all"),
    "onnxruntime-1.17": Runtime("onnxruntime", "onnxruntime-117", max_opset=20, opsets_in_full="all"),
    "onnxruntime-1.20": Runtime("onnxruntime", "onnxruntime-120", max_opset=21, opsets_in_full="11,17,21"),
    # It reads up to opset 25, but from 23 on a model may hold a DeformConv, which it lacks.
    "onnxruntime-1.24": Runtime("onnxruntime", "onnxruntime-124", max_opset=22, opsets_in_full="17,22"),
    # Each backend's share is a little over what docs/runtimes.md reports.
    "openvino": Runtime(
        "openvino",
        "consumer-openvino",
        opsets="17",
        backend="openvino",
        most_refused=0.16,
        excuse=passes_32_bits,
    ),
    "opencv": Runtime(
        "opencv",
        "consumer-opencv",
        opsets="17",
        backend="opencv",
        most_refused=0.06,
        excuse=has_subnormal_reciprocal,
    ),
}
