"""Changes to a saved graph, for forms that only other versions of Paddle write."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Callable, Iterator

from harness.raw import framework


def drop_attributes(op_type: str, *names: str) -> Callable[[Any], None]:
    """An edit that removes these attributes from every such operator, as the file names it."""

    def edit(graph: Any) -> None:
        dropped = set()
        for attributes, name_of in _attribute_lists(graph, op_type):
            for attribute in [each for each in attributes if name_of(each) in names]:
                dropped.add(name_of(attribute))
                attributes.remove(attribute)
        if dropped != set(names):
            raise ValueError(f"no {op_type} in the saved graph has {sorted(set(names) - dropped)}")

    return edit


def _attribute_lists(graph: Any, op_type: str) -> list[tuple[Any, Callable[[Any], str]]]:
    if isinstance(graph, dict):
        ops = [op for op in _pir_ops(graph["program"]) if op["#"].partition(".")[2] == op_type]
        return [(op["A"], lambda attribute: attribute["N"]) for op in ops]
    ops = [op for block in graph.blocks for op in block.ops if op.type == op_type]
    return [(op.attrs, lambda attribute: attribute.name) for op in ops]


def _pir_ops(owner: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for region in owner.get("regions", []):
        for block in region["blocks"]:
            for op in block["ops"]:
                yield op
                yield from _pir_ops(op)


def edit_file(path: Path, edit: Callable[[Any], None]) -> None:
    if path.suffix == ".json":
        text = path.read_text()
        graph = json.loads(text)
        edit(graph)
        if graph != json.loads(text):  # Otherwise the case keeps Paddle's own bytes.
            path.write_text(json.dumps(graph))
    else:
        graph = framework.framework_pb2.ProgramDesc.FromString(path.read_bytes())
        edit(graph)
        path.write_bytes(graph.SerializeToString())
