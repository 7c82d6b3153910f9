"""Writes Paddle 3's two files without Paddle, for models that it would take too long to save."""

import json
import struct
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def value(number: int, dtype: str, shape: list[int]) -> Json:
    return {"%": number, "TT": {"#": "0.t_dtensor", "D": [{"#": f"0.t_{dtype}"}, shape, "NCHW", [], 0]}}


def operator(name: str, inputs: list[int], output: Json, attributes: Json) -> Json:
    listed = [{"AT": {"#": kind, "D": data}, "N": key} for key, (kind, data) in attributes.items()]
    return {"#": f"1.{name}", "A": listed, "I": [{"%": number} for number in inputs], "O": [output]}


def parameter(name: str, output: Json) -> Json:
    return {"#": "p", "A": [0, 1, 1, name], "OA": [1, 0, 1], "O": output}


def write_graph(folder: Path, operators: list[Json]) -> None:
    region = {"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": operators}]}
    graph = {"base_code": {"magic": "pir", "trainable": True, "version": 4}, "program": {"regions": [region]}}
    (folder / "inference.json").write_text(json.dumps(graph, separators=(",", ":")))


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def weight_header(shape: list[int]) -> bytes:
    """What stands before a float32 weight in the file, which is sorted by the weights' names."""
    description = b"\x08\x05" + b"".join(b"\x10" + varint(length) for length in shape)
    return bytes(16) + struct.pack("<i", len(description)) + description
