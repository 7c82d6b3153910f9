"""Each client as a command, so that one test holds all to the same rule."""

import os
import sys
from itertools import chain

from programs import BIN, MODEL, ROOT, attempt

PYTHON_CLIENT = """
import ast, sys, p2o_client
call, address, keywords, *operands = sys.argv[1:]
try:
    print(getattr(p2o_client.Client(address, **ast.literal_eval(keywords)), call)(*operands))
except p2o_client.Error as error:
    sys.exit(f"{error.reason}: {error}")
"""


def as_flags(keywords):
    return chain.from_iterable((f"--{name.replace('_', '-')}", value) for name, value in keywords.items())


def program(call, address, folder, model, keywords):
    result = ["-o", folder / "model.onnx"] if call == "convert" else []
    return BIN / "p2o-client", call, model, *result, "--json", "--server", address, *as_flags(keywords)


def package(call, address, folder, model, keywords):
    result = [folder / "model.onnx"] if call == "convert" else []
    texts = {name: str(value) for name, value in keywords.items()}
    return sys.executable, "-c", PYTHON_CLIENT, call, address, repr(texts), model, *result


def example(call, address, folder, model, keywords):
    assert call == "convert"
    script = ROOT / "examples/registry-caller/caller.py"
    return sys.executable, script, address, model, folder, *as_flags(keywords)


def run_client(client, address, folder, stubs, call="convert", model=MODEL, environment=None, **keywords):
    """A conversion writes `folder`/model.onnx. Gives the exit code and all that was printed."""
    variables = os.environ | {"PYTHONPATH": f"{stubs}:{ROOT / 'client/python'}"} | (environment or {})
    result = attempt(*client(call, address, folder, model, keywords), env=variables)
    return result.returncode, result.stdout + result.stderr
