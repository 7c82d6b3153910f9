"""The options that problems name, as this package's keywords."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

# Every other keyword is the option's name.
_IRREGULAR = {"checkpoint": "weights", "list_tensors": "tensors", "params_file": "params"}
_SWITCHES = {
    "exact_opset",
    "explicit_quantization",
    "external_data",
    "force",
    "fp16",
    "fp16_io",
    "fuse_quantization",
    "keep_optimizer",
    "no_check",
    "no_optimize",
    "same_layer_order",
    "tensors",
}
_LISTS = {"custom_ops", "keep_fp32", "only", "only_weights"}


def _literal(text: str) -> str:
    return f'"{text}"' if text.isprintable() and not set(text) & set('"\\') else repr(text)


def _number_or_literal(text: str) -> str:
    return text if text.isascii() and text.removeprefix("-").isdigit() else _literal(text)


def _entry(keyword: str, value: str) -> str:
    if keyword == "input_shapes":
        return f"[{', '.join(_number_or_literal(axis) for axis in value.split(',') if axis)}]"
    if keyword == "metadata" and value.startswith("@"):
        return f'open({_literal(value[1:])}, encoding="utf-8").read()'
    return _literal(value)


def _spelled(option: str, values: Sequence[str]) -> str:
    keyword = _IRREGULAR.get(option, option)
    match values:
        case [name, *_] if not keyword:
            return _literal(name)
        case [_, *_] if keyword == "outputs":
            return f"{keyword}=[{', '.join(map(_literal, values))}]"
        case [key, value, *_]:
            return f"{keyword}={{{_literal(key)}: {_entry(keyword, value)}}}"
        case [value] if keyword in _LISTS:
            return f"{keyword}=[{_literal(value)}]"
        case [value]:
            return f"{keyword}={_number_or_literal(value) if keyword == 'opset' else _literal(value)}"
    return f"{keyword}=True" if keyword in _SWITCHES else f"`{keyword}`"


def with_keywords(text: str, mentions: Iterable[Mapping[str, Any]]) -> str:
    """`mentions` are the API's `OptionMention`s. The text stays as it is from a faulty one on."""
    data, done, parts = text.encode(), 0, []
    for mention in mentions:
        start, end = mention.get("start", 0), mention.get("end", 0)
        if not done <= start <= end <= len(data):
            break
        parts += [data[done:start], _spelled(mention.get("option", ""), mention.get("values", ())).encode()]
        done = end
    return b"".join([*parts, data[done:]]).decode(errors="replace")
