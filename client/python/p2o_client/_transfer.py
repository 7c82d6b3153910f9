"""Files as streams of chunks, with their checksums."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

import google_crc32c

from p2o_client._errors import UnavailableError
from p2o_client._messages import CLASSES, from_json, to_json
from p2o_client._results import Artifact, artifact_from_json
from p2o_client._sources import File, opened

_CHUNK_BYTES = 1 << 20


def _size(file: File) -> int:
    with opened(file) as stream:
        stream.seek(0, os.SEEK_END)
        return stream.tell()


def _label(name: str) -> str:
    """The API's strings are UTF-8, which a file's name need not be."""
    return name.encode(errors="backslashreplace").decode()


class Upload:
    """The requests of one attempt. gRPC draws them on a thread of its own, and would hide a failure there."""

    def __init__(self, request: str, header: Mapping[str, Any], files: Mapping[str, File]) -> None:
        self._files = [(_label(name), file, _size(file)) for name, file in files.items()]
        listed = [{"name": name, "size": size} for name, _, size in self._files]
        labelled = {key: _label(value) if isinstance(value, str) else value for key, value in header.items()}
        self._requests = self._all(from_json(request, {"header": labelled | {"files": listed}}))
        self._lock = threading.Lock()
        self._failure: Exception | None = None

    def _all(self, header: Any) -> Any:
        yield header
        for name, file, size in self._files:
            checksum = 0
            with opened(file) as stream:
                while (offset := stream.tell()) < size:
                    if not (data := stream.read(min(_CHUNK_BYTES, size - offset))):
                        raise OSError(f"{name} shrank while it was being read")
                    checksum = google_crc32c.extend(checksum, data)
                    chunk = CLASSES["p2o.v1.Chunk"](file_name=name, offset=offset, data=data)
                    if offset + len(data) == size:
                        chunk.crc32c = checksum
                    yield type(header)(chunk=chunk)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        with self._lock:
            try:
                return next(self._requests)
            except StopIteration:
                raise
            except Exception as failure:
                self._failure = failure
                raise StopIteration from None  # The server refuses an upload that ends early.

    def __enter__(self) -> Upload:
        return self

    def __exit__(self, *failure: object) -> None:
        with self._lock:  # A retry, or the caller, may now use the same file object.
            self._requests.close()
        if isinstance(self._failure, OSError):
            raise UnavailableError.of("IO_ERROR", str(self._failure), "Try again.") from self._failure
        if self._failure:
            raise self._failure


def _damaged(fault: str) -> UnavailableError:
    remedy = "Try again. If it recurs, check any proxy on the way to the server."
    return UnavailableError.of("DAMAGED_REPLY", f"the server's reply is damaged: {fault}", remedy)


def _store(responses: Iterator[Any], size: int, file: IO[bytes]) -> None:
    checksum = 0
    for response in responses:
        if response.HasField("artifact"):
            break
        if not response.HasField("chunk"):
            continue
        chunk, data = response.chunk, response.chunk.data
        if chunk.offset != file.tell() or chunk.offset + len(data) > size:
            raise _damaged("a chunk is out of place")
        file.write(data)
        checksum = google_crc32c.extend(checksum, data)
        if chunk.HasField("crc32c"):
            if file.tell() != size or chunk.crc32c != checksum:
                raise _damaged("a file fails its checksum")
            return
    raise _damaged("a file is cut short")


def download(call: Any, open_file: Callable[[Artifact], IO[bytes]]) -> dict[str, Any]:
    """Stores the reply's files, and gives its report as JSON."""
    report: dict[str, Any] = {}
    stored = []
    try:
        for response in call:
            if response.HasField("artifact"):
                artifact = artifact_from_json(to_json(response.artifact))
                stored.append((artifact.kind, artifact.name))
                with open_file(artifact) as file:
                    _store(call, artifact.size, file)
            elif response.HasField("report"):
                report = to_json(response.report)
    finally:
        call.cancel()
    listed = [(each.kind, each.name) for each in map(artifact_from_json, report.get("artifacts", ()))]
    if stored != listed or not any(kind in ("model", "checkpoint", "variable") for kind, _ in stored):
        raise _damaged("it is incomplete")
    return report
