"""How a model registry calls p2o, with nothing but gRPC and the stubs that protoc generates.

From the project's root:

    pip install grpcio grpcio-status grpcio-tools
    mkdir stubs
    python -m grpc_tools.protoc -I proto --python_out=stubs --grpc_python_out=stubs proto/p2o/v1/*.proto
    PYTHONPATH=stubs python examples/registry-caller/caller.py 127.0.0.1:50051 examples/tiny-cnn converted
"""

import argparse
import hashlib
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


def download(responses: Iterator[api.ConvertResponse], folder: Path) -> conversion.Report:
    digests: list[hashlib._Hash] = []
    with ExitStack() as files:
        for response in responses:
            match response.WhichOneof("part"):  # Other parts, such as progress, may be skipped.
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
    stub: ConverterServiceStub, model: Path, destination: Path, options: conversion.ConvertOptions
) -> conversion.Report:
    """Makes the folder `destination` appear whole, or raises."""
    paths = sorted(path for path in model.rglob("*") if path.is_file())
    files = [
        api.FileInfo(name=path.relative_to(model).as_posix(), size=path.stat().st_size) for path in paths
    ]
    header = api.ConvertHeader(files=files, options=options)
    header.options.sha256 = True
    metadata = [("x-request-id", str(uuid.uuid4()))]  # It finds the call in the server's log.
    attempt = 1
    while True:
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            staged = Path(scratch, "result")
            staged.mkdir()
            try:
                report = download(stub.Convert(upload(model, header), timeout=900, metadata=metadata), staged)
            except grpc.RpcError as call:
                error = ConversionError(call)
            else:
                staged.rename(destination)
                return report
        # Only UNAVAILABLE is worth a retry, and gRPC's own retries do not cover a large upload.
        if error.code != grpc.StatusCode.UNAVAILABLE or attempt == ATTEMPTS:
            raise error
        seconds = error.retry_seconds + random.uniform(0, 0.25 * 2**attempt)
        logging.warning("retrying in %.1f s: %s", seconds, error)
        time.sleep(seconds)
        attempt += 1


def main() -> int:
    parser = argparse.ArgumentParser(description="Converts a model through p2o-server.")
    parser.add_argument("server", metavar="HOST:PORT")
    parser.add_argument("model", type=Path, help="a folder")
    parser.add_argument("destination", type=Path, help="a new folder")
    parser.add_argument("--opset", type=int)
    arguments = parser.parse_args()
    if arguments.destination.exists():
        parser.error(f"{arguments.destination} exists already")

    # With a headless Service's name, this spreads the calls over its pods.
    with grpc.insecure_channel(arguments.server, [("grpc.lb_policy_name", "round_robin")]) as channel:
        options = conversion.ConvertOptions(opset=arguments.opset)
        try:
            report = convert(ConverterServiceStub(channel), arguments.model, arguments.destination, options)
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
