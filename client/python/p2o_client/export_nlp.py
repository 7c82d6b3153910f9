"""Exports a fine-tuned PaddleNLP sequence classifier: `python -m p2o_client.export_nlp --help`."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sys
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from p2o_client._conversion import convert
from p2o_client._errors import Error, InternalError, InvalidInputError, UnavailableError
from p2o_client._options import require_truth
from p2o_client._outputs import Destination
from p2o_client._results import Report
from p2o_client._sources import AnyPath, as_path, scratch_folder
from p2o_client._staged_result import any_of, real_path, staged_result

__all__ = ["export_nlp"]

_FAMILIES = {"bert": "Bert", "ernie": "Ernie"}
_INPUTS = ("input_ids", "token_type_ids")
# What save_pretrained writes, and from_pretrained reads.
_SAVED = ("*config.json", "*token*.json", "*.index.json", "vocab.txt", "*.pdparams", "*.safetensors")


def _wrong(message: str, remedy: str) -> InvalidInputError:
    return InvalidInputError.of("NO_MODEL", message, remedy)


def _require_checkpoint(folder: Path, model_type: str) -> None:
    """Left alone, PaddleNLP would take a wrong path for the name of a model to download."""
    remedy = "Give the folder in which save_pretrained put the model and its tokenizer."
    configs = [path for name in ("config.json", "model_config.json") if (path := folder / name).is_file()]
    if not configs or not (folder / "vocab.txt").is_file():
        raise _wrong(f'there is no {"vocab.txt" if configs else "config.json"} in "{folder}"', remedy)
    try:
        saved_type = json.loads(configs[0].read_bytes()).get("model_type") or model_type
    except ValueError as fault:
        raise _wrong(f'"{configs[0]}" is not JSON: {fault}', remedy) from None
    if saved_type != model_type:
        raise _wrong(f'"{folder}" holds a model of the type {saved_type}', "Give that as --model_type.")


def _load(folder: Path, family: str) -> tuple[Any, Any]:
    # Paddle 2.6 exports its own zlib's symbols. Unless Python's zlib has found its own by then, PaddleNLP's
    # imports crash the process.
    zlib.decompress(zlib.compress(bytes(1000)))
    import paddle
    from paddlenlp import transformers

    classifier = getattr(transformers, f"{family}ForSequenceClassification")
    loads = []
    try:
        # PaddleNLP draws whatever the checkpoint lacks at random, and only logs that.
        for _ in range(2):
            loads.append(classifier.from_pretrained(str(folder)))
        tokenizer = getattr(transformers, f"{family}Tokenizer").from_pretrained(str(folder))
    except Exception as fault:
        raise _wrong(f'PaddleNLP cannot load "{folder}": {fault}', "Save the model again.") from fault
    first, second = (model.state_dict() for model in loads)
    if drawn := [name for name in first if not paddle.equal_all(first[name], second[name])]:
        raise _wrong(f'"{folder}" lacks the weight {drawn[0]}', "Give a fine-tuned sequence classifier.")
    loads[0].eval()
    return loads[0], tokenizer


def _copy(path: Path, copy: IO[bytes]) -> None:
    with copy, path.open("rb") as original:
        shutil.copyfileobj(original, copy)


def export_nlp(
    model_type: str, model_path: AnyPath, output_path: AnyPath, *, force: bool = False, **keywords: Any
) -> Report:
    """Writes the inference model and `.onnx` at the prefix `output_path`, and the tokenizer beside them.

    `force` is as for `convert`, and `keywords` go to that.
    """
    require_truth("force", force)
    model_type = model_type.strip().lower()
    if model_type not in _FAMILIES:
        raise InvalidInputError.of("INVALID_OPTION", f"{model_type!r} is neither bert nor ernie")
    prefix = as_path(os.fspath(output_path).removesuffix(".onnx"))
    if os.fspath(output_path).endswith(("/", os.sep)):
        prefix /= "inference"
    _require_checkpoint(as_path(model_path), model_type)
    model, tokenizer = _load(as_path(model_path), _FAMILIES[model_type])

    import paddle

    specs = [paddle.static.InputSpec([None, None], "int64", name) for name in _INPUTS]
    shapes = {name: ["batch", "length"] for name in _INPUTS}
    to = Destination(f"{prefix}.onnx", None, force)
    is_input = any_of(path for pattern in _SAVED for path in as_path(model_path).glob(pattern))
    with scratch_folder() as scratch, staged_result(to.model, is_input, force=force) as result:
        paddle.jit.save(model, str(scratch / "model" / prefix.name), specs)
        if real_path(prefix.parent) != real_path(as_path(model_path)):  # There the tokenizer is already.
            tokenizer.save_pretrained(str(scratch / "tokenizer"))
        for path in scratch.glob("*/*"):
            _copy(path, result.open_side(prefix.parent / path.name))
        result.check()
        report = convert(
            scratch / "model", scratch / to.real_model.name, **{"input_shapes": shapes, **keywords}
        )
        saved = to.with_paths(report, report.options.get("external_data_name", ""))
        for made, artifact in zip(report.artifacts, saved.artifacts, strict=True):
            assert made.path and artifact.path
            _copy(made.path, result.open() if made.kind == "model" else result.open_side(artifact.path))
    return saved


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m p2o_client.export_nlp",
        description="Exports a fine-tuned PaddleNLP sequence classifier as an inference model and as ONNX.",
    )
    parser.add_argument(
        "--model_type", required=True, type=lambda word: word.strip().lower(), choices=_FAMILIES
    )
    parser.add_argument("--model_path", required=True, metavar="DIR", help="what save_pretrained wrote")
    parser.add_argument("--output_path", required=True, metavar="PREFIX", help="gives PREFIX.onnx")
    parser.add_argument("--opset_version", dest="opset", type=int, metavar="N", help="default: 17")
    parser.add_argument("--fp16", action="store_true", help="store and compute in float16")
    parser.add_argument("--verify", action="store_true", help="compare the result with Paddle first")
    parser.add_argument("--force", action="store_true", help="replace files that are not the old export's")
    parser.add_argument("--server", metavar="HOST:PORT", help="convert through this p2o-server")
    try:
        report = export_nlp(**vars(parser.parse_args(arguments)))
    except ImportError as missing:
        print(f"error: {missing}. This command needs paddlepaddle and paddlenlp.", file=sys.stderr)
        return 3
    except Error as error:
        print(f"error: {error}", file=sys.stderr)
        return 3 if isinstance(error, (UnavailableError, InternalError)) else 1
    for warning in report.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    print(f"Wrote {report.model.path}, with the Paddle inference model and the tokenizer beside it")
    return 0


if __name__ == "__main__":
    sys.exit(main())
