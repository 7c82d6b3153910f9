"""What the program needs of the machine."""

import json
import shutil
import struct
from pathlib import Path

import pytest

from samples import CLIENT, PIR, run

# Parsing it takes many times its 40 MB.
MANY_NUMBERS = b'"numbers":[' + b"0," * 20_000_000 + b"0]"


def limited(kib, *words):
    return run("-c", f'ulimit -v {kib}; exec "$0" "$@"', CLIENT, *words, program="sh", timeout=60)


def test_a_local_conversion_loads_no_grpc():
    loaded = run("LD_DEBUG=files", CLIENT, "convert", PIR, "-o", "out.onnx", program="env").stderr
    assert "libprotobuf" in loaded
    assert "libgrpc" not in loaded


@pytest.mark.parametrize("kib", range(1_100_000, 1_260_000, 20_000))
def test_a_limit_just_above_a_gibibyte_leaves_room_for_grpc(kib, server):
    result = limited(kib, "convert", PIR, "-o", "out.onnx", "--server", server)
    assert result.returncode == 0, result.stderr


def test_too_little_room_for_grpc_is_refused(server):
    result = limited(190_000, "convert", PIR, "-o", "out.onnx", "--server", server)
    assert result.returncode == 3 and "ulimit -v" in result.stderr


@pytest.mark.parametrize("words", [["convert", "model", "-o", "o.onnx"], ["inspect", "w.safetensors"]])
def test_json_that_memory_cannot_hold_is_not_called_damaged(words):
    graph = next(Path(shutil.copytree(PIR, "model")).glob("*.json"))
    graph.write_bytes(graph.read_bytes().rstrip()[:-1] + b"," + MANY_NUMBERS + b"}")
    header = b'{"__metadata__":{"a":"' + b"a" * len(MANY_NUMBERS) + b'"}}'
    Path("w.safetensors").write_bytes(struct.pack("<Q", len(header)) + header)
    result = limited(450_000, *words, "--json")
    assert "more memory than there is" in json.dumps(json.loads(result.stdout))
