"""How a model registry calls p2o, with nothing but gRPC and the stubs that protoc generates.

From the project's root:

    pip install grpcio grpcio-status grpcio-tools
    mkdir stubs
    python -m grpc_tools.protoc -I proto --python_out=stubs --grpc_python_out=stubs proto/p2o/v1/*.proto
    PYTHONPATH=stubs python examples/registry-caller/caller.py 127.0.0.1:50051 examples/tiny-cnn converted
"""

import argparse
import hashlib
import ipaddress
import logging
import random
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import grpc
from google.rpc import error_details_pb2
from grpc_status import rpc_status
from p2o.v1 import conversion_pb2 as conversion
from p2o.v1 import converter_service_pb2 as api
from p2o.v1.converter_service_pb2_grpc import ConverterServiceStub

CHUNK_BYTES = 256 << 10
ATTEMPTS = 6
LOSSES = 2  # A model may be what ends its server, and must not be carried to every replica.

# The caller chooses every path. An artifact's own name is only a label.
FILE_NAMES = {
    conversion.ARTIFACT_KIND_MODEL: "model.onnx",
    conversion.ARTIFACT_KIND_EXTERNAL_DATA: "model.onnx.data",
    conversion.ARTIFACT_KIND_CALIBRATION_CACHE: "calibration.cache",
}


class ConversionError(Exception):
    """A failed call, with its details decoded."""

    def __init__(self, call: grpc.Call) -> None:
        super().__init__(call.details())
        self.code = call.code()
        self.problems: list[conversion.Problem] = []
        self.retry_seconds = 0.0
        status = rpc_status.from_call(call)  # None if gRPC itself failed the call.
        for detail in status.details if status else []:
            if detail.Unpack(problem := conversion.Problem()):
                self.problems.append(problem)
            elif detail.Unpack(retry := error_details_pb2.RetryInfo()):
                self.retry_seconds = retry.retry_delay.ToTimedelta().total_seconds()


def upload(model: Path, header: api.ConvertHeader) -> Iterator[api.ConvertRequest]:
    yield api.ConvertRequest(header=header)
    for info in header.files:
        with (model / info.name).open("rb") as file:
            while data := file.read(CHUNK_BYTES):
                chunk = api.Chunk(file_name=info.name, offset=file.tell() - len(data), data=data)
                yield api.ConvertRequest(chunk=chunk)


def download(
    responses: Iterator[api.ConvertResponse], folder: Path, progress: list[conversion.Progress]
) -> conversion.Report:
    digests: list[hashlib._Hash] = []
    with ExitStack() as files:
        for response in responses:
            match response.WhichOneof("part"):  # Other parts may be skipped.
                case "progress":
                    progress.append(response.progress)
                case "artifact":
                    name = FILE_NAMES.get(response.artifact.kind, f"artifact-{len(digests)}")
                    file = files.enter_context((folder / name).open("wb"))
                    digests.append(hashlib.sha256())
                case "chunk":
                    file.write(response.chunk.data)
                    digests[-1].update(response.chunk.data)
                case "report":
                    report = response.report
    if [digest.hexdigest() for digest in digests] != [artifact.sha256 for artifact in report.artifacts]:
        raise OSError("the download does not match its checksum")
    return report


def convert(
    stub: ConverterServiceStub, model: Path, destination: Path, options: conversion.ConvertOptions, token: str
) -> conversion.Report:
    """Makes the folder `destination` appear whole, or raises."""
    paths = sorted(path for path in model.rglob("*") if path.is_file())
    files = [
        api.FileInfo(name=path.relative_to(model).as_posix(), size=path.stat().st_size) for path in paths
    ]
    header = api.ConvertHeader(files=files, options=options)
    header.options.sha256 = True
    metadata = [("x-request-id", str(uuid.uuid4()))]  # It finds the call in the server's log.
    if token:
        metadata.append(("authorization", f"Bearer {token}"))
    attempt, losses = 1, 0
    while True:
        progress: list[conversion.Progress] = []
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            staged = Path(scratch, "result")
            staged.mkdir()
            try:
                responses = stub.Convert(upload(model, header), timeout=900, metadata=metadata)
                report = download(responses, staged, progress)
            except grpc.RpcError as call:
                error = ConversionError(call)
            else:
                staged.rename(destination)
                return report
        if progress and not error.problems:  # The job had begun, and the server gave no verdict.
            losses += 1
        # Only UNAVAILABLE is worth a retry, and gRPC's own retries do not cover a large upload.
        if error.code != grpc.StatusCode.UNAVAILABLE or attempt == ATTEMPTS or losses == LOSSES:
            raise error
        seconds = error.retry_seconds + random.uniform(0, 0.25 * 2**attempt)
        logging.warning("retrying in %.1f s: %s", seconds, error)
        time.sleep(seconds)
        attempt += 1


def is_loopback(server: str) -> bool:
    host = server.rpartition(":")[0]
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def connect(server: str, authority: Path | None) -> grpc.Channel:
    options = [
        ("grpc.lb_policy_name", "round_robin"),  # With a headless Service's name, it spreads calls over pods.
        # A web proxy from the environment would see the token.
        ("grpc.enable_http_proxy", 0),
        ("grpc.address_http_proxy_enabled_addresses", ""),
    ]
    if authority:
        return grpc.secure_channel(server, grpc.ssl_channel_credentials(authority.read_bytes()), options)
    return grpc.insecure_channel(server, options)


def main() -> int:
    parser = argparse.ArgumentParser(description="Converts a model through p2o-server.")
    parser.add_argument("server", metavar="HOST:PORT")
    parser.add_argument("model", type=Path, help="a folder")
    parser.add_argument("destination", type=Path, help="a new folder")
    parser.add_argument("--opset", type=int)
    parser.add_argument("--token-file", type=Path, help="it holds only the bearer token")
    parser.add_argument("--tls-ca", type=Path, help="connect with TLS, and trust this authority")
    parser.add_argument("--insecure", action="store_true", help="send the token without TLS beyond loopback")
    arguments = parser.parse_args()
    if arguments.destination.exists():
        parser.error(f"{arguments.destination} exists already")
    if arguments.token_file and not (arguments.tls_ca or arguments.insecure or is_loopback(arguments.server)):
        parser.error("the token would travel unencrypted; give --tls-ca, or --insecure in a service mesh")
    token = arguments.token_file.read_text("utf-8-sig").strip() if arguments.token_file else ""

    with connect(arguments.server, arguments.tls_ca) as channel:
        stub = ConverterServiceStub(channel)
        options = conversion.ConvertOptions(opset=arguments.opset)
        try:
            report = convert(stub, arguments.model, arguments.destination, options, token)
        except ConversionError as error:
            print(f"{error.code.name}: {error}", file=sys.stderr)
            for problem in error.problems:
                print(f"  {problem.reason}: {problem.message}\n    {problem.remedy}", file=sys.stderr)
            return 1
    for warning in report.warnings:
        logging.warning("%s: %s", warning.reason, warning.message)
    print(f"p2o {report.converter_version} wrote {report.node_count} nodes at opset {report.options.opset}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
