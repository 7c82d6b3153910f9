"""The real PaddleX runs the name `paddle2onnx`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from samples import CLIENT, PIR, files_under, native_bytes


def test_paddlex_converts_through_the_link():
    shutil.copytree(PIR, "model")
    Path("model/inference.yml").write_text("Global: {}\n")
    Path("bin").mkdir()
    Path("bin/paddle2onnx").symlink_to(CLIENT)
    # PaddleX first checks that a package of that name is installed, though it never imports it.
    Path("site/paddle2onnx-0.dist-info").mkdir(parents=True)
    Path("site/paddle2onnx-0.dist-info/METADATA").write_text("Name: paddle2onnx\nVersion: 0\n")
    variables = {
        "PATH": f"{Path('bin').absolute()}:{os.environ['PATH']}",
        "PYTHONPATH": "site",
        "PADDLE_PDX_CACHE_HOME": "cache",
        "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
    }
    flags = ["--paddle2onnx", "--paddle_model_dir=model", "--onnx_model_dir=out", "--opset_version=11"]
    subprocess.run(
        [Path(sys.executable).with_name("paddlex"), *flags], env=os.environ | variables, check=True
    )
    assert files_under("out") == ["inference.onnx", "inference.yml"]
    assert Path("out/inference.onnx").read_bytes() == native_bytes("model", "--opset=11")
