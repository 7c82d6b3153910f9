"""A checkpoint conversion's options as keywords, as protobuf's JSON and as flags."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from p2o_client._errors import InvalidInputError
from p2o_client._options import json_to_flags, options_to_json
from p2o_client._sources import AnyPath, as_path, opened
from p2o_client._staged_result import any_of, output_is_input

FOLDER = "CHECKPOINT_FORMAT_PADDLE_FOLDER"
_FORMATS = {
    ".safetensors": "CHECKPOINT_FORMAT_SAFETENSORS",
    **dict.fromkeys((".pt", ".pth", ".bin"), "CHECKPOINT_FORMAT_PYTORCH"),
    **dict.fromkeys((".pdparams", ".pdopt"), "CHECKPOINT_FORMAT_PDPARAMS"),
    **dict.fromkeys(("", ".model"), FOLDER),
}


class CheckpointOptions(TypedDict, total=False):
    """Each is the field of that name in checkpoint.proto."""

    keep_optimizer: bool
    only: Sequence[str]
    strip_prefix: str
    renames: Mapping[str, str]
    fp16: bool
    sha256: bool
    bert_config: AnyPath | Mapping[str, Any]
    """The path of bert_config.json, or its contents."""
    bert_names: Literal["transformers", "paddlenlp", "bare_encoder"]


def _format(output: AnyPath) -> str:
    extension = "" if os.fspath(output).endswith(("/", os.sep)) else as_path(output).suffix.lower()
    if extension not in _FORMATS:
        remedy = (
            "End it with .safetensors, .pt, .pth, .bin or .pdparams, or with a slash for a Paddle folder."
        )
        raise InvalidInputError.of("USAGE", f'"{output}" names no format', remedy)
    return _FORMATS[extension]


def _config_text(config: AnyPath | Mapping[str, Any]) -> str:
    if isinstance(config, Mapping):
        return json.dumps(dict(config))
    try:
        with opened(config) as file:
            return json.dumps(json.load(file))
    except ValueError as fault:
        remedy = "Give the bert_config.json that came with the checkpoint."
        raise InvalidInputError.of(
            "INVALID_BERT_CONFIG", f'"{config}" is not JSON: {fault}', remedy
        ) from None


def checkpoint_options_to_json(options: Mapping[str, Any], output: AnyPath) -> dict[str, Any]:
    config = options.get("bert_config")
    beside = as_path(output).parent / "config.json"
    if any_of([config])(beside):
        raise output_is_input(beside)
    result = options_to_json({**options, "bert_config": None}, CheckpointOptions) | {
        "format": _format(output)
    }
    return result if config is None else result | {"bert_config": _config_text(config)}


def checkpoint_flags(options: Mapping[str, Any], scratch: Path) -> list[str]:
    """The program takes the format from the output's name."""
    flags = {key: value for key, value in options.items() if key != "format"}
    if "bert_config" in flags:
        flags["bert_config"] = scratch / "bert_config.json"
        flags["bert_config"].write_text(options["bert_config"])
    return json_to_flags(flags, scratch)
