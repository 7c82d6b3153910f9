"""The Dockerfile, built by buildah on a base that is made here. Neither needs an image registry."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from programs import BIN, MODEL, ROOT, Server, attempt, children, local_conversion, output, running

ISOLATION = "--isolation=chroot"


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    """The command, with a store of its own."""
    store = tmp_path_factory.mktemp("images")
    yield "buildah", f"--root={store / 'root'}", f"--runroot={store / 'run'}", "--storage-driver=vfs"
    shutil.rmtree(store)


def conda_packages(cache):
    """Where the packages were unpacked. `./dev package` takes their licences from there."""
    records = [json.loads(file.read_text()) for file in cache.glob("env/conda-meta/*.json")]
    return {Path(record["extracted_package_dir"]).parent for record in records}


@pytest.fixture(scope="module")
def container(buildah):
    cache = Path(os.environ["P2O_CACHE"])
    files = cache / "bookworm.tar"
    if not files.exists():
        output("mmdebstrap", "--variant=minbase", "--format=tar", "bookworm", files.with_suffix(".part"))
        files.with_suffix(".part").rename(files)
    base = output(*buildah, "from", "scratch").strip()
    output(*buildah, "add", base, files, "/")
    output(*buildah, "commit", "--rm", base, "localhost/base")
    # This machine's toolchain and compiled objects stand in for those that a first build would make.
    shared = [f"--volume={folder}:{folder}" for folder in (cache, *conda_packages(cache))]
    shared.append(f"--build-arg=XDG_CACHE_HOME={cache.parent}")
    shared.append(f"--build-arg=LANG={os.environ.get('LANG', '')}")  # It is part of ccache's key.
    options = ISOLATION, "--pull-never", "--build-arg=BASE_IMAGE=localhost/base", "--tag=localhost/p2o"
    output(*buildah, "bud", *options, *shared, ROOT)
    return output(*buildah, "from", "--pull-never", "localhost/p2o").strip()


def server_under(process):
    while Path(f"/proc/{process}/comm").read_text().strip() != "p2o-server":
        (process,) = children(process)
    return process


def test_has_no_root_and_no_toolchain(buildah, container):
    assert output(*buildah, "run", ISOLATION, container, "id", "-u").strip() == "65532"
    assert attempt(*buildah, "run", ISOLATION, container, "touch", "/opt/p2o/bin/p2o-server").returncode != 0
    files = Path(output(*buildah, "mount", container).strip())
    tools = ["*cc", "*++", "clang*", "ld", "cmake", "python*", "git"]
    assert not [path for name in tools for path in files.glob(f"**/bin/{name}")]
    assert not (files / "src").exists()


def test_the_client_converts(buildah, container, tmp_path):
    convert = "p2o-client", "convert", "/model", "-o", "/tmp/out.onnx"
    output(*buildah, "run", ISOLATION, f"--volume={MODEL}:/model:ro", container, *convert)
    files = Path(output(*buildah, "mount", container).strip())
    assert (files / "tmp/out.onnx").read_bytes() == local_conversion(tmp_path)


@pytest.fixture
def entry_point(buildah, container):
    return json.loads(output(*buildah, "inspect", "--type=image", "localhost/p2o"))["OCIv1"]["config"][
        "Entrypoint"
    ]


def test_the_entry_point_does_not_start_unguarded(buildah, container, entry_point):
    # The spool's folder is missing, so that a server without the guard would still open no port.
    result = attempt(*buildah, "run", ISOLATION, container, *entry_point, "--spool-dir=/missing")
    assert result.returncode == 2 and "--allow-anonymous" in result.stderr


def test_the_entry_point_serves(buildah, container, entry_point, tmp_path):
    loopback = "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0"
    command = *buildah, "run", ISOLATION, container, *entry_point, *loopback
    with running(tmp_path / "log", *command) as process:
        server = Server(process, tmp_path / "log")
        output(BIN / "p2o-client", "convert", MODEL, "-o", tmp_path / "out.onnx", "--server", server.address)
        assert '"isolation":"process"' in server.log.read_text()
        os.kill(server_under(process.pid), signal.SIGTERM)  # buildah would not pass it on.
        assert process.wait() == 0
    assert (tmp_path / "out.onnx").read_bytes() == local_conversion(tmp_path)
