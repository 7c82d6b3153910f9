"""Finds the data files that an ONNX model refers to, without reading its weights."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

# Field numbers of onnx.proto.
_PRODUCER_NAME, _GRAPH, _INITIALIZER, _EXTERNAL_DATA, _KEY, _VALUE = 2, 7, 5, 13, 1, 2
_LONGEST_TEXT = 4096


@dataclass
class ExternalData:
    is_ours: bool = False
    """Whether p2o wrote the model."""
    sizes: dict[str, int] = field(default_factory=dict)
    """Where the last tensor ends, by location."""


def _varint(file: IO[bytes]) -> int:
    number = 0
    for shift in range(0, 70, 7):
        if not (byte := file.read(1)):
            break
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return number
    raise ValueError("no varint")


def _fields(file: IO[bytes], end: int) -> Iterator[tuple[int, int]]:
    """The number and the end of each field that has a length, with the file at its start."""
    while file.tell() < end:
        number, wire_type = divmod(_varint(file), 8)
        if number == 0 or wire_type not in (0, 2):  # The messages that are walked have no others.
            raise ValueError("not ONNX")
        length = _varint(file)
        if wire_type == 2:
            if (stop := file.tell() + length) > end:
                raise ValueError("cut short")
            yield number, stop
            file.seek(stop)


def _parts(file: IO[bytes], end: int, wanted: int) -> Iterator[int]:
    return (stop for number, stop in _fields(file, end) if number == wanted)


def _text(file: IO[bytes], end: int) -> str:
    return file.read(min(end - file.tell(), _LONGEST_TEXT)).decode(errors="replace")


def _add_tensor(file: IO[bytes], end: int, sizes: dict[str, int]) -> None:
    place = {}
    for entry_end in _parts(file, end, _EXTERNAL_DATA):
        entry = {number: _text(file, stop) for number, stop in _fields(file, entry_end)}
        place[entry.get(_KEY)] = entry.get(_VALUE, "")
    if (location := place.get("location")) and "\0" not in location:
        size = int(place.get("offset", 0)) + int(place.get("length", 0))
        sizes[location] = max(size, sizes.get(location, 0))


def read_external_data(model: Path) -> ExternalData:
    """Any file may be given. Of one that is no model, or is damaged, it gives what it found."""
    found = ExternalData()
    with suppress(OSError, ValueError):
        if not model.is_file():
            return found
        with model.open("rb") as file:
            if file.read(1) != b"\x08":  # A model starts with its IR version.
                return found
            file.seek(0)
            for number, end in _fields(file, model.stat().st_size):
                if number == _PRODUCER_NAME:
                    found.is_ours = _text(file, end) == "p2o"
                elif number == _GRAPH:
                    for tensor_end in _parts(file, end, _INITIALIZER):
                        _add_tensor(file, tensor_end, found.sizes)
    return found
