#!/usr/bin/env python3
"""Checks that a 5 GiB model converts through a server in under 200 MiB on each side, and then runs.

Usage: bench/large_model.py [--bin build/release/bin] [--scratch DIR]

It needs NumPy and ONNX Runtime, and 15 GiB of disk, which it frees again.
"""

import argparse
import array
import importlib
import shutil
import sys
import tempfile
from pathlib import Path

from peak_memory import PROGRAMS, Server, run_client
from pir_files import Json, operator, parameter, value, weight_header, write_graph

GIB = 1 << 30
LIMIT_MIB = 200
WIDTH = 1024
ROW_BYTES = 4 * WIDTH
# The first table passes 4 GiB, so the second also starts beyond what 32 bits can address.
TABLES = [9 * GIB // 2 // ROW_BYTES, GIB // 2 // ROW_BYTES]


def marked_rows(rows: int) -> list[int]:
    """The rows that are not zero: the ends, and those on both sides of each GiB."""
    edges = range(0, rows, GIB // ROW_BYTES)
    return sorted({row % rows for edge in edges for row in (edge - 1, edge)})


def row_values(table: int, row: int) -> list[float]:
    return [float(table + 1 + 2 * row + column) for column in range(WIDTH)]


def lookup(table: int, rows: int) -> list[Json]:
    """The operators of `rows_N = embedding(ids_N, table_N)`."""
    ids, weight, found, fetched = range(4 * table + 1, 4 * table + 5)
    data = {
        "name": ("0.a_str", f"ids_{table}"),
        "dtype": ("1.a_dtype", "int64"),
        "shape": ("1.a_intarray", [-1]),
    }
    embedding = {"padding_idx": ("0.a_i64", -1), "sparse": ("0.a_bool", False)}
    fetch = {"name": ("0.a_str", f"rows_{table}"), "col": ("0.a_i32", table)}
    return [
        operator("data", [], value(ids, "i64", [-1]), data),
        parameter(f"table_{table}", value(weight, "f32", [rows, WIDTH])),
        operator("embedding", [ids, weight], value(found, "f32", [-1, WIDTH]), embedding),
        operator("fetch", [found], value(fetched, "f32", [-1, WIDTH]), fetch),
    ]


def write_model(folder: Path) -> None:
    """Writes Paddle 3's two files. The weights file is sparse, so it takes no time and no room."""
    write_graph(folder, [each for table, rows in enumerate(TABLES) for each in lookup(table, rows)])
    with (folder / "inference.pdiparams").open("wb") as file:
        for table, rows in enumerate(TABLES):
            file.write(weight_header([rows, WIDTH]))
            start = file.tell()
            for row in marked_rows(rows):  # The last of them ends the table.
                file.seek(start + row * ROW_BYTES)
                file.write(array.array("f", row_values(table, row)))


def gives_the_marked_rows(model: Path) -> bool:
    # Only now, because a child's peak resident size starts from its parent's.
    session = importlib.import_module("onnxruntime").InferenceSession(str(model))
    found = session.run(None, {f"ids_{table}": marked_rows(rows) for table, rows in enumerate(TABLES)})
    expected = [[row_values(table, row) for row in marked_rows(rows)] for table, rows in enumerate(TABLES)]
    return [each.tolist() for each in found] == expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--bin", type=Path, default=PROGRAMS)
    parser.add_argument(
        "--scratch", type=Path, default=Path(tempfile.gettempdir()), help="a folder on a disk"
    )
    args = parser.parse_args()
    if shutil.disk_usage(args.scratch).free < 16 * GIB:
        sys.exit(f"{args.scratch} has less than 16 GiB free; choose another folder with --scratch")

    with tempfile.TemporaryDirectory(dir=args.scratch) as name:
        folder = Path(name)
        write_model(folder)
        with Server(args.bin, f"--spool-dir={folder}") as server:
            client_mib, seconds = run_client(args.bin, folder, folder / "large.onnx", server.address)
            server_mib = server.stop()
        print(
            f"external data     {(folder / 'large.onnx.data').stat().st_size / GIB:6.1f} GiB  {seconds:.1f} s"
        )
        print(f"client over gRPC  {client_mib:6.1f} MiB")
        print(f"server            {server_mib:6.1f} MiB")
        if not gives_the_marked_rows(folder / "large.onnx"):
            sys.exit("ONNX Runtime's outputs are not the rows that were saved")
        print("ONNX Runtime gives the rows that were saved")
    if max(client_mib, server_mib) >= LIMIT_MIB:
        sys.exit(f"a process reached {LIMIT_MIB} MiB")


if __name__ == "__main__":
    main()
