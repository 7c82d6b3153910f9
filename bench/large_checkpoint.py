#!/usr/bin/env python3
"""Measures peak resident size and time for a 2 GiB checkpoint, in each format in turn, beside `cp`.

Usage: bench/large_checkpoint.py [--bin build/release/bin] [--scratch DIR], with 7 GiB free in DIR.
"""

import argparse
import os
import shutil
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from peak_memory import PROGRAMS, Server, wait_for_peak

SIDE = 16384  # Two square float32 matrices of 1 GiB each.


def write_pickle(path: Path) -> None:
    """The hardest form to stream: protocol 2, whose bytes are text, with one matrix in Fortran's order."""

    def text(value: bytes) -> bytes:
        return b"X" + struct.pack("<I", len(value)) + value

    row = os.urandom(SIDE * 4).decode("latin1").encode()
    side = b"J" + struct.pack("<i", SIDE)
    dtype = b"cnumpy\ndtype\n" + text(b"f4") + b"\x89\x88\x87R(K\x03" + text(b"<") + b"tb"
    with path.open("wb") as file:
        file.write(b"\x80\x02}")
        for name, is_fortran in ((b"rows", b"\x89"), (b"columns", b"\x88")):
            file.write(text(name) + b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85")
            file.write(text(b"b") + b"\x87R(K\x01" + side * 2 + b"\x86" + dtype + is_fortran)
            file.write(b"c_codecs\nencode\nX" + struct.pack("<I", len(row) * SIDE))
            file.writelines(row for _ in range(SIDE))
            file.write(text(b"latin1") + b"\x86Rtbs")
        file.write(b".")


def measure(label: str, *command: str | Path) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, text=True)
    print(f"{label:48} {wait_for_peak(process):6.0f} MiB {time.perf_counter() - start:6.1f} s", flush=True)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=PROGRAMS)
    parser.add_argument("--scratch", type=Path)
    arguments = parser.parse_args()
    client = (arguments.bin / "p2o-client", "checkpoint")
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        source = Path(scratch, "protocol2.pdparams")
        write_pickle(source)
        for name in ("model.safetensors", "folder", "model.pdparams"):
            measure(f"{source.name} to {name}", *client, source, "-o", source.with_name(name))
            remove(source)
            source = source.with_name(name)
        output = source.with_name("model.pt")
        measure("cp", "cp", source, output)
        remove(output)
        measure(f"{source.name} to {output.name}", *client, source, "-o", output)
        remove(output)
        measure("the same with --fp16", *client, source, "-o", output, "--fp16")
        remove(output)
        with Server(arguments.bin, f"--spool-dir={scratch}") as server:
            measure(
                "the same through a server",
                *client,
                source,
                "-o",
                output,
                "--fp16",
                "--server",
                server.address,
            )
            print(f"{'the server':48} {server.stop():6.0f} MiB")


if __name__ == "__main__":
    main()
