"""What every client does when servers die, with a long reply, and with a token."""

import json
import select
import shutil
import socket

import pytest
from clients import example, package, program
from mortal_server import mortal
from programs import MODEL, free_address, local_conversion

every_client = pytest.mark.parametrize("client", [program, package, example])
both_clients = pytest.mark.parametrize("client", [program, package])


@every_client
def test_one_dead_server_loses_nothing(call, client, start_server, tmp_path):
    with mortal(start_server(), "dies") as (address, calls):
        assert call(client, address)[0] == 0
    assert len(calls) == 2
    assert (tmp_path / "out/model.onnx").read_bytes() == local_conversion(tmp_path)


@both_clients
def test_stopping_servers_do_not_count_as_dead(call, client, start_server):
    with mortal(start_server(), "stops", "dies", "stops") as (address, calls):
        assert call(client, address)[0] == 0
    assert len(calls) == 4


@pytest.mark.parametrize(
    ("client", "name"),
    [
        (program, "convert"),
        (program, "inspect"),
        (package, "convert"),
        (package, "inspect"),
        (example, "convert"),
    ],
)
def test_a_job_is_not_carried_past_a_second_dead_server(call, client, name, start_server):
    with mortal(start_server(), "dies", "dies") as (address, calls):
        code, text = call(client, address, call=name)
    assert code != 0 and len(calls) == 2
    assert ("UNAVAILABLE" if client is example else "SERVER_LOST") in text and "TLS" not in text


@both_clients
def test_a_server_that_was_never_reached_is_not_lost(call, client):
    text = call(client, free_address())[1]
    assert "SERVER_UNREACHABLE" in text and "Check that p2o-server runs" in text


@both_clients
@pytest.mark.parametrize("name", ["convert", "inspect"])
def test_a_listing_past_4_mib_arrives_whole(call, client, name, start_server, tmp_path):
    file = shutil.copytree(MODEL, tmp_path / "model") / "inference.json"
    graph = json.loads(file.read_text())
    operators = graph["program"]["regions"][0]["blocks"][0]["ops"]
    fetch = json.dumps(operators.pop())
    for number in range(6000):
        operators.append(json.loads(fetch))
        attributes = {each["N"]: each["AT"] for each in operators[-1]["A"]}
        attributes["name"]["D"], attributes["col"]["D"] = f"result_{number}_".ljust(900, "x"), number
        for result in operators[-1]["O"]:
            result["%"] = 1000 + number
    file.write_text(json.dumps(graph))
    code, text = call(client, start_server().address, call=name, model=file)
    assert code == 0 and len(text) > 4 << 20 and "result_5999_" in text


@every_client
@pytest.mark.parametrize("variable", ["grpc_proxy", "https_proxy", "http_proxy", "GRPC_ADDRESS_HTTP_PROXY"])
def test_no_web_proxy_sees_a_token(call, client, variable, start_server, tmp_path):
    (token := tmp_path / "token").write_text("secret\n")
    server = start_server(f"--token-file={token}")
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        environment = dict.fromkeys(["no_proxy", "no_grpc_proxy"], "p2o.invalid") | {
            variable: f"{'http://' if variable.islower() else ''}127.0.0.1:{proxy.getsockname()[1]}",
            "GRPC_ADDRESS_HTTP_PROXY_ENABLED_ADDRESSES": "127.0.0.0/8",
        }
        assert call(client, server.address, environment=environment, token_file=token)[0] == 0
        assert not select.select([proxy], [], [], 0)[0]


@pytest.mark.parametrize(
    ("host", "allowed"),
    [
        ("localhost", True),
        ("127.0.0.9", True),
        ("[::1]", True),
        ("localhost.invalid", False),
        ("192.0.2.1", False),
    ],
)
def test_the_example_sends_a_clear_token_only_to_loopback(call, host, allowed, tmp_path):
    # The file is missing, so no case gets as far as a socket.
    text = call(example, f"{host}:1", token_file=tmp_path / "none")[1]
    assert ("FileNotFoundError" if allowed else "would travel unencrypted") in text
