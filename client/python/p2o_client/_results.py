"""The API's messages as plain values. Each is read from protobuf's JSON form, which may omit any field."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from p2o_client._options import ConvertOptions, enum_word, options_from_json, shape_from_json
from p2o_client._spelling import with_keywords

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Problem:
    """Something that stops a conversion, or a warning. Match `reason`: the wording may change."""

    reason: str
    message: str
    remedy: str = ""
    operator: str = ""
    location: str = ""
    count: int = 0

    def __str__(self) -> str:
        place = f' (first where "{self.location}" is produced)' if self.location else ""
        return f"{self.message}{place}. {self.remedy}".strip()


@dataclass(frozen=True)
class TensorInfo:
    name: str
    dtype: str
    shape: tuple[int | str | None, ...]
    """A free axis is its name, or None."""


@dataclass(frozen=True)
class InnerTensor(TensorInfo):
    operator: str


@dataclass(frozen=True)
class Artifact:
    """A file of the result. It has a `path` if it was saved, and otherwise `data`."""

    kind: str
    """model, external_data, calibration_cache, tensor_ranges, checkpoint, variable or config."""
    name: str
    size: int
    sha256: str = ""
    path: Path | None = None
    data: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Fp16Summary:
    clamped_elements: int
    flushed_elements: int
    float32_nodes: int


@dataclass(frozen=True)
class Comparison:
    name: str
    run: int
    match: bool
    error: float
    largest_difference: float
    detail: str


@dataclass(frozen=True)
class Verification:
    match: bool
    tolerance: float
    outputs: tuple[Comparison, ...]
    first_difference: Comparison | None
    details: Json = field(repr=False)
    """All that `p2o-client verify --json` printed."""


@dataclass(frozen=True)
class Report:
    converter_version: str
    format: str
    """protobuf or pir."""
    opset: int
    ir_version: int
    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]
    node_count: int
    artifacts: tuple[Artifact, ...]
    warnings: tuple[Problem, ...]
    options: ConvertOptions = field(repr=False)
    """As resolved."""
    stage_seconds: Mapping[str, float] = field(repr=False, compare=False)
    fp16: Fp16Summary | None = None
    trtexec_command: str = ""
    verification: Verification | None = None
    replaced_weight_count: int = 0

    @property
    def model(self) -> Artifact:
        """The ONNX file."""
        return next(artifact for artifact in self.artifacts if artifact.kind == "model")


@dataclass(frozen=True)
class CheckpointTensor(TensorInfo):
    source_name: str
    optimizer_state: bool


@dataclass(frozen=True)
class CheckpointContents:
    format: str
    """As read: tensorflow, pdparams, paddle_folder or safetensors."""
    path: str
    tensors: tuple[CheckpointTensor, ...] = field(repr=False)
    dropped: Mapping[str, str] = field(repr=False)
    """Each name's reason: optimizer_state, not_numeric, not_a_tensor or not_selected."""


@dataclass(frozen=True)
class CheckpointReport:
    converter_version: str
    contents: CheckpointContents
    """The tensors are as written."""
    artifacts: tuple[Artifact, ...] = field(repr=False)
    warnings: tuple[Problem, ...]
    stage_seconds: Mapping[str, float] = field(repr=False, compare=False)
    fp16: Fp16Summary | None = None


@dataclass(frozen=True)
class Inspection:
    format: str
    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]
    operators: Mapping[str, int]
    weight_count: int
    weight_bytes: int
    lowest_opset: int | None
    """None if there are problems."""
    problems: tuple[Problem, ...]
    tensors: tuple[InnerTensor, ...]
    checkpoint: CheckpointContents | None = None
    """Set for a checkpoint, which otherwise has only `weight_count` and `weight_bytes`."""
    warnings: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Capabilities:
    converter_version: str
    opsets: range
    default_opset: int
    operators: frozenset[str] = field(repr=False)
    backends: tuple[str, ...]
    limits: Mapping[str, float]
    """By the field names of `ServerLimits`."""


def problem_from_json(json: Json) -> Problem:
    texts = {key: json.get(key, "") for key in ("reason", "message", "remedy", "operator", "location")}
    for key in ("message", "remedy"):
        texts[key] = with_keywords(texts[key], json.get(f"{key}_mentions", ()))
    return Problem(**texts, count=int(json.get("count", 0)))


def artifact_from_json(json: Json) -> Artifact:
    kind = enum_word(json.get("kind"), "ARTIFACT_KIND_")
    return Artifact(kind, json.get("name", ""), int(json.get("size", 0)), json.get("sha256", ""))


def _tensor(json: Json) -> TensorInfo:
    return TensorInfo(json.get("name", ""), json.get("dtype", ""), shape_from_json(json))


def _fp16(json: Json) -> Fp16Summary:
    keys = ("clamped_elements", "flushed_elements", "float32_nodes")
    return Fp16Summary(*(int(json.get(key, 0)) for key in keys))


def _stage_seconds(json: Json) -> dict[str, float]:
    times = json.get("stage_times", ())
    return {enum_word(time.get("stage"), "STAGE_"): time.get("seconds", 0.0) for time in times}


def report_from_json(json: Json) -> Report:
    options = options_from_json(json.get("options", {}))
    return Report(
        converter_version=json.get("converter_version", ""),
        format=enum_word(json.get("format"), "MODEL_FORMAT_"),
        opset=options.get("opset", 0),
        ir_version=int(json.get("ir_version", 0)),
        inputs=tuple(map(_tensor, json.get("inputs", ()))),
        outputs=tuple(map(_tensor, json.get("outputs", ()))),
        node_count=int(json.get("node_count", 0)),
        artifacts=tuple(map(artifact_from_json, json.get("artifacts", ()))),
        warnings=tuple(map(problem_from_json, json.get("warnings", ()))),
        options=options,
        stage_seconds=_stage_seconds(json),
        fp16=_fp16(json["fp16"]) if "fp16" in json else None,
        trtexec_command=json.get("trtexec_command", ""),
        replaced_weight_count=int(json.get("replaced_weight_count", 0)),
    )


def _contents(json: Json) -> CheckpointContents:
    tensors = (
        CheckpointTensor(
            **vars(_tensor(each["tensor"])),
            source_name=each.get("source_name", ""),
            optimizer_state=each.get("optimizer_state", False),
        )
        for each in json.get("tensors", ())
    )
    return CheckpointContents(
        format=enum_word(json.get("format"), "CHECKPOINT_FORMAT_"),
        path=json.get("path", ""),
        tensors=tuple(tensors),
        dropped={
            each.get("name", ""): enum_word(each.get("reason"), "DROP_REASON_")
            for each in json.get("dropped", ())
        },
    )


def checkpoint_report_from_json(json: Json) -> CheckpointReport:
    return CheckpointReport(
        converter_version=json.get("converter_version", ""),
        contents=_contents(json["contents"]),
        artifacts=tuple(map(artifact_from_json, json.get("artifacts", ()))),
        warnings=tuple(map(problem_from_json, json.get("warnings", ()))),
        stage_seconds=_stage_seconds(json),
        fp16=_fp16(json["fp16"]) if "fp16" in json else None,
    )


def inspection_from_json(json: Json) -> Inspection:
    return Inspection(
        format=enum_word(json.get("format"), "MODEL_FORMAT_"),
        inputs=tuple(map(_tensor, json.get("inputs", ()))),
        outputs=tuple(map(_tensor, json.get("outputs", ()))),
        operators={entry["operator"]: int(entry["count"]) for entry in json.get("operators", ())},
        weight_count=int(json.get("weight_count", 0)),
        weight_bytes=int(json.get("weight_bytes", 0)),
        lowest_opset=json.get("lowest_opset"),
        problems=tuple(map(problem_from_json, json.get("problems", ()))),
        tensors=tuple(
            InnerTensor(**vars(_tensor(inner["tensor"])), operator=inner.get("operator", ""))
            for inner in json.get("tensors", ())
        ),
        checkpoint=_contents(json["checkpoint"]) if "checkpoint" in json else None,
        warnings=tuple(map(problem_from_json, json.get("warnings", ()))),
    )


def capabilities_from_json(json: Json) -> Capabilities:
    converter = json["capabilities"]
    return Capabilities(
        converter_version=converter["converter_version"],
        opsets=range(converter["min_opset"], converter["max_opset"] + 1),
        default_opset=converter["default_opset"],
        operators=frozenset(converter.get("operators", ())),
        backends=tuple(enum_word(backend, "BACKEND_") for backend in converter.get("backends", ())),
        # Protobuf writes 64-bit integers as strings.
        limits={key: int(n) if isinstance(n, str) else n for key, n in json.get("limits", {}).items()},
    )


def _comparison(json: Json) -> Comparison:
    errors = float(json["error"]), float(json["largest_difference"])  # Either may be "Infinity".
    return Comparison(json["name"], json["run"], json["match"], *errors, json["detail"])


def verification_from_json(json: Json) -> Verification:
    first = _comparison(json["first_difference"]) if "first_difference" in json else None
    return Verification(
        json["match"], json["tolerance"], tuple(map(_comparison, json["outputs"])), first, json
    )
