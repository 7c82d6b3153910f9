"""What only a connection can get wrong."""

import hashlib
import io
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import grpc
import pytest

import p2o_client as p2o
from samples import PIR, files_under, large_model, native_bytes

METHOD = "/p2o.v1.ConverterService/Convert"


@contextmanager
def proxy(server, relay):
    """A client whose calls pass through `relay(responses, context)`, as bytes."""

    def convert(requests, context):
        yield from relay(list(upstream.stream_stream(METHOD)(requests)), context)

    handlers = {"Convert": grpc.stream_stream_rpc_method_handler(convert)}
    middle = grpc.server(
        ThreadPoolExecutor(2), [grpc.method_handlers_generic_handler("p2o.v1.ConverterService", handlers)]
    )
    port = middle.add_insecure_port("127.0.0.1:0")
    middle.start()
    options = [("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(server, options) as upstream, p2o.Client(f"127.0.0.1:{port}") as client:
        yield client
    middle.stop(0).wait()


def test_capabilities(server):
    with p2o.Client(server) as client:
        capabilities = client.capabilities()
    assert capabilities.default_opset in capabilities.opsets and "conv2d" in capabilities.operators
    assert capabilities.limits["max_upload_bytes"] == 64 << 30


def test_threads_share_a_client(server):
    with p2o.Client(server) as client, ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda opset: client.convert(PIR, opset=opset), range(9, 17)))
    assert [report.opset for report in reports] == list(range(9, 17))


def test_memory_does_not_follow_the_model(server):
    script = f"""
import re, p2o_client
def peak(): return int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) >> 10
client = p2o_client.Client({server!r})
client.convert({str(PIR)!r})
before = peak()
print(client.convert("model", "out.onnx", sha256=True).model.sha256, peak() - before)
"""
    large_model("model", 192)
    digest, growth = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert int(growth) < 48
    assert digest == hashlib.sha256(Path("out.onnx").read_bytes()).hexdigest()
    shutil.rmtree("model")
    Path("out.onnx").unlink()


def test_sends_only_the_model_and_reports_a_limit(start_server):
    shutil.copytree(PIR, "model")
    for name in ("best.pdparams", "old.onnx", "vocab.json"):
        Path("model", name).write_bytes(b"x" * 200_000)
    with start_server("--max-upload-bytes=100kB") as address, p2o.Client(address) as client:
        assert client.convert("model").model.data == native_bytes(PIR)
        with pytest.raises(p2o.LimitExceededError):
            client.convert(large_model("large", 8))


def test_starts_afresh_after_a_broken_download(server):
    attempts = []

    def relay(responses, context):
        attempts.append(1)
        yield from responses[:-1]
        if len(attempts) < 3:
            context.abort(grpc.StatusCode.UNAVAILABLE, "restarting")
        yield responses[-1]

    with proxy(server, relay) as client, (PIR / "inference.pdiparams").open("rb") as weights:
        client.convert(PIR / "inference.json", "out.onnx", params=weights)
    assert len(attempts) == 3 and files_under() == ["out.onnx"]
    assert Path("out.onnx").read_bytes() == native_bytes(PIR)


@pytest.mark.parametrize(
    "damage",
    [
        lambda responses: [each.replace(b"Softmax", b"Hardmax") for each in responses],
        lambda responses: responses[:-1],
        lambda responses: responses[:-2] + responses[-1:],
        lambda responses: responses[-1:],
    ],
)
def test_keeps_no_damaged_reply(server, damage):
    with (
        proxy(server, lambda responses, _: damage(responses)) as client,
        pytest.raises(p2o.UnavailableError) as failure,
    ):
        client.convert(PIR, "new/out.onnx")
    assert failure.value.reason == "DAMAGED_REPLY" and files_under() == []


def test_deadline(server):
    def stall(responses, context):
        ended = threading.Event()
        if context.add_callback(ended.set):
            ended.wait(30)
        return []

    with proxy(server, stall) as client, pytest.raises(p2o.DeadlineExceededError):
        client.convert(PIR, "out.onnx", timeout=0.3)
    assert files_under() == []


def test_a_failed_read_is_reported_as_such(server):
    class Failing(io.BytesIO):
        def read(self, size):
            raise OSError("the bucket is gone")

    with p2o.Client(server) as client, pytest.raises(p2o.UnavailableError, match="the bucket is gone"):
        client.convert(PIR / "inference.json", params=Failing(b"weights"))


def test_unreachable_server():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))  # It does not listen, and no one else can.
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with p2o.Client(address) as client:
            for server in (address, client):
                with pytest.raises(p2o.UnavailableError):
                    p2o.inspect(PIR, server=server, timeout=0.5)
    with pytest.raises(p2o.InvalidInputError, match="HOST:PORT"):
        p2o.Client("localhost")


def test_tls_a_certificate_and_a_rotating_token(start_server):
    for name in ("server", "client"):
        request = f"req -config /dev/null -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}.key"
        request += f" -out {name}.crt -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(["openssl", *request.split()], check=True)
    Path("tokens").write_text("first\nsecond\n")
    token = Path("token")
    flags = "--tls-cert=server.crt --tls-key=server.key --tls-client-ca=client.crt --token-file=tokens"
    files = {"tls_ca": "server.crt", "tls_cert": "client.crt", "tls_key": "client.key", "token_file": token}
    with start_server(*flags.split()) as address, p2o.Client(address, **files) as client:
        token.write_text("wrong")
        with pytest.raises(p2o.UnavailableError, match="does not accept this token"):
            client.capabilities()
        token.write_bytes(b"\xef\xbb\xbf# rotated\r\nBearer second\r\n")
        client.capabilities()
        token.write_text("registry: first\n")
        client.convert(PIR, "model.onnx")
        assert Path("model.onnx").read_bytes() == native_bytes(PIR)
    with pytest.raises(p2o.UnavailableError, match="no unencrypted PEM certificate"):
        p2o.Client(address, tls_ca="client.key")


@pytest.fixture
def no_channels(monkeypatch):
    for name in ("insecure_channel", "secure_channel"):
        monkeypatch.setattr(grpc, name, mock.Mock())


@pytest.mark.parametrize(
    "host",
    ["localhost", "LocalHost", "127.0.0.1", "127.255.3.4", "[::1]", "[::ffff:127.0.0.1]", "dns:///localhost"],
)
def test_a_token_may_go_to_this_machine_in_the_clear(no_channels, host):
    p2o.Client(f"{host}:1", token_file="token")
    grpc.insecure_channel.assert_called_once()


@pytest.mark.parametrize(
    "host",
    [
        *("p2o.invalid", "192.0.2.1", "0.0.0.0", "[::]", "[2001:db8::1]", "[::ffff:192.0.2.1]", "0127.0.0.1"),
        *("localhost.invalid", "p2o.localhost", "127.0.0.1.invalid", "localhost:1@p2o.invalid"),
        *("unix", "ipv4:127.0.0.1:1,192.0.2.1"),  # This client takes them for names.
    ],
)
def test_a_token_goes_elsewhere_only_with_tls_or_insecure(no_channels, host):
    with pytest.raises(p2o.InvalidInputError, match="insecure=True"):
        p2o.Client(f"{host}:1", token_file="token")
    p2o.Client(f"{host}:1", token_file="token", tls=True)
    p2o.Client(f"https://{host}:1", token_file="token")
    grpc.insecure_channel.assert_not_called()
    p2o.Client(f"{host}:1", token_file="token", insecure=True)
    p2o.Client(f"{host}:1")
    assert grpc.insecure_channel.call_count == 2
