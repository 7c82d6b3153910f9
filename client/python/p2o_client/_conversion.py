"""`convert`, `convert_checkpoint` and `inspect`, wherever the work is done."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from p2o_client import _program
from p2o_client._checkpoint_options import CheckpointOptions, checkpoint_options_to_json
from p2o_client._checkpoint_outputs import CheckpointDestination
from p2o_client._client import Client
from p2o_client._options import ConvertOptions, InspectOptions, options_to_json
from p2o_client._outputs import deliver
from p2o_client._paddle_saving import saved_if_layer
from p2o_client._results import CheckpointReport, Inspection, Report
from p2o_client._sources import AnyPath, File, Model, scratch_folder
from p2o_client._verification import prove, require_provable

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from p2o_client._paddle_saving import Layer
    from p2o_client._samples import Inputs

Server: TypeAlias = str | Client | None


@contextmanager
def _worker(server: Server, timeout: float | None) -> Iterator[Client | _program.Program]:
    """The program calls a server too, so only the pure-Python wheel needs gRPC for that."""
    address = os.environ.get("P2O_SERVER", "") if server is None else server
    if isinstance(address, Client):
        yield address
    elif address.strip() and not _program.find():
        with Client(address) as client:
            yield client
    else:
        yield _program.Program(address, timeout)


def convert(
    model: Model | Layer,
    output: AnyPath | None = None,
    *,
    params: File | None = None,
    weights: Model | None = None,
    input_spec: Any = None,
    calibration_file: AnyPath | None = None,
    force: bool = False,
    verify: bool = False,
    verify_inputs: Inputs | None = None,
    server: Server = None,
    timeout: float | None = None,
    **options: Unpack[ConvertOptions],
) -> Report:
    """Converts a Paddle model to ONNX. A failure raises an `Error`, and leaves `output` as it was.

    Args:
        model: A folder, a graph file, a path prefix or an archive. The bytes or open file of a graph or an
            archive. A dict of the model's files by name. Or a `paddle.nn.Layer`.
        output: The ONNX file, or `DIR/`. With None, the bytes are in `report.model.data`.
        params: The weights, unless they lie beside the graph.
        weights: A checkpoint, as `convert_checkpoint` takes it, whose tensors replace those.
        input_spec: For a layer, as `paddle.jit.save` takes it.
        calibration_file: Where a quantized model's ranges go. Default: beside the output.
        force: Replace side files that do not belong to the result which `output` replaces.
        verify: Run both Paddle and ONNX Runtime first, and raise `MismatchError` unless they agree.
        verify_inputs: The inputs for that, by name or position. They imply `verify`. Default: random ones.
        server: HOST:PORT or a `Client`. Default: `P2O_SERVER`. An empty string means this machine.
        timeout: Seconds for the conversion, retries included.
    """
    json = options_to_json(options)
    verify = verify or verify_inputs is not None
    if verify:
        require_provable(options, has_new_weights=weights is not None)
    with saved_if_layer(model, input_spec) as saved, _worker(server, timeout) as worker:

        def convert_to(path: AnyPath | None, ranges: AnyPath | None) -> Report:
            if isinstance(worker, Client):
                return worker.convert(
                    saved,
                    path,
                    params=params,
                    weights=weights,
                    calibration_file=ranges,
                    force=force,
                    timeout=timeout,
                    **options,
                )
            return deliver(lambda to: worker.convert(saved, params, weights, to, json), path, ranges, force)

        if not verify:
            return convert_to(output, calibration_file)
        # A conversion always gives the same bytes, and costs about as much as copying the trial's would.
        with scratch_folder() as scratch:
            verification = prove(saved, params, convert_to(scratch / "trial.onnx", None), verify_inputs)
        return replace(convert_to(output, calibration_file), verification=verification)


def convert_checkpoint(
    source: Model,
    output: AnyPath,
    *,
    force: bool = False,
    server: Server = None,
    timeout: float | None = None,
    **options: Unpack[CheckpointOptions],
) -> CheckpointReport:
    """Converts a training checkpoint to another format. A failure raises an `Error`, and writes nothing.

    Args:
        source: A file, a TensorFlow prefix or a folder. The bytes or open file of a `.pdparams` or
            safetensors checkpoint. Or a dict of a folder's files by name.
        output: Its name picks the format: `.safetensors`, `.pt`, `.pth`, `.bin`, `.pdparams` or a new `DIR/`.
        server: As for `convert`, and so are `force` and `timeout`.
    """
    with _worker(server, timeout) as worker:
        if isinstance(worker, Client):
            return worker.convert_checkpoint(source, output, force=force, timeout=timeout, **options)
        to = CheckpointDestination.of(output, force, options)
        return worker.convert_checkpoint(source, to, checkpoint_options_to_json(options, output))


def inspect(
    model: Model | Layer,
    *,
    input_spec: Any = None,
    tensors: bool = False,
    server: Server = None,
    timeout: float | None = None,
    **options: Unpack[InspectOptions],
) -> Inspection:
    """Describes a model from its graph alone. What would stop a conversion is listed, not raised.

    Given a checkpoint, it lists the tensors in `checkpoint`.

    With `tensors`, it lists those at which `outputs` can end the model. The rest is as for `convert`.
    """
    json = options_to_json(options, InspectOptions)
    with saved_if_layer(model, input_spec) as saved, _worker(server, timeout) as worker:
        if isinstance(worker, Client):
            return worker.inspect(saved, tensors=tensors, timeout=timeout, **options)
        return worker.inspect(saved, tensors, json)
