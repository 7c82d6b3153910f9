"""Paddle2ONNX's functions, from 1.0.6 to 2.1.0, in our own terms. docs/migrating.md has the table.

Each also takes `convert`'s keywords, such as `verify` and `server`. With no `save_file` it returns bytes.
"""

from __future__ import annotations

import difflib
import logging
import sys
import types
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from p2o_client._client import Client
from p2o_client._conversion import convert, inspect
from p2o_client._errors import InvalidInputError
from p2o_client._options import ConvertOptions, require_truth
from p2o_client._paddle_saving import Layer, is_layer, saved_layer, saved_program
from p2o_client._results import Inspection, Report
from p2o_client._sources import AnyPath, File, Model, as_path, files_of, given_files, path_of
from p2o_client._staged_result import any_of, staged_result

_log = logging.getLogger("p2o_client")

# Each of these is the opposite of one of our options.
_OPPOSITES = {
    "auto_upgrade_opset": "exact_opset",
    "auto_update_opset": "exact_opset",
    "enable_auto_update_opset": "exact_opset",
    "enable_onnx_checker": "no_check",
    "enable_optimize": "no_optimize",
    "enable_optimization": "no_optimize",
}
_RENAMED = {"opset_version": "opset", "export_fp16_model": "fp16", "input_shape_dict": "input_shapes"}
_IDLE = {
    "dist_prim_all",
    "enable_dev_version",
    "enable_dist_prim_all",
    "enable_experimental_op",
    "enable_verbose",
    "optimize_tool",
    "verbose",
}
_OURS = {
    *ConvertOptions.__annotations__,
    "calibration_file",
    "force",
    "server",
    "timeout",
    "verify",
    "verify_inputs",
    "weights",
}
_KNOWN = {*_OURS, *_OPPOSITES, *_RENAMED, "custom_op_info", "deploy_backend", "external_file", "output_names"}
_SAVE_OPTIONS = {
    "clip_extra",
    "combine_params",
    "input_names_after_prune",
    "output_spec",
    "skip_forward",
    "skip_prune_program",
    "with_hook",
}

# What follows `auto_upgrade_opset` in `export`.
_VERSION_1 = (
    "verbose",
    "enable_onnx_checker",
    "enable_experimental_op",
    "enable_optimize",
    "custom_op_info",
    "deploy_backend",
    "calibration_file",
    "external_file",
    "export_fp16_model",
)
_VERSION_2 = ("dist_prim_all", *_VERSION_1, "optimize_tool")


def _translate(configs: Mapping[str, Any]) -> dict[str, Any]:
    ours: dict[str, Any] = {}
    for name, value in configs.items():
        if name in _IDLE or value is None or (name.endswith("_file") and value == ""):
            continue
        if name in _OPPOSITES:
            require_truth(name, value)
            ours[_OPPOSITES[name]] = not value
        elif name in _RENAMED or name in _OURS:
            ours[_RENAMED.get(name, name)] = value
        elif name == "deploy_backend":
            ours["backend"] = "others" if str(value).lower() == "other" else value
        elif name == "external_file":
            ours["external_data_name"] = Path(value).name
        elif name == "custom_op_info":
            ours["custom_ops"] = {operator: f"Paddle::{node}" for operator, node in value.items()}
        elif near := difflib.get_close_matches(name, _KNOWN, n=1, cutoff=0.8):
            raise TypeError(f"{name} is not a known option; did you mean {near[0]}?")
        else:
            _log.warning("%s is not a known option, and has no effect", name)  # Most originals took any.
    return ours


def _renames(names: Sequence[str], graph: Inspection) -> dict[str, str]:
    if len(names) != len(graph.outputs):
        raise InvalidInputError.of(
            "INVALID_OPTION",
            f"output_names lists {len(names)}, and the model has {len(graph.outputs)}",
            "Give one name for each output, or a dict from old names to new ones.",
        )
    return {
        output.name: name for output, name in zip(graph.outputs, names, strict=True) if output.name != name
    }


def _fallback_nodes(graph: Inspection) -> dict[str, str]:
    problems = [each for each in graph.problems if each.reason in ("UNSUPPORTED_OPERATOR", "UNSUPPORTED_USE")]
    nodes = {problem.operator: f"custom::{problem.operator}" for problem in problems if problem.operator}
    for operator, node in nodes.items():
        _log.warning("%s is kept as the node %s, for which the runtime needs a kernel", operator, node)
    return nodes


def _save_data(data: bytes, path: Path, is_input: Callable[[Path], bool], force: bool) -> None:
    """The caller saves the model, so nothing shows that a file which is there is not another model's."""
    with staged_result(path, is_input) as result, result.open() as file:
        if path.exists() and not force and (path.stat().st_size != len(data) or path.read_bytes() != data):
            remedy = "Give save_file, or another external_file, or pass force=True to replace it."
            raise InvalidInputError.of("OUTPUT_EXISTS", f'"{path}" exists, and a model may use it', remedy)
        file.write(data)


def _as_bytes(
    report: Report, external_file: AnyPath | None, is_input: Callable[[Path], bool], force: bool
) -> bytes | None:
    for artifact in reversed(report.artifacts):  # A refusal comes before the data is saved.
        if artifact.kind == "model" or artifact.data is None:
            continue
        if artifact.kind != "external_data":
            message = f"the result includes the {artifact.kind}, which the model's bytes do not hold"
            raise InvalidInputError.of("INVALID_OPTION", message, "Give save_file or calibration_file.")
        if external_file:
            _save_data(artifact.data, as_path(external_file), is_input, force)
        else:
            message = "the weights need a file of their own, so the model cannot be returned as bytes"
            raise InvalidInputError.of("INVALID_OPTION", message, "Give save_file or external_file.")
    return report.model.data


def convert_as_paddle2onnx(
    model: Model,
    params: File | None,
    save_file: AnyPath | None,
    output_names: str | Sequence[str] | Mapping[str, str] | None = None,
    operator_export_type: str = "ONNX",
    enable_paddle_fallback: bool = False,
    **configs: Any,
) -> bytes | None:
    ours = _translate(configs)
    require_truth("enable_paddle_fallback", enable_paddle_fallback)
    if operator_export_type not in ("ONNX", "PaddleFallback"):
        message = f"operator_export_type={operator_export_type!r} is neither 'ONNX' nor 'PaddleFallback'"
        raise InvalidInputError.of("INVALID_OPTION", message)

    def graph() -> Inspection:
        keys = ("server", "timeout", "input_shapes", "outputs", "nms", "custom_ops")
        return inspect(model, **{key: ours[key] for key in keys if key in ours})

    if output_names:
        names = [output_names] if isinstance(output_names, str) else output_names
        renames = names if isinstance(names, Mapping) else _renames(names, graph())
        ours["renames"] = {**renames, **ours.get("renames", {})}
    if enable_paddle_fallback or operator_export_type == "PaddleFallback":
        kept = ours.get("custom_ops", {})
        ours["custom_ops"] = _fallback_nodes(graph()) | dict(
            kept if isinstance(kept, Mapping) else zip(kept, kept, strict=True)
        )
    # Scripts name the weights file even for a model that has none.
    if not params or ((path := path_of(params)) and not path.exists() and graph().weight_count == 0):
        params = None

    report = convert(model, save_file or None, params=params, **ours)
    for warning in report.warnings:
        _log.warning("%s", warning)
    if save_file:
        return None
    server = ours.get("server")
    credentials = server.credential_files if isinstance(server, Client) else ()
    return _as_bytes(
        report,
        configs.get("external_file"),
        lambda path: any_of([*files_of(model, params), *given_files(ours.get("weights")), *credentials])(
            path
        ),
        ours.get("force", False),
    )


def export(
    model_filename: Model | None = None,
    params_filename: File | None = None,
    save_file: AnyPath | None = None,
    opset_version: int | None = None,
    auto_upgrade_opset: bool = True,
    *others: Any,
    model_file: Model | None = None,
    params_file: File | None = None,
    **configs: Any,
) -> bytes | None:
    """Converts a saved model. `model_file` and `params_file` are 1.0.6's names, and bring its opset of 11.

    Version 2 put `dist_prim_all` first among the `others`. They are version 1's unless the call shows
    otherwise.
    """
    model = model_file if model_filename is None else model_filename
    if model is None:
        raise TypeError("export() needs model_filename")
    is_version_2 = (
        (len(others) > 4 and isinstance(others[4], bool))
        or "optimize_tool" in configs
        or any(name in configs for name in _VERSION_1[: len(others)])
    )
    names = _VERSION_2 if is_version_2 else _VERSION_1
    if len(others) > len(names):
        raise TypeError(f"export() takes at most {len(names) + 5} positional arguments")
    return convert_as_paddle2onnx(
        model,
        params_file if params_filename is None else params_filename,
        save_file,
        opset_version=(7 if model_file is None else 11) if opset_version is None else opset_version,
        auto_upgrade_opset=auto_upgrade_opset,
        **dict(zip(names, others, strict=False)),
        **configs,
    )


def dygraph2onnx(
    layer: Layer,
    save_file: AnyPath | None = None,
    input_spec: Any = None,
    opset_version: int = 9,
    **configs: Any,
) -> bytes | None:
    """Converts a `paddle.nn.Layer`. `configs` may hold the options of `paddle.jit.save` too."""
    if not is_layer(layer):
        raise TypeError(f"expected a paddle.nn.Layer, not {type(layer).__name__}")
    if configs.pop("get_paddle_graph", False):
        raise TypeError("get_paddle_graph has no equivalent; export_onnx takes the layer itself")
    save_options = {name: configs.pop(name) for name in _SAVE_OPTIONS & configs.keys()}
    with saved_layer(layer, input_spec, **save_options) as saved:
        return convert_as_paddle2onnx(saved, None, save_file, opset_version=opset_version, **configs)


def program2onnx(
    program: Any,
    scope: Any = None,
    save_file: AnyPath | None = None,
    feed_var_names: Sequence[str] | None = None,
    target_vars: Any = None,
    opset_version: int = 9,
    enable_onnx_checker: bool = False,
    operator_export_type: str = "ONNX",
    auto_update_opset: bool = True,
    **configs: Any,
) -> bytes | None:
    """Converts a `paddle.static.Program`, whose weights are in `scope` or the global one."""
    with saved_program(program, scope, feed_var_names, target_vars) as (folder, own_names):
        names = configs.pop("output_names", None) or own_names
        if own_names and isinstance(names, Mapping) and names.keys() <= set(own_names):
            names = [names.get(name, name) for name in own_names]
        return convert_as_paddle2onnx(
            folder,
            None,
            save_file,
            names,
            operator_export_type,
            opset_version=opset_version,
            enable_onnx_checker=enable_onnx_checker,
            auto_update_opset=auto_update_opset,
            **configs,
        )


def export_onnx(
    paddle_graph: Any,
    save_file: AnyPath | None = None,
    opset_version: int = 9,
    enable_onnx_checker: bool = False,
    operator_export_type: str = "ONNX",
    verbose: bool = False,
    auto_update_opset: bool = True,
    output_names: Sequence[str] | Mapping[str, str] | None = None,
    **configs: Any,
) -> bytes | None:
    """Converts a program, with the keywords of `program2onnx`, or a layer, with those of `dygraph2onnx`."""
    convert_graph = dygraph2onnx if is_layer(paddle_graph) else program2onnx
    return convert_graph(
        paddle_graph,
        save_file=save_file,
        opset_version=opset_version,
        enable_onnx_checker=enable_onnx_checker,
        operator_export_type=operator_export_type,
        auto_update_opset=auto_update_opset,
        output_names=output_names,
        **configs,
    )


def run_convert(
    model: Any, input_shape_dict: Mapping[str, Any] | None = None, scope: Any = None, opset_version: int = 9
) -> bytes | None:
    """Returns a program's or a layer's ONNX bytes."""
    import paddle

    if not is_layer(model):
        return program2onnx(model, scope, opset_version=opset_version, input_shape_dict=input_shape_dict)
    specs = [paddle.static.InputSpec(shape, name=name) for name, shape in (input_shape_dict or {}).items()]
    return dygraph2onnx(model, None, specs or None, opset_version)


def stand_in_for_paddle2onnx() -> None:
    """From now on `import paddle2onnx` gives this package, so `paddle.onnx.export` uses it too."""
    # A copy, because `convert` is a function of ours and a module of theirs.
    stand_in = types.ModuleType("paddle2onnx")
    vars(stand_in).update(vars(sys.modules["p2o_client"]), convert=sys.modules[__name__])
    sys.modules["paddle2onnx"] = stand_in
    sys.modules["paddle2onnx.command"] = sys.modules["p2o_client.command"]
    sys.modules["paddle2onnx.convert"] = sys.modules[__name__]
