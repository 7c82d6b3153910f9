"""The API's messages, and its failures as errors.

The classes are built from descriptors, in a pool of their own. Generated code would demand one version of
protobuf, which Paddle also pins, and would clash with a caller's own stubs.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib import resources
from typing import Any

from google.protobuf import descriptor_pb2, json_format, message_factory

from p2o_client import _errors as errors
from p2o_client._results import problem_from_json

_DESCRIPTORS = resources.files("p2o_client").joinpath("api.binpb").read_bytes()
CLASSES: Mapping[str, Any] = message_factory.GetMessages(
    descriptor_pb2.FileDescriptorSet.FromString(_DESCRIPTORS).file
)
_ERRORS = {
    "INVALID_ARGUMENT": errors.InvalidInputError,
    "FAILED_PRECONDITION": errors.UnsupportedError,
    "RESOURCE_EXHAUSTED": errors.LimitExceededError,
    "INTERNAL": errors.InternalError,
}


def from_json(name: str, json: Mapping[str, Any]) -> Any:
    try:
        return json_format.ParseDict(dict(json), CLASSES[f"p2o.v1.{name}"]())
    except json_format.ParseError as fault:
        raise errors.InvalidInputError.of("INVALID_OPTION", str(fault).rstrip(".")) from None


def to_json(message: Any) -> dict[str, Any]:
    return dict(json_format.MessageToDict(message, preserving_proto_field_name=True))


def _details(failure: Any, name: str) -> list[Any]:
    trailer = dict(failure.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    details = CLASSES["google.rpc.Status"].FromString(trailer).details
    return [CLASSES[name].FromString(each.value) for each in details if each.type_url.endswith(f"/{name}")]


def retry_seconds(failure: Any) -> float:
    delays = [info.retry_delay for info in _details(failure, "google.rpc.RetryInfo")]
    return float(min(delays[0].seconds + delays[0].nanos / 1e9, 60)) if delays else 0


def to_error(failure: Any) -> errors.Error | None:
    """`failure` is a grpc.RpcError. None means that gRPC or a proxy made it, and not p2o-server."""
    code = failure.code().name
    if problems := [problem_from_json(to_json(each)) for each in _details(failure, "p2o.v1.Problem")]:
        counts = [info.metadata.get("problem_count") for info in _details(failure, "google.rpc.ErrorInfo")]
        return _ERRORS.get(code, errors.UnavailableError)(problems, int(counts[0] or 0) if counts else 0)
    return None
