"""Loads a saved model and runs it, so that the expected values belong to the files that are converted."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from harness.case import BORROWS_CASES, PADDLE, Case
from harness.raw import framework
from harness.saving import CPUPlace, static, static_mode

Tensors = list  # Of (name, array), in the model's order. An output may have an input's name.


def run_saved(
    case: Case, graph: Path, random: np.random.RandomState, twin: Path | None = None
) -> list[tuple[Tensors, Tensors]]:
    """Returns the inputs and the outputs of each run. A `twin` runs in the graph's stead."""
    input_names, output_names = _interface(graph)
    graph = twin or graph
    unused = [name for name in case.feeds if name not in input_names]
    if unused:
        raise ValueError(f"no output depends on {unused}, so Paddle did not save them as inputs")
    runs = []
    for run in range(max([len(spec.runs) for spec in case.feeds.values()], default=1)):
        arrays = {name: spec.draw(run, random) for name, spec in case.feeds.items()}
        # Loaded anew each time, as some operators write to their weights.
        with static_mode() as executor:
            if PADDLE == 1:
                weights = "__params__" if graph.with_name("__params__").exists() else None
                program, _, targets = static.io.load_inference_model(
                    str(graph.parent), executor, params_filename=weights
                )
            else:
                program, _, targets = static.load_inference_model(str(graph.with_suffix("")), executor)
            feed = {name: _feed(array, case.feeds[name].lod_level) for name, array in arrays.items()}
            results = executor.run(program, feed=feed, fetch_list=targets, return_numpy=False)
            outputs = [np.array(result) for result in results]
            if BORROWS_CASES and any(map(_is_unset, results)):
                raise ValueError("Paddle left an output without a value")
        if len(outputs) != len(output_names):
            raise ValueError(f"Paddle gave {len(outputs)} results for the outputs {output_names}")
        lengths = [(output_names[i] + "_lengths", np.diff(results[i].lod()[0])) for i in case.lengths_of]
        runs.append(([(name, arrays[name]) for name in input_names], [*zip(output_names, outputs), *lengths]))
    return runs


def _is_unset(result: Any) -> bool:
    """NumPy takes such a tensor for an empty float64 one."""
    return not result._is_initialized() and result._dtype() != framework.core.VarDesc.VarType.FP64


def _feed(array: np.ndarray, lod_level: int) -> Any:
    # A copy, as an in-place operator would otherwise change the recorded input.
    if not lod_level:
        return array.copy()
    tensor = (framework.core.DenseTensor if PADDLE == 3 else framework.core.LoDTensor)()
    tensor.set(array, CPUPlace())
    tensor.set_lod([[0, len(array)]])
    return tensor


def _interface(graph: Path) -> tuple[list[str], list[str]]:
    """The names of the model's inputs and outputs, in order."""
    if graph.suffix == ".json":
        ops = json.loads(graph.read_text())["program"]["regions"][0]["blocks"][0]["ops"]

        def attributes(op_type: str) -> list[dict[str, Any]]:
            return [{a["N"]: a["AT"].get("D") for a in op["A"]} for op in ops if op["#"] == op_type]

        fetches = sorted(attributes("1.fetch"), key=lambda fetch: fetch["col"])
        inputs = attributes("1.data") + attributes("1.feed")
        return [data["name"] for data in inputs], [fetch["name"] for fetch in fetches]

    def column(op: Any) -> int:
        return next(attribute.i for attribute in op.attrs if attribute.name == "col")

    ops = framework.framework_pb2.ProgramDesc.FromString(graph.read_bytes()).blocks[0].ops
    feeds, fetches = (sorted((op for op in ops if op.type == kind), key=column) for kind in ("feed", "fetch"))
    return [op.outputs[0].arguments[0] for op in feeds], [op.inputs[0].arguments[0] for op in fetches]
