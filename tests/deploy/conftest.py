import os
import sys
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from clients import run_client
from programs import BIN, ROOT, Server, eventually, output, running

TOOLS = [
    "etcd=3.4.16",
    "grpcurl=1.9.3",
    "kubernetes-client=1.34.3",
    "kubernetes-helm=4.2.0",
    "kubernetes-server=1.34.3",
    "prometheus=2.34.0",
]


@pytest.fixture(scope="session")
def tools():
    """The folder of those programs, which are installed when first needed."""
    prefix = Path(os.environ["P2O_CACHE"], "deploy")
    output(ROOT / "tools/conda-environment", prefix, *TOOLS)
    return prefix / "bin"


@pytest.fixture(scope="session")
def stubs(tmp_path_factory):
    """The folder of the generated stubs."""
    folder = tmp_path_factory.mktemp("stubs")
    outputs = f"--python_out={folder}", f"--grpc_python_out={folder}"
    protos = (ROOT / "proto/p2o/v1").glob("*.proto")
    output(sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", *outputs, *protos)
    sys.path.append(str(folder))
    return folder


@pytest.fixture
def start_server(tmp_path):
    with ExitStack() as servers:

        def start(*flags):
            log = tmp_path / f"server-{len(list(tmp_path.glob('server-*')))}.log"
            loopback = "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"
            return Server(servers.enter_context(running(log, BIN / "p2o-server", *loopback, *flags)), log)

        yield start


@pytest.fixture
def call(stubs, tmp_path):
    """Runs one of clients.py. A conversion writes out/model.onnx."""
    return lambda client, address, **options: run_client(client, address, tmp_path / "out", stubs, **options)


@pytest.fixture
def slow_upload(stubs):
    """An upload that keeps moving, so that it holds a place in the queue and some of the spool."""
    import grpc
    from p2o.v1 import converter_service_pb2 as api
    from p2o.v1.converter_service_pb2_grpc import ConverterServiceStub

    @contextmanager
    def hold(server, megabytes=0):
        done = threading.Event()
        size, step = (megabytes + 8) * 10**6, 8000

        def requests():
            yield api.InspectRequest(header={"files": [{"name": "model.json", "size": size}]})
            for offset in range(0, size, step):
                if offset > megabytes * 10**6 and done.wait(0.1):
                    return
                yield api.InspectRequest(
                    chunk={"file_name": "model.json", "offset": offset, "data": bytes(step)}
                )

        with grpc.insecure_channel(server.address) as channel:
            call = ConverterServiceStub(channel).Inspect.future(requests())
            try:
                eventually(lambda: server.metric("p2o_queue_length") == 1)
                yield
            finally:
                call.cancel()
                done.set()

    return hold
