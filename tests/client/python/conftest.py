import re
import subprocess
import tempfile
import time
from contextlib import contextmanager

import pytest

import p2o_client
from samples import CLIENT


@pytest.fixture(autouse=True)
def leaves_no_temporary_files(tmp_path, tmp_path_factory, monkeypatch):
    """Runs each test in an empty folder."""
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    yield
    assert not list(scratch.glob("*p2o*"))


@pytest.fixture(scope="session")
def start_server(tmp_path_factory):
    @contextmanager
    def start(*flags, program=None, env=None):
        log = tmp_path_factory.mktemp("server") / "log"
        command = [program or CLIENT.with_name("p2o-server"), "--listen=127.0.0.1:0", "--metrics-listen=off"]
        with log.open("w") as file, subprocess.Popen([*command, *flags], stderr=file, env=env) as process:
            try:
                while not (match := re.search(r'[ "]listen\W+(127\.0\.0\.1:\d+)\D', log.read_text())):
                    assert process.poll() is None, log.read_text()
                    time.sleep(0.02)
                yield match[1]
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="session")
def server(start_server):
    with start_server() as address:
        yield address


@pytest.fixture(params=["in process", "program to server", "grpc"])
def route(request, server):
    if request.param != "grpc":
        yield {"server": "" if request.param == "in process" else server}
        return
    with p2o_client.Client(server) as client:
        yield {"server": client}
