"""What a failed call means, and whether to repeat it. The rules are those of p2o-client."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import grpc

from p2o_client._errors import DeadlineExceededError, Error, InvalidInputError, UnavailableError
from p2o_client._messages import retry_seconds, to_error

_T = TypeVar("_T")
_Setback = Literal["final", "busy", "failure", "loss"]
_MOST_FAILURES = 5
# A job may be what ended its server. One more try still carries it past a server that died of something else.
_MOST_LOSSES = 2
_BUSY_SECONDS = 30  # From the first refusal, if there is no timeout.
# gRPC says these only in its text.
_NO_CONNECTION = re.compile(r"last error|failed to connect|resol(?:ving|ution)|address list", re.IGNORECASE)
_HTTP_STATUS = re.compile(r"http2 header with status: (\d+)")
_PROXY_REMEDIES = {
    ("401", "403"): "Check token_file, and whom the proxy admits.",
    ("413",): "Raise the proxy's limit on a request's size: in nginx, client_max_body_size.",
    ("502", "503"): "The proxy cannot reach p2o-server, or lost it. Look in the logs of both.",
    ("408", "504"): "Raise the proxy's timeouts: in nginx, grpc_read_timeout and grpc_send_timeout.",
}


@dataclass
class Attempt:
    """One try at a call, and how far it came."""

    seconds: float | None
    is_uploaded: bool = False
    reply_is_stream: bool = False
    has_result: bool = False

    def sending(self, requests: Iterator[Any]) -> Iterator[Any]:
        yield from requests
        self.is_uploaded = True

    def receiving(self, open_file: Callable[[Any], _T]) -> Callable[[Any], _T]:
        """Wraps what opens each file of a streamed reply."""
        self.reply_is_stream = True

        def noting(artifact: Any) -> _T:
            self.has_result = True
            return open_file(artifact)

        return noting


def _is_reset(code: str, text: str) -> bool:
    return code == "INTERNAL" and "RST_STREAM" in text


def _setback(code: str, text: str, verdict: Error | None, attempt: Attempt) -> _Setback:
    if verdict:
        if code not in ("UNAVAILABLE", "CANCELLED"):
            return "final"
        return "busy" if verdict.reason in ("SERVER_BUSY", "SPOOL_FULL") else "failure"
    is_from_proxy = bool(_HTTP_STATUS.search(text))
    # A proxy that loses the server in the middle of a reply can only reset the stream.
    if code == "UNAVAILABLE" or _is_reset(code, text):
        # A server announces its job in a stream at once, and from then on no proxy can answer in its place.
        never_began = _NO_CONNECTION.search(text) or (is_from_proxy and attempt.reply_is_stream)
        return "loss" if attempt.is_uploaded and not attempt.has_result and not never_began else "failure"
    # gRPC itself gives these two for a call that reaches a server just as it stops.
    return "failure" if code in ("CANCELLED", "UNKNOWN") and not is_from_proxy else "final"


def _transport_error(code: str, text: str, setback: _Setback, address: str) -> Error:
    """For a status that gRPC or a proxy made, and which therefore says nothing of the model."""
    if code == "DEADLINE_EXCEEDED":
        return DeadlineExceededError.of(code, "the timeout ran out", "Try again with a longer one.")
    reason = "SERVER_UNREACHABLE" if code == "UNAVAILABLE" else "CALL_FAILED"
    message = f"no answer from the server at {address} ({code}: {text})"
    remedy = "Look in the server's log, and check the limits on size and time of any proxy on the way."
    if status := _HTTP_STATUS.search(text):
        message = f"a proxy at {address} answered with HTTP status {status[1]}"
        remedy = next(
            (advice for statuses, advice in _PROXY_REMEDIES.items() if status[1] in statuses),
            "Check that the proxy passes gRPC calls to p2o-server, and look in its log.",
        )
    elif _NO_CONNECTION.search(text):
        remedy = (
            "Check that p2o-server runs at that address, and that both ends agree on TLS and certificates."
        )
    elif setback == "loss":
        reason, message = "SERVER_LOST", f"the call to {address} was cut while its job ran ({code}: {text})"
        remedy = (
            "This model may be what ends the servers, so look in their logs before you send it again. "
            "If they kept running, raise the timeouts of any proxy on the way."
        )
    elif _is_reset(code, text):  # That may hide the HTTP status of a proxy that answers during the upload.
        message = f"a proxy at {address} cut the call ({code}: {text})"
        remedy = (
            "Its log says why. It may limit a request's size (in nginx, client_max_body_size) or time, "
            "or have lost p2o-server."
        )
    elif code in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
        remedy = "A proxy on the way to the server refused the call. Check token_file."
    return UnavailableError.of(reason, message, remedy)


def with_retries(call: Callable[[Attempt], _T], address: str, timeout: float | None) -> _T:
    """gRPC's own retries stop at 256 KiB of request, so they do not cover an upload."""
    if timeout is not None and not 0 < timeout <= 1e9:
        raise InvalidInputError.of("USAGE", f"timeout={timeout} is not a positive number of seconds")
    deadline = None if timeout is None else time.monotonic() + timeout
    patience = deadline
    refusals = failures = losses = 0
    while True:
        attempt = Attempt(None if deadline is None else deadline - time.monotonic())
        try:
            return call(attempt)
        except grpc.RpcError as failure:
            code, text, verdict = failure.code().name, failure.details() or "", to_error(failure)
            delay = retry_seconds(failure)
        setback = _setback(code, text, verdict, attempt)
        if setback == "busy":
            refusals += 1
            patience = patience or time.monotonic() + _BUSY_SECONDS
        else:
            failures += 1
            losses += setback == "loss"
        count, end = (refusals, patience) if setback == "busy" else (failures, deadline)
        delay += 0.1 * 2 ** min(count, 5) * random.uniform(0.5, 1.5)
        too_late = end is not None and time.monotonic() + delay >= end
        if setback == "final" or failures == _MOST_FAILURES or losses == _MOST_LOSSES or too_late:
            raise verdict or _transport_error(code, text, setback, address)
        time.sleep(delay)
