"""Writes the tables in server/engine/paddle/tables/, which hold facts about Paddle's operators.

Usage: operator_tables.py PADDLE1_PYTHON PADDLE2_PYTHON PADDLE3_PYTHON
The arguments are interpreters with Paddle 1.8.5, 2.6.2 and 3.3.1.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path

TABLES = Path(__file__).resolve().parent.parent / "server/engine/paddle/tables"
NOTICE = "// Written by tools/operator_tables.py. Do not edit.\n"
NOT_FOR_INFERENCE = re.compile(
    r"grad_|adagrad|gradient|^(c_|partial_(send|recv|allgather)|push_|pull_|distributed_)|xpu"
)

# Runs under Paddle 1.8 and 2.6. "Extra" attributes select fused or device-specific kernels.
LIST_DEFAULTS = """
import json, paddle
core = paddle.base.core if hasattr(paddle, "base") else __import__("paddle.fluid").fluid.core
table = {}
for name in core.get_all_op_names() if hasattr(core, "get_all_op_names") else [
    proto.type for proto in paddle.fluid.framework.get_all_op_protos()
]:
    table[name] = dict(getattr(core, "get_op_extra_attrs", lambda _: {})(name))
    table[name].update(core.get_op_attrs_default_value(name.encode()))
print(json.dumps(table, default=lambda scalar: scalar.value()))
"""
FIND_PACKAGE = "import importlib.util as u; print(u.find_spec('paddle').submodule_search_locations[0])"

# The reader drops these before it looks for defaults.
BOOKKEEPING = re.compile(r"op_(role|namescope|callstack|device)|with_quant_attr|use_(mkldnn|cudnn)")


def run(python: str, program: str) -> str:
    output = subprocess.run([python, "-c", program], check=True, stdout=subprocess.PIPE, text=True)
    return output.stdout.splitlines()[-1]


def legacy_defaults(pythons: list[str]) -> dict[str, str]:
    """Later versions win. Earlier ones add the operators and attributes that were dropped since."""
    merged: dict[str, dict[str, object]] = {}
    for python in pythons:
        for name, defaults in json.loads(run(python, LIST_DEFAULTS)).items():
            kept = {key: value for key, value in defaults.items() if not BOOKKEEPING.match(key)}
            merged.setdefault(name, {}).update(kept)
    return {
        name: json.dumps(defaults, sort_keys=True, separators=(",", ":"))
        for name, defaults in merged.items()
        if defaults and "grad" not in name  # A gradient operator has its forward operator's.
    }


def pir_operands(python: str) -> dict[str, str]:
    headers = Path(run(python, FIND_PACKAGE), "include/paddle/fluid/pir/dialect/operator/ir")
    table = {}
    for header in ("pd_op.h", "manual_op.h"):
        for definition in (headers / header).read_text("utf-8").split("\nclass ")[1:]:
            name = re.search(r'return "pd_op\.(\w+)"', definition)
            operands = re.findall(r"(\w+)\(\) \{ return operand_source\((\d+)\)", definition)
            if name and operands:
                table[name[1]] = " ".join(n for n, _ in sorted(operands, key=lambda o: int(o[1])))
    # The header has accessors for only the first operand of these.
    table.update(slice_array="input starts ends", slice_array_dense="input starts")
    # And none for these.
    table.update(select_input="mask x", select_output="mask x")
    # An in-place form has its plain form's operands.
    return {name: row for name, row in table.items() if not (name[-1] == "_" and name[:-1] in table)}


def write(file: str, rows: dict[str, str], literal: str) -> None:
    lines = [
        f'{{"{name}", {literal.format(row)}}},\n'
        for name, row in sorted(rows.items())
        if not NOT_FOR_INFERENCE.search(name) or name == "embedding_grad_add_to"  # A public function.
    ]
    (TABLES / file).write_text(NOTICE + "".join(lines), "utf-8")


def main() -> None:
    paddle1, paddle2, paddle3 = sys.argv[1:]
    write("legacy_defaults.inc", legacy_defaults([paddle1, paddle2]), 'R"({})"')
    write("pir_operands.inc", pir_operands(paddle3), '"{}"')


if __name__ == "__main__":
    main()
