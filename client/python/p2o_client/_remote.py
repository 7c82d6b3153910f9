"""The calls to a server."""

from __future__ import annotations

import functools
import re
import shutil
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import grpc

from p2o_client._checkpoint_options import FOLDER
from p2o_client._checkpoint_outputs import open_variable, path_for, staged_folder, with_paths
from p2o_client._checkpoint_sources import is_read, select_checkpoint, select_to_inspect, with_checkpoint
from p2o_client._credentials import Credentials
from p2o_client._errors import InvalidInputError, UnsupportedError
from p2o_client._messages import CLASSES, to_json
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
from p2o_client._retries import Attempt, with_retries
from p2o_client._sources import File, Model, Selection, is_archive, opened, path_of, select
from p2o_client._transfer import Upload, download

_CHANNEL = {
    "grpc.lb_policy_name": "round_robin",  # Over the addresses of a name.
    # A proxy that is set for downloads would break a call within a cluster, and read a token that was
    # meant for loopback. gRPC has a second kind, for chosen addresses.
    "grpc.enable_http_proxy": 0,
    "grpc.address_http_proxy_enabled_addresses": "",
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.keepalive_time_ms": 30_000,
    "grpc.http2.max_pings_without_data": 0,
    # A fixed window bounds what a download has in memory, however slow the disk.
    "grpc.http2.bdp_probe": 0,
    "grpc.http2.lookahead_bytes": 4 << 20,
    "grpc.max_receive_message_length": -1,  # A full listing is as long as the model makes it.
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
            credentials.require_safe_in_the_clear(self._address)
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

        def call_once(attempt: Attempt) -> Report:
            with staged_files(filter(None, map(path_of, files.values()))) as staged:
                staged.check(to.model)
                with Upload("ConvertRequest", header, files) as requests:
                    call = self._method("stream_stream", "Convert")(
                        attempt.sending(requests), attempt.seconds
                    )
                    report = download(
                        call, attempt.receiving(lambda each: staged.open(to.path_for(each, data_name)))
                    )
                if names_folder(to.output):
                    _copy_side_files(model, selection, to.model.parent, staged)
            return to.with_paths(report_from_json(report), data_name)

        try:
            return with_retries(call_once, self._address, timeout)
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

        def call_once(attempt: Attempt) -> CheckpointReport:
            folder = staged_folder(output) if options["format"] == FOLDER else nullcontext(None)
            with staged_files() as staged, folder as variables:

                def open_file(artifact: Artifact) -> IO[bytes]:
                    if variables and artifact.kind == "variable":
                        return open_variable(variables, artifact.name)
                    return staged.open(path_for(artifact, output))

                staged.check(output)
                with Upload("ConvertCheckpointRequest", header, files) as requests:
                    call = self._method("stream_stream", "ConvertCheckpoint")(
                        attempt.sending(requests), attempt.seconds
                    )
                    report = checkpoint_report_from_json(download(call, attempt.receiving(open_file)))
                if (name := paths.get(output.resolve())) and is_read(name, report.contents):
                    raise output_is_input(output)
            return with_paths(report, output)

        return with_retries(call_once, self._address, timeout)

    def inspect(
        self, model: Model, tensors: bool, options: Mapping[str, Any], timeout: float | None
    ) -> Inspection:
        files, choice = select_to_inspect(model)
        header = {"options": options, "list_tensors": tensors, **choice}

        def call_once(attempt: Attempt) -> Inspection:
            with Upload("InspectRequest", header, files) as requests:
                response = self._method("stream_unary", "Inspect")(attempt.sending(requests), attempt.seconds)
            return inspection_from_json(to_json(response.inspection))

        return with_retries(call_once, self._address, timeout)

    def capabilities(self, timeout: float | None) -> Capabilities:
        request = CLASSES["p2o.v1.GetCapabilitiesRequest"]()
        method = self._method("unary_unary", "GetCapabilities")
        response = with_retries(lambda attempt: method(request, attempt.seconds), self._address, timeout)
        return capabilities_from_json(to_json(response))
