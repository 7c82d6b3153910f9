"""The functions of Paddle2ONNX 1.0.6's `command` module."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from p2o_client._options import Shape
from p2o_client._paddle2onnx import convert_as_paddle2onnx
from p2o_client._sources import AnyPath, File, Model

__all__ = ["c_paddle_to_onnx", "program2onnx"]


def c_paddle_to_onnx(
    model_file: Model,
    params_file: File = "",
    save_file: AnyPath | None = None,
    opset_version: int = 7,
    auto_upgrade_opset: bool = True,
    verbose: bool = True,
    enable_onnx_checker: bool = True,
    enable_experimental_op: bool = True,
    enable_optimize: bool = True,
    deploy_backend: str = "onnxruntime",
    calibration_file: AnyPath = "",
    external_file: AnyPath = "",
    export_fp16_model: bool = False,
    **configs: Any,
) -> bytes | None:
    """Converts a saved model, given its two files."""
    return convert_as_paddle2onnx(
        model_file,
        params_file,
        save_file,
        opset_version=opset_version,
        auto_upgrade_opset=auto_upgrade_opset,
        enable_onnx_checker=enable_onnx_checker,
        enable_optimize=enable_optimize,
        deploy_backend=deploy_backend,
        calibration_file=calibration_file,
        external_file=external_file,
        export_fp16_model=export_fp16_model,
        **configs,
    )


def program2onnx(
    model_dir: AnyPath,
    save_file: AnyPath | None = None,
    model_filename: str | None = None,
    params_filename: str | None = None,
    opset_version: int = 9,
    enable_onnx_checker: bool = False,
    operator_export_type: str = "ONNX",
    input_shape_dict: Mapping[str, Shape] | None = None,
    output_names: Sequence[str] | Mapping[str, str] | None = None,
    auto_update_opset: bool = True,
    **configs: Any,
) -> bytes | None:
    """Converts a saved model, given its folder. Unlike the original, it does not need Paddle."""
    return convert_as_paddle2onnx(
        Path(model_dir, model_filename or ""),
        Path(model_dir, params_filename) if params_filename else None,
        save_file,
        output_names,
        operator_export_type,
        opset_version=opset_version,
        enable_onnx_checker=enable_onnx_checker,
        input_shape_dict=input_shape_dict,
        auto_update_opset=auto_update_opset,
        **configs,
    )
