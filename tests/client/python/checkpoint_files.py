"""The checkpoints that these tests convert, and a reader and a writer of safetensors to compare with."""

import json
import struct
from pathlib import Path

from samples import ROOT

CHECKPOINTS = ROOT / "tests/data/checkpoints"
# More samples, for those who have them beside the checkout.
SHARED = ROOT.parent / "shared/checkpoints"
BERT = CHECKPOINTS / "bert"


def read_tensors(path):
    """Each name's type, shape and bytes."""
    data = Path(path).read_bytes()
    end = 8 + struct.unpack_from("<Q", data)[0]
    header = json.loads(data[8:end])
    header.pop("__metadata__", None)
    return {
        name: (entry["dtype"], entry["shape"], data[end:][slice(*entry["data_offsets"])])
        for name, entry in header.items()
    }


def write_tensors(path, tensors):
    header, data = {}, b""
    for name, (dtype, shape, elements) in tensors.items():
        header[name] = {
            "dtype": dtype,
            "shape": shape,
            "data_offsets": [len(data), len(data) + len(elements)],
        }
        data += elements
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)
    return Path(path)


def floats(*values):
    return "F32", [len(values)], struct.pack(f"<{len(values)}f", *values)


def all_samples():
    """Each source, and the file with what its framework reads from it."""
    samples = {path.with_suffix(""): path for path in sorted(CHECKPOINTS.glob("*.expected"))}
    kinds = {"model.pdopt": "-optimizer", "nested.pdparams": "-nested"}
    for folder in sorted(path.parent for path in SHARED.glob("*/expected.safetensors")):
        for source in [*sorted(folder.glob("*.pdparams")), *folder.glob("*.pdopt")] or [folder]:
            samples[source] = folder / f"expected{kinds.get(source.name, '')}.safetensors"
    return samples
