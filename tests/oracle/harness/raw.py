"""Appends an operator directly, for ports and attributes that Paddle's Python API does not reach."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import paddle

from harness.case import IS_PIR, PADDLE

if PADDLE == 1:
    from paddle.fluid import framework, unique_name
else:
    from paddle.base import framework, unique_name


@dataclass(frozen=True)
class Port:
    """An output of `legacy_op`. With a `count` it is a list. Give a `dtype` that Paddle does not infer."""

    name: str
    count: int | None = None
    dtype: str = ""


def legacy_op(_type: str, *results: str | Port, **arguments: Any) -> Any:
    """Appends an operator of Paddle 1 or 2: `legacy_op("top_k", "Out", "Indices", X=x, k=2)`.

    A keyword is an input if the operator has such a port, and otherwise an attribute. Returns the result,
    or a list if several are named. The default is `Out`, or else the operator's first output.
    """
    if IS_PIR and framework.use_pir_api():
        raise RuntimeError("PIR has no legacy operators: give the case only=2 or translated=True")
    proto = framework.OpProtoHolder.instance().get_op_proto(_type)
    inputs = {port.name: arguments.pop(port.name) for port in proto.inputs if port.name in arguments}
    names = [port.name for port in proto.outputs]
    wanted = [Port(port) if isinstance(port, str) else port for port in results]
    wanted = wanted or [Port("Out" if "Out" in names else names[0])]
    if any(port.name not in names for port in wanted):
        raise ValueError(f"the outputs of {_type} are {names}")

    block = framework.default_main_program().current_block()
    first = next(iter(inputs.values()), None)
    first = first[0] if isinstance(first, (list, tuple)) and first else first

    def make(port: Port) -> Any:
        dtype = port.dtype or getattr(first, "dtype", "float32")
        made = [
            block.create_var(name=unique_name.generate(f"{_type}.{port.name}"), dtype=dtype)
            for _ in range(port.count or 1)
        ]
        return made if port.count else made[0]

    ports = {port.name: Port(port.name) for port in proto.outputs if not port.dispensable}
    ports.update((port.name, port) for port in wanted)
    outputs = {name: make(port) for name, port in ports.items()}
    op = block.append_op(type=_type, inputs=inputs, outputs=outputs, attrs=arguments)
    # append_op silently drops an attribute that this version does not declare.
    for name, value in arguments.items():
        if value is not None and not op.has_attr(name):
            op._set_attr(name, value)
    return outputs[wanted[0].name] if len(wanted) == 1 else [outputs[port.name] for port in wanted]


def pir_op(name: str, *arguments: Any) -> Any:
    """Appends an operator of Paddle 3: `pir_op("swish", x)`.

    It takes every operand and attribute by position, as `paddle/fluid/pir/dialect/operator/ir/pd_api.h` in
    the wheel's `include` folder lists them. An absent operand is None.
    """
    if not IS_PIR:
        raise RuntimeError("only Paddle 3 has PIR operators: give the case only=3")
    return getattr(paddle._C_ops, name)(*arguments)
