"""The calls to a server, with their retries."""

from __future__ import annotations

import functools
import random
import re
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, TypeVar

import grpc

from p2o_client._checkpoint_options import FOLDER
from p2o_client._checkpoint_outputs import open_variable, path_for, staged_folder, with_paths
from p2o_client._checkpoint_sources import is_read, select_checkpoint, select_to_inspect, with_checkpoint
from p2o_client._credentials import Credentials
from p2o_client._errors import InvalidInputError, UnsupportedError
from p2o_client._messages import CLASSES, retry_seconds, to_error, to_json
from p2o_client._outputs import (
    SIDE_FILES,
    Destination,
    StagedFiles,
    names_folder,
    output_is_input,
    staged_files,
)
from p2o_client._results import (
    Artifact,
    Capabilities,
    CheckpointReport,
    Inspection,
    Report,
    capabilities_from_json,
    checkpoint_report_from_json,
    inspection_from_json,
    report_from_json,
)
from p2o_client._sources import File, Model, Selection, is_archive, opened, path_of, select
from p2o_client._transfer import Upload, download

_T = TypeVar("_T")
_ATTEMPTS = 5
_BUSY = ("SERVER_BUSY", "SPOOL_FULL")
_BUSY_SECONDS = 30  # A busy server is tried for this long, if there is no timeout.
# gRPC itself gives the latter two for a call that reaches a server just as it stops.
_TRANSIENT = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.UNKNOWN)
_CHANNEL = {
    "grpc.lb_policy_name": "round_robin",  # Over the addresses of a name.
    "grpc.enable_http_proxy": 0,  # A proxy that is set for downloads would break a call within a cluster.
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.keepalive_time_ms": 30_000,
    "grpc.http2.max_pings_without_data": 0,
    # A fixed window bounds what a download has in memory, however slow the disk.
    "grpc.http2.bdp_probe": 0,
    "grpc.http2.lookahead_bytes": 4 << 20,
    "grpc.max_receive_message_length": 64 << 20,  # An inspection holds every problem.
}


def _address(typed: str) -> str:
    match = re.fullmatch(
        r"(?:(?:https?|grpcs?|tcp)://|dns:///)?([^/\s]+:(\d{1,5}))/?", typed.strip(), re.IGNORECASE
    )
    if not match or not 0 < int(match[2]) < 65536:
        raise InvalidInputError.of(
            "USAGE", f"{typed!r} is not HOST:PORT", "Give one such as localhost:50051."
        )
    return match[1]


def _external_data_name(options: Mapping[str, Any], to: Destination) -> str:
    """ONNX allows neither ".." in a location nor a leading "#"."""
    usual = re.sub(r"^#|(?<=\.)\.|\\", lambda mark: f"%{ord(mark[0]):02X}", f"{to.model.name}.data")
    return str(options.get("external_data_name") or usual)


def _copy_side_files(model: Model, selection: Selection, folder: Path, staged: StagedFiles) -> None:
    files = selection.files
    if (path := path_of(model)) and not (path.is_file() and is_archive(path)):
        source = path if path.is_dir() else path.parent
        files = {name: source / name for name in SIDE_FILES if (source / name).is_file()}
        if source.resolve() == folder.resolve():
            return
    for name in files.keys() & SIDE_FILES:
        with opened(files[name]) as original, staged.open(folder / name) as copy:
            shutil.copyfileobj(original, copy)


class Remote:
    def __init__(self, address: str, credentials: Credentials) -> None:
        self._address = _address(address)
        self._credentials = credentials
        target, options = f"dns:///{self._address}", list(_CHANNEL.items())
        if texts := credentials.tls_texts(address):
            self._channel = grpc.secure_channel(target, grpc.ssl_channel_credentials(*texts), options)
        else:
            self._channel = grpc.insecure_channel(target, options)

    def close(self) -> None:
        self._channel.close()

    def _method(self, streaming: str, name: str) -> Any:
        method = getattr(self._channel, streaming)(
            f"/p2o.v1.ConverterService/{name}",
            request_serializer=CLASSES[f"p2o.v1.{name}Request"].SerializeToString,
            response_deserializer=CLASSES[f"p2o.v1.{name}Response"].FromString,
        )
        return functools.partial(method, metadata=self._credentials.metadata())

    def _with_retries(self, call: Callable[[float | None], _T], timeout: float | None) -> _T:
        """gRPC's own retries stop at 256 KiB of request, so they do not cover an upload."""
        if timeout is not None and not 0 < timeout <= 1e9:
            raise InvalidInputError.of("USAGE", f"timeout={timeout} is not a positive number of seconds")
        deadline = None if timeout is None else time.monotonic() + timeout
        patience = deadline or time.monotonic() + _BUSY_SECONDS
        attempt = 0
        while True:
            try:
                return call(None if deadline is None else deadline - time.monotonic())
            except grpc.RpcError as failure:
                delay = retry_seconds(failure) + 0.2 * 2 ** min(attempt, 4) * random.uniform(0.5, 1.5)
                attempt += 1
                error = to_error(failure, self._address)
                too_late = deadline is not None and time.monotonic() + delay >= deadline
                is_busy = error.reason in _BUSY and time.monotonic() + delay < patience
                if failure.code() not in _TRANSIENT or (attempt >= _ATTEMPTS and not is_busy) or too_late:
                    raise error from None
            time.sleep(delay)

    def convert(
        self,
        model: Model,
        params: File | None,
        weights: Model | None,
        to: Destination,
        options: Mapping[str, Any],
        timeout: float | None,
    ) -> Report:
        selection = select(model, params, with_weights=True)
        files, checkpoint = (selection.files, "") if weights is None else with_checkpoint(selection, weights)
        data_name = _external_data_name(options, to)
        header = {
            "options": {**options, "external_data_name": data_name},
            "graph_file": selection.graph,
            "params_file": selection.weights,
            "checkpoint": checkpoint,
        }

        def attempt(seconds: float | None) -> Report:
            with staged_files(filter(None, map(path_of, files.values()))) as staged:
                staged.check(to.model)
                with Upload("ConvertRequest", header, files) as requests:
                    call = self._method("stream_stream", "Convert")(requests, timeout=seconds)
                    report = download(call, lambda each: staged.open(to.path_for(each, data_name)))
                if names_folder(to.output):
                    _copy_side_files(model, selection, to.model.parent, staged)
            return to.with_paths(report_from_json(report), data_name)

        try:
            return self._with_retries(attempt, timeout)
        except UnsupportedError as refusal:
            if refusal.problem_count > len(refusal.problems):  # The status had no room for all.
                problems = self.inspect(model, False, options, timeout).problems
                if len(problems) == refusal.problem_count:
                    raise UnsupportedError(problems) from None
            raise

    def convert_checkpoint(
        self, source: Model, output: Path, options: Mapping[str, Any], timeout: float | None
    ) -> CheckpointReport:
        files, checkpoint = select_checkpoint(source)
        header = {"options": options, "checkpoint": checkpoint}
        paths = {path.resolve(): name for name, file in files.items() if (path := path_of(file))}

        def attempt(seconds: float | None) -> CheckpointReport:
            folder = staged_folder(output) if options["format"] == FOLDER else nullcontext(None)
            with staged_files() as staged, folder as variables:

                def open_file(artifact: Artifact) -> IO[bytes]:
                    if variables and artifact.kind == "variable":
                        return open_variable(variables, artifact.name)
                    return staged.open(path_for(artifact, output))

                staged.check(output)
                with Upload("ConvertCheckpointRequest", header, files) as requests:
                    call = self._method("stream_stream", "ConvertCheckpoint")(requests, timeout=seconds)
                    report = checkpoint_report_from_json(download(call, open_file))
                if (name := paths.get(output.resolve())) and is_read(name, report.contents):
                    raise output_is_input(output)
            return with_paths(report, output)

        return self._with_retries(attempt, timeout)

    def inspect(
        self, model: Model, tensors: bool, options: Mapping[str, Any], timeout: float | None
    ) -> Inspection:
        files, choice = select_to_inspect(model)
        header = {"options": options, "list_tensors": tensors, **choice}

        def attempt(seconds: float | None) -> Inspection:
            with Upload("InspectRequest", header, files) as requests:
                response = self._method("stream_unary", "Inspect")(requests, timeout=seconds)
            return inspection_from_json(to_json(response.inspection))

        return self._with_retries(attempt, timeout)

    def capabilities(self, timeout: float | None) -> Capabilities:
        request = CLASSES["p2o.v1.GetCapabilitiesRequest"]()
        method = self._method("unary_unary", "GetCapabilities")
        response = self._with_retries(lambda seconds: method(request, timeout=seconds), timeout)
        return capabilities_from_json(to_json(response))
