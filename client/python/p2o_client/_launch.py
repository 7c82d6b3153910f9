"""The platform wheel's commands. Each becomes the bundled program of its name."""

import os
import signal
import sys

from p2o_client._program import BUNDLED


def _become(name: str) -> None:
    program = BUNDLED.with_name(name)
    if not program.exists():
        sys.exit(f"{name} is not part of an editable install. Run `./dev build`, and use build/release/bin.")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    os.execv(program, sys.argv)  # The first word may be a link named paddle2onnx.


def client() -> None:
    _become("p2o-client")


def server() -> None:
    _become("p2o-server")
