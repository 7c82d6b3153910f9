"""Has Paddle Inference optimize a saved model, and puts the result in its place.

It is a program of its own, because a predictor changes flags of the whole process.
Usage: optimizing.py GRAPH WEIGHTS cpu|onednn
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def optimize(graph: Path, kernels: str) -> None:
    weights = graph.with_suffix(".pdiparams") if graph.suffix else graph.with_name("__params__")
    command = [sys.executable, "-m", __name__, str(graph), str(weights), kernels]
    subprocess.run(command, check=True)


def _replace(graph: str, weights: str, kernels: str) -> None:
    import paddle

    is_paddle1 = paddle.__version__.startswith("1.")
    config = (paddle.fluid.core.AnalysisConfig if is_paddle1 else paddle.inference.Config)(graph, weights)
    config.disable_glog_info()
    config.delete_pass("self_attention_fuse_pass")  # It ends the process on a processor without AVX-512.
    if kernels == "onednn":
        config.enable_mkldnn()
    elif not is_paddle1:
        config.disable_mkldnn()
    folder = Path(tempfile.mkdtemp())
    if is_paddle1:
        paddle.fluid.core.create_paddle_predictor(config).SaveOptimModel(str(folder))
        names = ["model", "params"]
    else:
        config.set_optim_cache_dir(str(folder))
        config.enable_save_optim_model(True)
        paddle.inference.create_predictor(config)
        names = ["_optimized" + Path(path).suffix for path in (graph, weights)]
    for name, path in zip(names, (graph, weights)):
        shutil.copyfile(folder / name, path)


if __name__ == "__main__":
    _replace(*sys.argv[1:])
    os._exit(0)  # Paddle is slow to shut down, and may crash in doing so.
