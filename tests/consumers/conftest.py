"""`./dev test --consumers` runs each module in its consumer's environment, with the P2O_ variables."""

import os
import socket
import subprocess
import tarfile

import pytest

pytest.register_assert_rewrite("models")

import models  # noqa: E402


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """RapidOCR and PaddleX download what a model lacks, which would hide the lack."""

    def refuse(*arguments, **_):
        pytest.fail(f"the consumer went to the network: {arguments}")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)


@pytest.fixture(autouse=True)
def scratch_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def downloads():
    """Our small models, packed as those that the tutorial downloads."""
    for kind in ("det", "rec"):
        with tarfile.open(f"PP-OCRv5_mobile_{kind}_infer.tar", "w") as archive:
            archive.add(models.load(f"small-{kind}").folder, f"PP-OCRv5_mobile_{kind}_infer")


@pytest.fixture
def model(request):
    return models.load(request.param)


@pytest.fixture
def convert(model, tmp_path):
    """Converts the model into a folder with these flags, and gives the ONNX file's path."""

    def run(*flags):
        folder = tmp_path / "onnx"
        subprocess.run(
            [os.environ["P2O_CLIENT"], "convert", model.folder, "-o", f"{folder}/", *flags], check=True
        )
        return folder / "inference.onnx"

    return run


@pytest.fixture
def complaints(model):
    """Converts the model into model.onnx with these flags. Gives the exit code, and what the client said."""

    def run(*flags):
        command = [os.environ["P2O_CLIENT"], "convert", model.folder, "-o", "model.onnx", *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        return result.returncode, " ".join(result.stderr.split())

    return run
