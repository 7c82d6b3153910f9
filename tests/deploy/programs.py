"""Starts programs on loopback, and waits for them."""

import re
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/release/bin"
CHART = ROOT / "deploy/helm/p2o"
MODEL = ROOT / "examples/tiny-cnn"

# It never asks a proxy.
open_url = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


def attempt(*command, **options):
    return subprocess.run([*map(str, command)], capture_output=True, text=True, **options)


def output(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make_certificate(key, certificate):
    subject = "-subj", "/CN=p2o", "-addext", "subjectAltName=IP:127.0.0.1"
    files = "-keyout", key, "-out", certificate
    output("openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", *subject, *files)


def eventually(condition, seconds=120):
    """Returns the first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain at line {condition.__code__.co_firstlineno}"
        time.sleep(0.1)
    return value


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def running(log, *command):
    with log.open("w") as file, subprocess.Popen([*map(str, command)], stdout=file, stderr=file) as process:
        try:
            yield process
        finally:
            process.kill()


def children(process):
    lists = Path(f"/proc/{process}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log
        eventually(lambda: "serving" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        self.address = self.bound("listen")

    def bound(self, flag):
        return re.search(rf'\b{flag}(?:=|":")([^\s"]+)', self.log.read_text())[1]

    def metric(self, name):
        text = open_url(f"http://{self.bound('metrics_listen')}/metrics").read().decode()
        return sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (\S+)$", text, re.MULTILINE)))


def local_conversion(folder, *options):
    output(BIN / "p2o-client", "convert", MODEL, "-o", folder / "local.onnx", *options)
    return (folder / "local.onnx").read_bytes()
