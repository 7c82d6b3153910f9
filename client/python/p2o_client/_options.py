"""A conversion's options as keywords, as protobuf's JSON and as flags. The names are conversion.proto's."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

from p2o_client._errors import InvalidInputError

Shape = Sequence[int | str | None]


class InspectOptions(TypedDict, total=False):
    """The options that affect an inspection too."""

    input_shapes: Mapping[str, Shape]
    """An axis is a length, a name, or free: -1 or None."""
    outputs: Sequence[str]
    nms: Literal["paddle", "padded", "none"]
    custom_ops: Sequence[str] | Mapping[str, str]
    """Paddle's operators, alone or with their nodes as "NAME" or "DOMAIN::NAME"."""
    opset: int
    exact_opset: bool
    backend: Literal["onnxruntime", "openvino", "opencv", "tensorrt", "rknn", "others"]
    tensorrt_version: str


class ConvertOptions(InspectOptions, total=False):
    """Each is the field of that name in conversion.proto."""

    no_optimize: bool
    no_check: bool
    sha256: bool
    renames: Mapping[str, str]
    metadata: Mapping[str, str]
    explicit_quantization: bool
    fuse_quantization: bool
    fp16: bool
    fp16_io: bool
    keep_fp32: Sequence[str]
    external_data: bool
    external_data_name: str
    only_weights: Sequence[str]
    same_layer_order: bool


_ENUMS = {
    "nms": ("NMS_MODE_", ("paddle", "padded", "none")),
    "backend": ("BACKEND_", ("onnxruntime", "openvino", "opencv", "tensorrt", "rknn", "others")),
    "bert_names": ("BERT_NAMES_", ("transformers", "paddlenlp", "bare_encoder")),
}
_LONGEST_FLAG = 16_000  # Characters. The kernel limits one argument to 128 KiB.


def enum_word(value: object, prefix: str) -> str:
    return str(value or "UNSPECIFIED").removeprefix(prefix).lower()


def shape_from_json(json: Mapping[str, Any]) -> tuple[int | str | None, ...]:
    return tuple(int(axis["size"]) if "size" in axis else axis.get("name") for axis in json.get("shape", ()))


def _axis(axis: int | str | None) -> dict[str, Any]:
    if isinstance(axis, str):
        return {"name": axis}
    return {} if axis is None or axis == -1 else {"size": operator.index(axis)}


def _names(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _custom_ops(operators: Sequence[str] | Mapping[str, str]) -> list[dict[str, str]]:
    nodes = operators if isinstance(operators, Mapping) else {name: name for name in _names(operators)}
    parts = {name: node.rpartition("::") for name, node in nodes.items()}
    return [{"operator": op, "domain": node[0] or "paddle", "name": node[2]} for op, node in parts.items()]


def _to_json(key: str, value: Any) -> Any:
    match key:
        case "opset":
            return int(value) if isinstance(value, str) else operator.index(value)
        case "nms" | "backend" | "bert_names":
            prefix, words = _ENUMS[key]
            if (word := value.strip().lower().replace("-", "_")) not in words:
                raise ValueError(f"it is none of {', '.join(words)}")
            return prefix + word.upper()
        case "input_shapes":
            if any(isinstance(shape, str) for shape in value.values()):
                raise ValueError("a shape is a list, such as [1, 3, 'height', -1]")
            return [{"name": name, "shape": [*map(_axis, shape)]} for name, shape in value.items()]
        case "renames":
            return [{"old_name": str(old), "new_name": str(new)} for old, new in value.items()]
        case "custom_ops":
            return _custom_ops(value)
        case "outputs" | "keep_fp32" | "only" | "only_weights":
            return _names(value)
        case "metadata":
            return {str(name): str(text) for name, text in value.items()}
        case "tensorrt_version" | "external_data_name" | "strip_prefix":
            return str(value)
    if isinstance(value, str):  # "False" would count as true.
        raise ValueError("it is neither True nor False")
    return bool(value)


def require_truth(name: str, value: object) -> None:
    if isinstance(value, str):  # "False" would count as true.
        raise InvalidInputError.of("INVALID_OPTION", f"{name}={value!r} is neither True nor False")


def options_to_json(options: Mapping[str, Any], known: type = ConvertOptions) -> dict[str, Any]:
    json = {}
    for key, value in options.items():
        if key not in known.__annotations__:
            raise TypeError(f"unexpected option {key!r}; the options are {', '.join(known.__annotations__)}")
        try:
            json[key] = None if value is None else _to_json(key, value)
        except (AttributeError, TypeError, ValueError) as fault:
            message = f"{key}={value!r} is not valid: {fault}"
            raise InvalidInputError.of(
                "INVALID_OPTION", message, f"See p2o_client.{known.__name__}."
            ) from None
    return {key: value for key, value in json.items() if value is not None}


def _from_json(key: str, value: Any) -> Any:
    match key:
        case "nms" | "backend" | "bert_names":
            return enum_word(value, _ENUMS[key][0])
        case "input_shapes":
            return {entry.get("name", ""): shape_from_json(entry) for entry in value}
        case "renames":
            return {entry["old_name"]: entry["new_name"] for entry in value}
        case "custom_ops":
            return {entry["operator"]: f"{entry['domain']}::{entry['name']}" for entry in value}
    return value


def options_from_json(json: Mapping[str, Any]) -> ConvertOptions:
    """Leaves out what is unset, and what only a newer server knows."""
    options = {key: _from_json(key, json[key]) for key in ConvertOptions.__annotations__ if json.get(key)}
    return cast(ConvertOptions, {k: v for k, v in options.items() if k not in _ENUMS or v != "unspecified"})


def _metadata_flags(metadata: Mapping[str, str], scratch: Path) -> Iterable[str]:
    for number, (key, text) in enumerate(metadata.items()):
        # The program splits at the first "=", and tidies a file's line ends and byte order mark.
        would_change = "\r" in text or text.startswith("\ufeff")
        if "=" in key or "\0" in key + text or (would_change and len(text) > _LONGEST_FLAG):
            remedy = (
                'Use a key without "=", and text without NULs or, if it is long, carriage returns or a BOM.'
            )
            raise InvalidInputError.of("INVALID_OPTION", f"the metadata {key!r} would be altered", remedy)
        if len(text) > _LONGEST_FLAG:
            (scratch / f"metadata{number}").write_bytes(text.encode())
            yield f"--metadata={key}=@{scratch / f'metadata{number}'}"
        else:
            yield f"--metadata={key}={'@' if text.startswith('@') else ''}{text}"


def _item(name: str) -> str:
    """The program would split a bare name at a comma or "="."""
    return '"' + name.replace('"', '""') + '"'


def _flags(key: str, value: Any, scratch: Path) -> Iterable[str]:
    flag = "--" + key.replace("_", "-")
    match key:
        case "input_shapes":
            for entry in value:
                axes = ",".join("-1" if axis is None else repr(axis) for axis in shape_from_json(entry))
                yield f"--input-shape={_item(entry['name']) + '=' if entry['name'] else ''}[{axes}]"
        case "renames":
            yield from (f"--rename={_item(entry['old_name'])}={_item(entry['new_name'])}" for entry in value)
        case "custom_ops":
            yield from (f"--custom-op={_item(op['operator'])}={op['domain']}::{op['name']}" for op in value)
        case "outputs" | "keep_fp32" | "only":
            yield from (f"{flag}={_item(name)}" for name in value)
        case "only_weights":
            yield from (f"--only={_item(glob)}" for glob in value)
        case "metadata":
            yield from _metadata_flags(value, scratch)
        case _ if value is True:
            yield flag
        case _ if value is not False and value != "":
            yield f"{flag}={_from_json(key, value)}"


def json_to_flags(json: Mapping[str, Any], scratch: Path) -> list[str]:
    return [flag for key, value in json.items() for flag in _flags(key, value, scratch)]
