"""What became of whole models in the runtimes."""

from dataclasses import dataclass, field

JUDGES = {"onnxruntime": "ONNX Runtime", "openvino": "OpenVINO", "opencv": "OpenCV"}
PASS = "pass"
REFUSED = "refused"


@dataclass(frozen=True)
class Verdict:
    case: str
    format: str  # fluid, pdmodel or pir.
    runtime: str
    word: str  # Any other than PASS and REFUSED is a fault.


@dataclass(frozen=True)
class Judged:
    verdicts: list[Verdict] = field(default_factory=list)
    results: dict[str, bool] = field(default_factory=dict)

    def __add__(self, other: "Judged") -> "Judged":
        return Judged(self.verdicts + other.verdicts, self.results | other.results)


def as_one_result(name: str, verdicts: list[Verdict], least_right: float) -> Judged:
    """It holds if that share is right, and the rest is refused."""
    words = [verdict.word for verdict in verdicts]
    is_sound = bool(words) and set(words) <= {PASS, REFUSED}
    return Judged(verdicts, {name: is_sound and words.count(PASS) / len(words) >= least_right})
