"""Records what Paddle computes, and has `p2o-client verify` hold an ONNX file to that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from p2o_client import _program
from p2o_client._eager_run import declared_inputs, run_layer
from p2o_client._errors import InvalidInputError, MismatchError
from p2o_client._options import ConvertOptions, Shape
from p2o_client._paddle_saving import Layer, SavedLayer, is_layer, saved_if_layer
from p2o_client._results import Problem, Report, Verification, verification_from_json
from p2o_client._samples import Arrays, Inputs, Run, Wanted, as_arrays
from p2o_client._saved_run import run_saved
from p2o_client._sources import AnyPath, File, Model, as_path, files_of
from p2o_client._staged_result import any_of, staged_result


def _write(runs: list[Run], path: Path, sources: Sequence[File] = ()) -> None:
    """docs/verify.md defines the keys. A tensor without a name of its own goes by its position."""
    import numpy as np

    arrays: dict[str, Any] = {}
    for number, run in enumerate(runs):
        prefix = f"run{number}/" if len(runs) > 1 else ""
        for role, tensors in (("input", run.inputs), ("output", run.outputs)):
            for place, (name, array) in enumerate(tensors):
                key = f"{prefix}{role}/{name}"
                arrays[key if name and key not in arrays else f"{prefix}{role}/{place}"] = array
    with staged_result(path, any_of(sources)) as result, result.open() as file:
        np.savez(file, **arrays)


def record(
    model: Model | Layer,
    output: AnyPath,
    inputs: Inputs | None = None,
    *,
    params: File | None = None,
    input_spec: Any = None,
    input_shapes: Mapping[str, Shape] | None = None,
    seed: int = 0,
) -> Path:
    """Runs a model in Paddle, and writes the .npz file that `verify` reads. Returns its path.

    Args:
        model: As for `convert`, but no archive.
        inputs: Arrays by name or position. Those left out are random.
        input_shapes: Shapes for the random inputs, by name.
    """
    wanted = Wanted(as_arrays(inputs), input_shapes or {}, seed)
    sources: list[File] = []
    if is_layer(model) and input_spec is not None:
        runs = run_layer(model, input_spec if isinstance(input_spec, (list, tuple)) else [input_spec], wanted)
    else:
        with saved_if_layer(model, input_spec) as saved:
            runs = run_saved(saved, params, wanted)
            sources = files_of(saved, params)
    _write(runs, as_path(output), sources)
    return as_path(output)


def verify(
    model: AnyPath, against: AnyPath, *, half: bool = False, tolerance: float | None = None
) -> Verification:
    """Runs an ONNX file in ONNX Runtime against a recording, and raises `MismatchError` if they differ.

    `half` and `tolerance` are the flags of `p2o-client verify`.
    """
    flags = [*(["--half"] if half else []), *([] if tolerance is None else [f"--tolerance={tolerance}"])]
    path = _program.operand(as_path(model))
    verification = verification_from_json(
        _program.run("verify", path, f"--against={as_path(against)}", *flags)
    )
    if verification.match:
        return verification
    problems = [
        Problem(
            "MISMATCH",
            f'"{each.name}" differs from Paddle\'s in run {each.run}: '
            + (each.detail or f"its error is {each.error:.2g}, and the tolerance {verification.tolerance:g}"),
        )
        for each in (*verification.outputs, verification.first_difference)
        if each and not each.match
    ]
    if overflow := verification.details.get("overflow"):
        remedy = f"Convert with keep_fp32={overflow['keep_fp32']}."
        problems.append(Problem("MISMATCH", f'"{overflow["tensor"]}" overflows float16', remedy))
    error = MismatchError(problems or [Problem("MISMATCH", "the results differ from Paddle's")])
    error.verification = verification
    raise error


def require_provable(options: ConvertOptions, *, has_new_weights: bool = False) -> None:
    _program.require()
    if has_new_weights:
        raise InvalidInputError.of(
            "INVALID_OPTION",
            "with weights, the ONNX model is not the one that Paddle would load from these files",
            "Load the checkpoint into the network, and use record() and verify().",
        )
    if options.get("outputs") or options.get("nms") not in (None, "paddle"):
        raise InvalidInputError.of(
            "INVALID_OPTION",
            "with outputs or nms, the ONNX model's outputs are not the ones that Paddle gives",
            "Verify a conversion without these options.",
        )


def _unnamed(arrays: Arrays) -> Arrays:
    return [("", array) for _, array in arrays]


def prove(model: Model, params: File | None, report: Report, inputs: Inputs | None) -> Verification:
    """Verifies a saved result. Tensors go by position, which no rename changes."""
    places = {each.name: str(place) for place, each in enumerate(report.inputs)}
    places |= {old: places[new] for old, new in report.options.get("renames", {}).items() if new in places}
    given = as_arrays(inputs)
    if isinstance(given, Mapping):
        given = {places.get(name, name): array for name, array in given.items()}
    wanted = Wanted(given, {str(place): each.shape for place, each in enumerate(report.inputs)})

    layer = model if isinstance(model, SavedLayer) and model.input_spec is not None else None
    if layer and len(declared_inputs(layer.input_spec)) == len(report.inputs):  # Paddle drops unused inputs.
        runs = run_layer(layer.layer, layer.input_spec, wanted)
    else:
        runs = run_saved(model, params, wanted)
    if len(runs[0].outputs) != len(report.outputs):
        message = f"Paddle gives {len(runs[0].outputs)} outputs, and the ONNX model {len(report.outputs)}"
        raise InvalidInputError.of("PADDLE_FAILED", message, "Make the layer return only tensors.")

    assert report.model.path
    recording = report.model.path.with_suffix(".npz")
    _write(
        [replace(run, inputs=_unnamed(run.inputs), outputs=_unnamed(run.outputs)) for run in runs], recording
    )
    return verify(report.model.path, recording, half=report.fp16 is not None)
