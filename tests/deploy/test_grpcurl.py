"""grpcurl, which knows the API only through reflection."""

import base64
import json

import pytest
from programs import MODEL, attempt, local_conversion

SERVICE = "p2o.v1.ConverterService"


@pytest.fixture
def grpcurl(tools, start_server):
    address = start_server().address

    def call(what, *requests):
        data = ["-d", "@"] if requests else []
        text = "\n".join(map(json.dumps, requests))
        return attempt(tools / "grpcurl", "-plaintext", *data, address, *what.split(), input=text)

    return call


def test_lists_and_describes(grpcurl):
    assert {SERVICE, "grpc.health.v1.Health"} <= set(grpcurl("list").stdout.split())
    assert "rpc Convert ( stream .p2o.v1.ConvertRequest )" in grpcurl(f"describe {SERVICE}").stdout


def test_asks_for_health_and_capabilities(grpcurl):
    health = grpcurl("grpc.health.v1.Health/Check", {"service": SERVICE})
    assert json.loads(health.stdout) == {"status": "SERVING"}
    assert "conv2d" in json.loads(grpcurl(f"{SERVICE}/GetCapabilities").stdout)["capabilities"]["operators"]


def test_converts(grpcurl, tmp_path):
    files = {path.name: path.read_bytes() for path in MODEL.iterdir()}
    header = {"files": [{"name": name, "size": len(data)} for name, data in files.items()]}
    chunks = [{"fileName": name, "data": base64.b64encode(data).decode()} for name, data in files.items()]
    result = grpcurl(f"{SERVICE}/Convert", {"header": header}, *({"chunk": chunk} for chunk in chunks))
    replies = json.loads("[" + result.stdout.replace("}\n{", "},{") + "]")
    data = [base64.b64decode(reply["chunk"].get("data", "")) for reply in replies if "chunk" in reply]
    assert b"".join(data) == local_conversion(tmp_path)


def test_decodes_a_refusal(grpcurl):
    header = {"options": {"opset": 99}, "files": [{"name": "model.json", "size": 1}]}
    message = grpcurl(f"{SERVICE}/Convert", {"header": header}).stderr
    assert "Code: InvalidArgument" in message
    assert "type.googleapis.com/p2o.v1.Problem" in message
    assert '"remedy":' in message
