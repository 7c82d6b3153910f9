"""The check of the API against the last release, in a repository of its own."""

import shutil
import sys

import pytest
from programs import ROOT, output

sys.path.append(str(ROOT / "tools"))
from dev.compatibility import api_is_compatible
from dev.workspace import Failure


def record_release(repository, release):
    (repository / "pyproject.toml").write_text(f'[tool.p2o]\nlast-release = "{release}"\n')


def edit(repository, old, new):
    file = repository / "proto/p2o/v1/converter_service.proto"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


@pytest.fixture
def repository(tmp_path):
    shutil.copytree(ROOT / "proto", tmp_path / "proto")
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    git = "git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.com"
    for command in ("init", "add .", "commit --no-gpg-sign -m Release", "tag --no-sign v1"):
        output(*git, *command.split())
    record_release(tmp_path, "v1")
    return tmp_path


def test_a_new_field_passes(repository):
    edit(repository, "message FileInfo {", "message FileInfo { string owner = 99;")
    assert api_is_compatible(repository)


@pytest.mark.parametrize(
    ("old", "new"),
    [("int64 size = 2;", ""), ("int64 size = 2;", "int64 length = 2;"), ("stream InspectR", "InspectR")],
)
def test_a_breaking_change_fails(repository, old, new, capfd):
    edit(repository, old, new)
    assert not api_is_compatible(repository)
    assert "converter_service.proto" in capfd.readouterr().err


def test_a_release_that_git_lacks_is_an_error(repository):
    record_release(repository, "v2")
    with pytest.raises(Failure, match="git fetch"):
        api_is_compatible(repository)
