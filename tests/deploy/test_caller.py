"""examples/registry-caller, against a real server."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from programs import MODEL, ROOT, eventually, local_conversion


@pytest.fixture
def start_caller(stubs, tmp_path):
    (tmp_path / "registry").mkdir()

    def start(server, model, *options):
        script = ROOT / "examples/registry-caller/caller.py"
        command = [sys.executable, script, server.address, model, tmp_path / "registry/out", *options]
        environment = os.environ | {"PYTHONPATH": str(stubs)}
        return subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)

    return start


def stored(tmp_path):
    return {path.name: path.read_bytes() for path in (tmp_path / "registry").rglob("*") if path.is_file()}


def test_gets_the_bytes_of_a_local_conversion(start_server, start_caller, tmp_path):
    with start_caller(start_server(), MODEL, "--opset=13") as caller:
        assert caller.wait() == 0, caller.stderr.read()
    assert stored(tmp_path) == {"model.onnx": local_conversion(tmp_path, "--opset=13")}


def test_is_refused_on_the_header_with_details(start_server, start_caller, tmp_path):
    server = start_server("--max-upload-bytes=1000")
    with start_caller(server, MODEL) as caller:
        assert re.fullmatch(r"RESOURCE_EXHAUSTED: .+\n  UPLOAD_TOO_LARGE: .+\n    .+\n", caller.stderr.read())
    assert caller.returncode == 1
    assert eventually(lambda: server.metric("p2o_requests_total")) == 1
    assert server.metric("p2o_received_bytes_total") == 0
    assert not any((tmp_path / "registry").iterdir())


def test_lists_every_problem_of_a_model(start_server, start_caller, tmp_path):
    graph = shutil.copytree(MODEL, tmp_path / "model") / "inference.json"
    graph.write_text(graph.read_text().replace("1.relu", "1.my_gate").replace("1.pool2d", "1.my_pool"))
    with start_caller(start_server(), graph.parent) as caller:
        message = caller.stderr.read()
    assert message.startswith("FAILED_PRECONDITION")
    assert re.findall(r"UNSUPPORTED_OPERATOR: .*(my_\w+)", message) == ["my_gate", "my_pool"]
    assert stored(tmp_path) == {}


def test_retries_while_the_server_is_busy(start_server, start_caller, slow_upload, tmp_path):
    server = start_server("--max-queue=1")
    with slow_upload(server):
        caller = start_caller(server, MODEL)
        delay = re.search(r"retrying in (\S+) s", caller.stderr.readline())[1]
    with caller:
        assert caller.wait() == 0, caller.stderr.read()
    assert float(delay) >= 1  # The server's RetryInfo. The first jitter alone is at most half a second.
    assert stored(tmp_path) == {"model.onnx": local_conversion(tmp_path)}
