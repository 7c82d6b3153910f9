"""The nginx settings of docs/deployment.md in Debian's nginx, and what the clients say without them."""

import json
import re
import shutil
import socket
from contextlib import ExitStack, suppress

import pytest
from clients import package, program
from mortal_server import mortal
from programs import (
    MODEL,
    ROOT,
    eventually,
    free_address,
    local_conversion,
    make_certificate,
    running,
)

pytestmark = pytest.mark.parametrize("client", [program, package])
NGINX = shutil.which("nginx") or "/usr/sbin/nginx"
[SETTINGS] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)


def replaced(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


def is_listening(address):
    host, port = address.split(":")
    with suppress(ConnectionRefusedError), socket.create_connection((host, int(port))):
        return True


@pytest.fixture
def through_nginx(call, client, tmp_path):
    """Starts nginx, and gives a function that calls it. Only the page's addresses and paths are replaced."""
    with ExitStack() as stack:

        def start(first, second=None, changes=None):
            address = free_address()
            make_certificate(tmp_path / "tls.key", tmp_path / "tls.crt")
            local = {
                "listen 443": f"listen {address}",
                "/etc/p2o": str(tmp_path),
                "p2o-1.internal:50051": first,
                "p2o-2.internal:50051": second or first,
            }
            kinds = "client_body", "fastcgi", "proxy", "scgi", "uwsgi"
            folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
            http = f"access_log off; {folders}\n{replaced(SETTINGS, local | (changes or {}))}"
            settings = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {http} }}"
            (tmp_path / "nginx.conf").write_text(settings)
            command = NGINX, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"
            process = stack.enter_context(running(tmp_path / "nginx.log", *command))
            eventually(lambda: is_listening(address) or process.poll() is not None)
            assert process.poll() is None, (tmp_path / "nginx.log").read_text()
            return lambda **options: call(client, address, tls_ca=tmp_path / "tls.crt", **options)

        yield start


@pytest.fixture
def large_model(tmp_path):
    """The sample, with a graph file that is far past nginx's default of 1 MiB."""
    graph = shutil.copytree(MODEL, tmp_path / "large") / "inference.json"
    graph.write_text(graph.read_text() + " " * (20 << 20))
    return graph.parent


def test_a_large_upload_passes_with_its_token(through_nginx, start_server, large_model, tmp_path):
    (token := tmp_path / "token").write_text("secret\n")
    call = through_nginx(start_server(f"--token-file={token}").address)
    assert call(model=large_model, token_file=token)[0] == 0
    assert (tmp_path / "out/model.onnx").read_bytes() == local_conversion(tmp_path)
    assert call(call="inspect", model=large_model, token_file=token)[0] == 0
    assert "UNAUTHENTICATED" in call(model=large_model)[1]


def test_a_refusal_keeps_its_problems(through_nginx, start_server, tmp_path):
    graph = shutil.copytree(MODEL, tmp_path / "model") / "inference.json"
    model = json.loads(graph.read_text())
    operators = model["program"]["regions"][0]["blocks"][0]["ops"]
    for number, operator in enumerate(each for each in operators if each["#"].startswith("1.")):
        if operator["#"] not in ("1.data", "1.fetch"):
            operator["#"] = f"1.unknown_{number}_{'x' * 100}"
    graph.write_text(json.dumps(model))
    text = through_nginx(start_server().address)(model=graph.parent)[1]
    assert "UNSUPPORTED_OPERATOR" in text and len(text) > 4096  # nginx's default buffer for headers.


def test_a_server_that_is_down_is_passed_over(through_nginx, start_server):
    assert through_nginx(free_address(), start_server().address)()[0] == 0


@pytest.mark.parametrize("name", ["convert", "inspect"])
def test_one_dead_server_loses_nothing_and_two_end_the_call(through_nginx, start_server, name):
    with mortal(start_server(), "dies", None, "dies", "dies") as (address, calls):
        call = through_nginx(address)
        assert call(call=name)[0] == 0
        code, text = call(call=name)
    assert code != 0 and len(calls) == 4 and "TLS" not in text
    assert ("SERVER_LOST" if name == "convert" else "HTTP status 502") in text


# During an upload, the client learns either nginx's HTTP status or only that it reset the stream.
def test_too_large_a_request_names_the_setting(through_nginx, start_server, large_model):
    call = through_nginx(start_server().address, changes={"client_max_body_size 0;": ""})
    text = call(model=large_model)[1]
    assert "a proxy at" in text and "client_max_body_size" in text and "TLS" not in text


def test_a_missing_server_is_not_blamed_on_tls(through_nginx):
    text = through_nginx(free_address())()[1]
    assert "a proxy at" in text and "TLS" not in text


def test_status_413_is_not_retried(through_nginx, start_server):
    after_the_upload = "grpc_read_timeout 1s; error_page 504 = @late; } location @late { return 413;"
    with mortal(start_server(), "mute") as (address, calls):
        text = through_nginx(address, changes={"grpc_read_timeout 1h;": after_the_upload})()[1]
    assert "HTTP status 413" in text and "client_max_body_size" in text and len(calls) == 1


@pytest.mark.parametrize(("fate", "cause"), [("mute", "HTTP status 504"), ("hangs", "was cut")])
def test_a_timeout_is_not_blamed_on_tls(through_nginx, start_server, fate, cause):
    with mortal(start_server(), *[fate] * 5) as (address, _):
        text = through_nginx(address, changes={"grpc_read_timeout 1h;": "grpc_read_timeout 1s;"})()[1]
    assert cause in text and "timeouts" in text and "TLS" not in text
