"""The models that these tests convert, and the program whose results they compare with."""

import json
import os
import struct
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
CLIENT = Path(os.environ["P2O_CLIENT"])
PIR = ROOT / "examples/tiny-cnn"
PDMODEL = ROOT / "tests/data/tiny-cnn-pdmodel"
FLUID = ROOT / "tests/data/tiny-cnn-fluid"
FLUID_COMBINED = ROOT / "tests/data/tiny-cnn-fluid-combined"
QUANTIZED = ROOT / "tests/data/tiny-quantized-linear"
PDMODEL_OUTPUT = "save_infer_model/scale_0.tmp_0"


def run(*words, program=CLIENT, **keywords):
    return subprocess.run([program, *map(str, words)], capture_output=True, text=True, **keywords)


def native_bytes(model, *flags):
    """What `p2o-client convert` writes."""
    path = Path("native/model.onnx")
    result = run("convert", model, "-o", path, *flags)
    assert result.returncode == 0, result.stderr
    data = path.read_bytes()
    for file in path.parent.iterdir():
        file.unlink()
    path.parent.rmdir()
    return data


def files_under(folder="."):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*"))


def _vector(number, floats):
    return {"%": number, "TT": {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, [floats], "NCHW", [], 0]}}


def _write_graph(folder, ops, last, floats):
    """Its input is the value 1, and its output the value `last`."""

    def attribute(name, kind, value):
        return {"N": name, "AT": {"#": kind, "D": value}}

    name = [attribute("name", "0.a_str", "x")]
    kind = [attribute("dtype", "1.a_dtype", "float32"), attribute("shape", "1.a_intarray", [floats])]
    place = [attribute("name", "0.a_str", "y"), attribute("col", "0.a_i32", 0)]
    data = {"#": "1.data", "A": name + kind, "I": [], "O": [_vector(1, floats)]}
    fetch = {"#": "1.fetch", "A": place, "I": [{"%": last}], "O": [_vector(last + 1, floats)]}
    block = {"#": "block_0", "args": [], "ops": [data, *ops, fetch]}
    graph = {
        "base_code": {"magic": "pir", "trainable": True, "version": 4},
        "program": {"regions": [{"#": "region_0", "blocks": [block]}]},
    }
    Path(folder).mkdir()
    Path(folder, "inference.json").write_text(json.dumps(graph))
    return Path(folder)


def chain_model(folder, *operators):
    """Unary operators in a row, and no weights."""
    ops = [
        {"#": f"1.{name}", "A": [], "I": [{"%": number}], "O": [_vector(number + 1, 4)]}
        for number, name in enumerate(operators, 1)
    ]
    return _write_graph(folder, ops, len(ops) + 1, 4)


def large_model(folder, mebibytes, fraction=0.5):
    """Adds one weight of this size, of which every second element is `fraction`."""
    floats = mebibytes << 18
    weight = {"#": "p", "A": [0, 1, 1, "w"], "OA": [1, 0, 1], "O": _vector(2, floats)}
    add = {"#": "1.add", "A": [], "I": [{"%": 1}, {"%": 2}], "O": [_vector(3, floats)]}
    folder = _write_graph(folder, [weight, add], 3, floats)
    varint = bytes(
        (floats >> shift) & 0x7F | (0x80 if floats >> shift > 0x7F else 0)
        for shift in range(0, floats.bit_length(), 7)
    )
    description = b"\x08\x05\x10" + varint  # A TensorDesc: FP32, and one dimension.
    with (folder / "inference.pdiparams").open("wb") as file:
        file.write(bytes(16) + struct.pack("<i", len(description)) + description)
        for number in range(mebibytes):
            file.write(struct.pack("<2f", number, fraction) * (1 << 17))
    return folder
