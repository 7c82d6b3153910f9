"""pip builds the checkout's last commit by itself."""

import os
from pathlib import Path

from installing import call, install
from samples import PIR, ROOT, native_bytes


def test_pip_installs_a_git_url():
    turn = {name: value for name, value in os.environ.items() if name == "P2O_BUILD_LOCK"}
    tools = install(f"git+{ROOT.as_uri()}", "venv", **turn)
    call(tools / "p2o-server", "--version")
    call(tools / "p2o-client", "convert", PIR, "-o", "a.onnx")
    call(tools / "python", "-c", f"import p2o_client; p2o_client.convert({str(PIR)!r}, 'b.onnx')")
    assert Path("a.onnx").read_bytes() == Path("b.onnx").read_bytes() == native_bytes(PIR)
