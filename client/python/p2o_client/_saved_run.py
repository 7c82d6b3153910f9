"""Runs a saved model in a Python of its own.

Paddle chooses its graph format once, when imported, and some files crash it. Neither may affect the caller.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from p2o_client._errors import Error, InvalidInputError
from p2o_client._samples import Arrays, Declared, Run, Wanted, dtype_name, sample
from p2o_client._sources import (
    File,
    Model,
    head_of,
    is_archive,
    is_named_as_graph,
    is_named_as_weights,
    on_disk,
    path_of,
    scratch_folder,
    select,
)

_START = "import sys; sys.path[:] = sys.argv[2:]; from p2o_client._saved_run import serve; serve(sys.argv[1])"


def _is_pir(graph: Path) -> bool:
    return b'"base_code"' in head_of(graph) or head_of(graph).startswith(b"{")


def _locate(model: Path, params: Path | None) -> tuple[Path, Path | None]:
    """Returns the graph and the combined weights."""
    if model.is_file() and is_archive(model):
        raise InvalidInputError.of(
            "UNEXPECTED_ARCHIVE", "Paddle cannot run an archive", "Unpack it, and give the folder."
        )
    paths = [
        path for file in select(model, None, with_weights=True).files.values() if (path := path_of(file))
    ]
    graphs = [model] if model.is_file() else [path for path in paths if is_named_as_graph(path)]
    graphs = [path for path in graphs if path.suffix == ".json" or path.with_suffix(".json") not in graphs]
    weights = [params] if params else sorted({path for path in paths if is_named_as_weights(path)})
    if len(graphs) != 1 or len(weights) > 1:
        reason = "NO_MODEL" if not graphs else "SEVERAL_MODELS" if len(graphs) > 1 else "SEVERAL_WEIGHTS"
        message = f'"{model}" does not hold exactly one model'
        raise InvalidInputError.of(reason, message, "Give the graph file, and the weights as params.")
    return graphs[0].absolute(), weights[0].absolute() if weights else None


def run_saved(model: Model, params: File | None, wanted: Wanted) -> list[Run]:
    if find_spec("paddle") is None:
        raise ImportError("Running a Paddle model needs the package paddlepaddle.")
    with scratch_folder() as scratch:
        graph, weights = _locate(*on_disk(model, params, scratch))
        (scratch / "request").write_bytes(pickle.dumps((graph, weights, wanted)))
        child = subprocess.run(
            [sys.executable, "-c", _START, scratch, *map(str, sys.path)],
            env=os.environ | {"FLAGS_enable_pir_api": str(int(_is_pir(graph)))},
            capture_output=True,
        )
        if not (scratch / "reply").exists():
            message = f"Paddle cannot load the model: {child.stderr.decode(errors='replace').strip()[-1500:]}"
            raise InvalidInputError.of("PADDLE_FAILED", message, "Use the version of Paddle that saved it.")
        reply: list[Run] | Error = pickle.loads((scratch / "reply").read_bytes())
    if isinstance(reply, Error):
        raise reply
    return reply


def _load(graph: Path, weights: Path | None, executor: Any) -> Any:
    import paddle

    if _is_pir(graph) and paddle.__version__.startswith("2."):
        message = f"Paddle {paddle.__version__} cannot run a model of Paddle 3"
        raise InvalidInputError.of("PADDLE_FAILED", message, "Install Paddle 3 to record this model.")
    # With these keywords Paddle takes files of any name, and no weights file means one for each weight.
    names = {"model_filename": str(graph)} | ({"params_filename": str(weights)} if weights else {})
    return paddle.static.load_inference_model(str(graph.parent), executor, **names)


def _run(graph: Path, weights: Path | None, wanted: Wanted) -> list[Run]:
    import numpy as np
    import paddle

    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, feed_names, targets = _load(graph, weights, executor)
    block = program.global_block()
    if _is_pir(graph):
        data = {op.attrs()["name"]: op.result(0) for op in block.ops if op.name() == "pd_op.data"}
        fetches = sorted(
            (op.attrs() for op in block.ops if op.name() == "pd_op.fetch"), key=lambda a: a["col"]
        )
        feeds, names = [data[name] for name in feed_names], [fetch["name"] for fetch in fetches]
    else:
        feeds, names = [block.var(name) for name in feed_names], [target.name for target in targets]

    def to_feed(array: Any, variable: Any) -> Any:
        if _is_pir(graph) or not variable.lod_level:
            return array
        return paddle.base.create_lod_tensor(array, [[len(array)]], paddle.CPUPlace())  # One sequence.

    def execute(arrays: list[Any]) -> Arrays:
        feed = dict(zip(feed_names, map(to_feed, arrays, feeds), strict=True))
        results = executor.run(program, feed=feed, fetch_list=targets, return_numpy=False)
        return list(zip(names, map(np.array, results), strict=True))

    declared = [Declared(n, dtype_name(v.dtype), v.shape) for n, v in zip(feed_names, feeds, strict=True)]
    return sample(declared, wanted, execute)


def serve(folder: str) -> None:
    reply: list[Run] | Error
    try:
        reply = _run(*pickle.loads(Path(folder, "request").read_bytes()))
    except Error as error:
        reply = error
    Path(folder, "reply").write_bytes(pickle.dumps(reply))
