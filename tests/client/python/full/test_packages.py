"""What `./dev package` makes, as a user unpacks or installs it."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from installing import CONDA, call, clean_variables, install
from samples import PIR, ROOT, native_bytes, run

PACKAGES = Path(os.environ["P2O_PACKAGES"])
[TARBALL], [WHEEL], [PURE_WHEEL] = (PACKAGES.glob(name) for name in ("*.tar.gz", "*x86_64.whl", "*any.whl"))
ONE_CALL = """
import paddle, p2o_client
layer = paddle.nn.Sequential(paddle.nn.Conv2D(3, 4, 3), paddle.nn.BatchNorm2D(4), paddle.nn.Hardswish())
spec = [paddle.static.InputSpec([None, 3, None, None], "float32", "image")]
report = p2o_client.convert(layer, "layer.onnx", input_spec=spec, verify=True)
print(paddle.__version__, p2o_client.__file__, len(report.verification.outputs))
p2o_client.record(layer, "io.npz", input_spec=spec)
"""


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("moved 到 here")
    call("tar", "-xzf", TARBALL, "-C", folder, "--strip-components=1")
    return folder


def loaded_libraries(*command):
    """Those that are not glibc's."""
    paths = re.findall(r"calling init: (.+)", call(*command, LD_DEBUG="libs").stderr)
    return [
        Path(path).resolve()
        for path in paths
        if not re.search(r"/(lib(c|m|dl|rt|pthread)\.so|ld-linux)", path)
    ]


def test_the_tarball_runs_from_anywhere(unpacked, start_server):
    with start_server(program=unpacked / "bin/p2o-server", env=clean_variables()) as server:
        command = unpacked / "bin/paddle2onnx", "-m", PIR, "-s", "out.onnx", "--server", server
        assert {path.parent for path in loaded_libraries(*command)} == {unpacked / "lib"}
    assert Path("out.onnx").read_bytes() == native_bytes(PIR, "--opset=9")


def test_only_a_call_to_a_server_needs_the_module(unpacked, server):
    copy = Path(shutil.copytree(unpacked, "copy", symlinks=True)).resolve()
    (copy / "lib/libp2o_remote.so").unlink()
    words = "convert", PIR, "-o", "out.onnx"
    result = run(*words, "--server", server, program=copy / "bin/p2o-client")
    assert result.returncode == 3
    assert "libp2o_remote.so" in result.stderr
    assert run(*words, program=copy / "bin/p2o-client").returncode == 0


def test_the_onnx_runtime_is_that_which_judges_the_oracle(unpacked):
    [version] = re.findall(
        r'^onnxruntime = .*"onnxruntime==([\d.]+)"', (ROOT / "pyproject.toml").read_text(), re.M
    )
    assert f"onnxruntime {version}: MIT" in (unpacked / "licenses/THIRD-PARTY.txt").read_text()
    assert f"VERS_{version}".encode() in (unpacked / "lib/libonnxruntime.so.1").read_bytes()


def test_no_file_names_this_machine(unpacked):
    for path in filter(Path.is_file, unpacked.rglob("*")):
        assert not [text for text in (CONDA, str(ROOT)) if text.encode() in path.read_bytes()], path


def test_licences_are_included(unpacked):
    listed = re.findall(r"^(\S+) \S+: ", (unpacked / "licenses/THIRD-PARTY.txt").read_text(), re.MULTILINE)
    assert {"cli11", "libarchive", "libgrpc", "libhwy", "libonnx", "libstdcxx", "mimalloc"} <= set(listed)
    assert {"onnxruntime", "openssl"} <= set(listed)
    assert all(any((unpacked / "licenses" / name).iterdir()) for name in listed)
    in_tarball = {
        str(path.relative_to(unpacked)) for path in unpacked.glob("licenses/**/*") if path.is_file()
    }
    assert in_tarball <= {
        name.removeprefix("p2o_client/_bundle/") for name in zipfile.ZipFile(WHEEL).namelist()
    }


def test_the_platform_tag_is_the_newest_glibc_that_auditwheel_finds():
    # Its own verdict is higher, as it takes the bundled libstdc++ for the system's.
    auditwheel = Path(os.environ["P2O_ENV_PACKAGE"], "auditwheel")
    listing = call(auditwheel, "show", WHEEL).stdout
    newest = max(map(int, re.findall(r"'GLIBC_2\.(\d+)", listing)))
    assert WHEEL.stem.endswith(f"-manylinux_2_{newest}_x86_64")


def test_nothing_asks_for_more_than_the_first_x86_64(unpacked):
    files = [path for path in [*unpacked.glob("bin/*"), *unpacked.glob("lib/*")] if path.is_file()]
    notes = subprocess.run(["readelf", "--notes", *files], capture_output=True, text=True, check=True).stdout
    assert "p2o-client" in notes
    assert not re.findall(r"ISA needed:.*x86-64-v\d", notes)


def test_the_wheel_has_both_programs(start_server):
    tools = install(WHEEL, "my venv")
    assert re.findall(r"^[\w-]+", call(tools / "pip", "freeze").stdout, re.MULTILINE) == ["p2o-client"]
    Path("paddle2onnx").symlink_to(tools / "p2o-client")
    assert "--input_shape_dict" in call("./paddle2onnx").stdout
    with start_server(program=tools / "p2o-server", env=clean_variables()) as server:
        call(tools / "p2o-client", "convert", PIR, "-o", "out.onnx", "--server", server)
    assert Path("out.onnx").read_bytes() == native_bytes(PIR)


@pytest.mark.parametrize(("group", "version"), [("PADDLE2", "2.6.2"), ("PADDLE3", "3.3.1")])
def test_a_layer_becomes_a_verified_file_in_one_call(group, version):
    paddle = Path(os.environ[f"P2O_ENV_{group}"])
    tools = install(WHEEL, "venv", paddle / "python")
    [site], [paddles_site] = (each.parent.glob("lib/*/site-packages") for each in (tools, paddle))
    (site / "paddle.pth").write_text(str(paddles_site))  # Saves installing Paddle once more.
    Path("one_call.py").write_text(ONE_CALL)
    printed = call(tools / "python", "one_call.py").stdout.split()
    assert printed[-3:] == [version, str(site / "p2o_client/__init__.py"), "2"]
    bundle = site / "p2o_client/_bundle"
    libraries = loaded_libraries(bundle / "bin/p2o-client", "verify", "layer.onnx", "--against", "io.npz")
    assert bundle / "lib/libonnxruntime.so.1" in libraries
    assert {path.parent for path in libraries} == {bundle / "lib"}


def test_the_pure_wheel_calls_a_server(server):
    names = zipfile.ZipFile(PURE_WHEEL).namelist()
    assert "p2o_client/py.typed" in names and not [name for name in names if "_bundle" in name]
    tools = install(f"{PURE_WHEEL}[remote]", "venv")
    assert not (tools / "p2o-client").exists()
    script = f"import p2o_client; p2o_client.export({str(PIR)!r}, None, 'out.onnx')"
    call(tools / "python", "-c", script, P2O_SERVER=server, PATH="")
    assert Path("out.onnx").read_bytes() == native_bytes(PIR, "--opset=7")
