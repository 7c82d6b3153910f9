"""The fuzz targets' first inputs: the oracle's recordings, and the inputs that are kept in tests/fuzz."""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from dev.recordings import notes, record
from dev.workspace import ROOT, Failure

LARGEST = 32 << 10  # Larger inputs are slower, and reach little more.

# Most of a protobuf graph, and never read. A call stack also holds local paths.
INERT_ATTRIBUTES = (b"op_callstack", b"op_namescope", b"op_device", b"op_role", b"op_role_var")
PATH_TO_ATTRIBUTES = (1, 4, 4)  # The field numbers of blocks, operators and attributes.


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    end = next(index for index in range(at, len(data)) if data[index] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[at:end])), end


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def trimmed(message: bytes, path: tuple[int, ...] = PATH_TO_ATTRIBUTES) -> bytes:
    """The messages on the path have only varints and fields with a length."""
    kept, at = [], 0
    while at < len(message):
        tag, after_tag = read_varint(message, at)
        number, start = read_varint(message, after_tag)
        end = start + number if tag & 7 == 2 else start
        payload = message[start:end]
        if tag >> 3 != path[0]:
            kept.append(message[at:end])
        elif path[1:]:
            inner = trimmed(payload, path[1:])
            kept.append(varint(tag) + varint(len(inner)) + inner)
        elif payload[2 : 2 + payload[1]] not in INERT_ATTRIBUTES:
            kept.append(message[at:end])
        at = end
    return b"".join(kept)


def seeds_from(recording: Path) -> Iterator[tuple[str, bytes]]:
    case = notes(recording)
    for file in (recording / case["models"][0]).iterdir():
        if file.suffix == ".json":
            target, graph = "pir", file.read_bytes()
        elif file.suffix == ".pdmodel" or file.name == "__model__":
            target, graph = "protobuf", trimmed(file.read_bytes())
        else:
            yield "weights", file.read_bytes()
            continue
        yield target, graph
        yield "pipeline", f"#convert 0 {' '.join(case['options'].split())}\n".encode() + graph


def write_seeds(folder: Path, patterns: list[str]) -> None:
    """Makes `folder` hold one folder of inputs for each target."""
    recordings = record(patterns, with_fluid=True)
    if not recordings.saved:
        raise Failure("no case matches")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "tests/fuzz/inputs", folder)
    for name, recording in recordings.saved.items():
        for target, seed in seeds_from(recording):
            if len(seed) <= LARGEST:
                (folder / target).mkdir(exist_ok=True)
                stem = f"{name.replace('/', '.')}-{hashlib.sha256(seed).hexdigest()[:8]}"
                (folder / target / stem).write_bytes(seed)
