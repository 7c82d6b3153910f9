"""The calls to a server."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from typing import Any

import grpc

from p2o_client._checkpoint_outputs import CheckpointDestination
from p2o_client._checkpoint_sources import select_checkpoint, select_to_inspect, with_checkpoint
from p2o_client._credentials import Credentials
from p2o_client._errors import InvalidInputError, UnsupportedError
from p2o_client._messages import CLASSES, to_json
from p2o_client._outputs import Destination
from p2o_client._receiving import OpenFile, receive_checkpoint, receiving_model
from p2o_client._results import (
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
from p2o_client._sources import File, Model, select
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


class Remote:
    def __init__(self, address: str, credentials: Credentials) -> None:
        self._address = _address(address)
        self._credentials = credentials
        self.credential_files = (
            credentials.token_file,
            credentials.tls_ca,
            credentials.tls_cert,
            credentials.tls_key,
        )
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
        data_name = to.external_data_name(options)
        header = {
            "options": {**options, "external_data_name": data_name},
            "graph_file": selection.graph,
            "params_file": selection.weights,
            "checkpoint": checkpoint,
            "full_listing": True,
        }

        def call_once(attempt: Attempt) -> Report:
            with (
                receiving_model(
                    to, options, model, selection, [*files.values(), *self.credential_files]
                ) as open_file,
                Upload("ConvertRequest", header, files) as requests,
            ):
                call = self._method("stream_stream", "Convert")(attempt.sending(requests), attempt.seconds)
                report = download(call, attempt.receiving(open_file))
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
        self, source: Model, to: CheckpointDestination, options: Mapping[str, Any], timeout: float | None
    ) -> CheckpointReport:
        files, checkpoint = select_checkpoint(source)
        header = {"options": options, "checkpoint": checkpoint, "full_listing": True}

        def call_once(attempt: Attempt) -> CheckpointReport:
            def transfer(open_file: OpenFile) -> CheckpointReport:
                with Upload("ConvertCheckpointRequest", header, files) as requests:
                    call = self._method("stream_stream", "ConvertCheckpoint")(
                        attempt.sending(requests), attempt.seconds
                    )
                    return checkpoint_report_from_json(download(call, attempt.receiving(open_file)))

            return receive_checkpoint(to, options, files, checkpoint, self.credential_files, transfer)

        return with_retries(call_once, self._address, timeout)

    def inspect(
        self, model: Model, tensors: bool, options: Mapping[str, Any], timeout: float | None
    ) -> Inspection:
        files, choice = select_to_inspect(model)
        header = {"options": options, "list_tensors": tensors, "full_listing": True, **choice}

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
