"""Which files a run replaces. The program and the package each keep these rules, and each other's records."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import p2o_client as p2o
from checkpoint_files import BERT, floats, write_tensors
from samples import FLUID, PDMODEL, PIR, QUANTIZED, files_under, large_model, run

MINE = b"the user's own\n" * 100
CONFIG = json.loads((BERT / "bert_config.json").read_text())
OTHER_CONFIG = CONFIG | {"hidden_dropout_prob": 0.25}
DATA = {"external_data": True}
CACHE = {"backend": "tensorrt"}
OTHER_CACHE = CACHE | {"tensorrt_version": "10.0"}


@pytest.fixture(autouse=True)
def models(leaves_no_temporary_files):
    """Their data files differ in nothing but the values."""
    for name, fraction in (("old", 0.25), ("new", 0.75)):
        large_model(name, 1, fraction).joinpath("inference.yml").write_text(f"name: {name}\n")
    Path("out").mkdir()


def contents(folder="out"):
    return {
        name: Path(folder, name).read_bytes() for name in files_under(folder) if Path(folder, name).is_file()
    }


def refused(reason, function, *arguments, **keywords):
    before = contents(".")
    with pytest.raises(p2o.InvalidInputError) as refusal:
        function(*arguments, **keywords)
    assert (refusal.value.reason, contents(".")) == (reason, before)
    return str(refusal.value)


def job(side_file, route, variant=0, **keywords):
    """Each variant gives another side file."""
    keywords |= route
    model = ("old", "new")[variant]
    match side_file:
        case "m.onnx.data":
            p2o.convert(model, "out/m.onnx", **DATA, **keywords)
        case "weights":
            p2o.convert(model, "out/m.onnx", **DATA, external_data_name="weights", **keywords)
        case "m.calibration.cache":
            p2o.convert(QUANTIZED, "out/m.onnx", **(CACHE, OTHER_CACHE)[variant], **keywords)
        case "named.cache":
            keywords |= (CACHE, OTHER_CACHE)[variant]
            p2o.convert(QUANTIZED, "out/m.onnx", calibration_file="out/named.cache", **keywords)
        case "m.ranges.json":
            p2o.convert(QUANTIZED, "out/m.onnx", backend="others", renames={"image": model}, **keywords)
        case "inference.yml":
            p2o.convert(model, "out/", **keywords)
        case "config.json":
            p2o.convert_checkpoint(BERT, "out/m.pt", bert_config=(CONFIG, OTHER_CONFIG)[variant], **keywords)


def main_file(side_file):
    [name] = set(files_under("out")) - {side_file}
    return Path("out", name)


every_side_file = pytest.mark.parametrize(
    "side_file",
    [
        "m.onnx.data",
        "weights",
        "m.calibration.cache",
        "named.cache",
        "m.ranges.json",
        "inference.yml",
        "config.json",
    ],
)


@every_side_file
def test_a_users_file_is_replaced_only_by_force(route, side_file):
    Path("out", side_file).write_bytes(MINE)
    message = refused("OUTPUT_EXISTS", job, side_file, route)
    assert side_file in message and "force" in message
    job(side_file, route, force=True)
    assert contents()[side_file] != MINE
    Path("out", side_file).write_bytes(MINE)  # An edit makes it the user's again.
    refused("OUTPUT_EXISTS", job, side_file, route)


@every_side_file
def test_a_result_replaces_its_own_files_and_keeps_their_modes(route, side_file):
    job(side_file, {"server": ""})
    first = contents()
    modes = {main_file(side_file): 0o600, Path("out", side_file): 0o464}
    for path, mode in modes.items():
        path.chmod(mode)
    job(side_file, route, 1)
    assert contents()[side_file] != first[side_file]
    job(side_file, {"server": ""})
    assert contents() == first
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes} == modes


@every_side_file
@pytest.mark.parametrize("keep", [os.rename, os.link, shutil.copy2])
def test_a_result_under_another_name_keeps_its_files(route, side_file, keep):
    job(side_file, route)
    keep(main_file(side_file), "out/kept.bak")
    assert "kept.bak" in refused("OUTPUT_EXISTS", job, side_file, route, 1)


@every_side_file
def test_the_same_bytes_are_never_in_the_way(route, side_file):
    job(side_file, route)
    first = contents()
    main_file(side_file).unlink()
    job(side_file, route)
    assert contents() == first


def test_data_needs_no_record(route):
    job("m.onnx.data", route)
    os.removexattr("out/m.onnx", "user.p2o.side_files")
    Path("out/latest.onnx").symlink_to("m.onnx")
    job("m.onnx.data", route, 1)
    shutil.copyfile("out/m.onnx", "out/copy")
    refused("OUTPUT_EXISTS", job, "m.onnx.data", route)


def test_stale_files_go_unless_they_are_anothers(route):
    p2o.convert("old", "out/", **DATA, **route)
    Path("out/inference.ranges.json").write_bytes(MINE)
    p2o.convert(QUANTIZED, "out/", **CACHE, **route)
    assert files_under("out") == ["inference.calibration.cache", "inference.onnx", "inference.ranges.json"]
    p2o.convert("old", "out/", **DATA, **route)
    shutil.copyfile("out/inference.onnx", "out/kept.onnx")
    Path("out/inference.yml").write_bytes(MINE)
    p2o.convert(PIR, "out/", force=True, **route)
    kept = ["inference.onnx.data", "inference.ranges.json", "inference.yml", "kept.onnx"]
    assert files_under("out") == ["inference.onnx", *kept]


def test_a_copy_that_has_become_an_input_stays(route):
    p2o.convert("old", "out/", **route)
    for name in ("inference.json", "inference.pdiparams"):
        shutil.copy(Path("old", name), "out")
    for output in ("out/inference.onnx", "out/", "out/"):
        p2o.convert("out", output, **DATA, **route)
        assert contents()["inference.yml"] == b"name: old\n"


def test_two_checkpoints_may_share_a_config_and_neither_changes_it(route):
    for output in ("out/a.pt", "out/b/"):
        p2o.convert_checkpoint(BERT, output, bert_config=CONFIG, **route)
    refused("OUTPUT_EXISTS", p2o.convert_checkpoint, BERT, "out/a.pt", bert_config=OTHER_CONFIG, **route)


def test_side_files_lie_beside_what_a_link_leads_to(route):
    Path("link.onnx").symlink_to("out/v1.onnx")
    for model in ("old", "new"):
        report = p2o.convert(model, "link.onnx", **DATA, **route)
        assert files_under("out") == ["v1.onnx", "v1.onnx.data"] and Path("link.onnx").is_symlink()
        assert report.artifacts[1].path == Path("out/v1.onnx.data").resolve()
    assert b"v1.onnx.data" in contents()["v1.onnx"]


@pytest.mark.parametrize("target", ["link", "absent/../link"])
def test_a_link_that_leads_to_itself_is_refused(route, target):
    Path("link").symlink_to(target)
    refused("UNWRITABLE_OUTPUT", p2o.convert, "old", "link", **route)


def test_side_files_of_a_name_that_is_not_utf8(route):
    output = os.fsdecode(b"out/#\xc4\xa3\xd0..onnx")
    for model in ("old", "new"):
        _, data = p2o.convert(model, output, **DATA, **route).artifacts
        assert data.path == Path("out/%23%C4%A3%D0.%2Eonnx.data") and data.path.is_file()


def test_a_link_at_a_side_files_name_is_not_written_through(route):
    Path("precious").write_bytes(MINE)
    Path("out/m.onnx.data").symlink_to("../precious")
    refused("OUTPUT_EXISTS", job, "m.onnx.data", route)
    job("m.onnx.data", route, force=True)
    assert Path("precious").read_bytes() == MINE and not Path("out/m.onnx.data").is_symlink()


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    "name",
    ["inference.json", "inference.pdiparams", "inference.pdiparams.info", "inference.yml", "scaler.pkl"],
)
def test_no_force_replaces_a_file_of_the_model(route, link, name):
    Path("old", name).touch()
    link(Path("old", name).resolve(), "out/link")
    keywords = {"params": "new/inference.pdiparams", "force": True, **route}
    refused("OUTPUT_IS_INPUT", p2o.convert, "old", "out/link", **keywords)
    refused(
        "OUTPUT_IS_INPUT", p2o.convert, "old", "out/m.onnx", **DATA, external_data_name="link", **keywords
    )


def test_no_force_replaces_a_weight_that_a_checkpoint_stands_in_for(route):
    shutil.copytree(FLUID, "fluid")
    refused("OUTPUT_IS_INPUT", p2o.convert, "fluid", "fluid/fc_0.w_0", weights=FLUID, force=True, **route)


def test_no_force_replaces_an_input_that_is_given_otherwise(route):
    weights = Path("old/inference.pdiparams")
    files = {"m.json": "old/inference.json", "m.pdiparams": weights}
    refused("OUTPUT_IS_INPUT", p2o.convert, files, weights, force=True, **route)
    with weights.open("rb") as file:
        refused(
            "OUTPUT_IS_INPUT", p2o.convert, "new/inference.json", weights, params=file, force=True, **route
        )
    os.link(write_tensors("out/in.safetensors", {"a": floats(1)}), "link.pt")
    for source in ("out", "out/in.safetensors"):
        refused("OUTPUT_IS_INPUT", p2o.convert_checkpoint, source, "link.pt", force=True, **route)
    refused("INVALID_OPTION", p2o.convert, "old", "out/m.onnx", force="False", **route)


def test_no_force_replaces_a_credential(server):
    Path("token").write_text("secret-enough-for-a-test\n")
    os.link("token", "out/link.pt")
    with p2o.Client(server, token_file="token") as client:
        refused("OUTPUT_IS_INPUT", client.convert, "old", "out/link.pt", force=True)
        refused(
            "OUTPUT_IS_INPUT", client.convert, "old", "m.onnx", **DATA, external_data_name="token", force=True
        )
        refused("OUTPUT_IS_INPUT", client.convert_checkpoint, BERT, "out/link.pt", force=True)
    for words in (
        ["convert", "old", "-o", "out/link.pt"],
        ["convert", QUANTIZED, "-o", "m.onnx", "--backend=tensorrt", "--calibration-file=token"],
        ["checkpoint", BERT, "-o", "out/link.pt"],
        ["-m", "old", "-s", "token"],
    ):
        result = run(*words, "--force", "--token-file=token", f"--server={server}")
        assert result.returncode == 1 and "the file of --token-file" in result.stderr
    assert Path("token").read_text() == contents()["link.pt"].decode() == "secret-enough-for-a-test\n"


def test_what_can_be_known_is_refused_before_the_conversion(route):
    keywords = {"input_shapes": {"absent": [1]}, **route}  # Only the conversion would find that.
    job("m.onnx.data", route)
    Path("out/m.onnx").rename("out/kept.onnx")
    refused("OUTPUT_EXISTS", p2o.convert, "new", "out/m.onnx", **DATA, **keywords)
    Path("out/inference.yml").write_bytes(MINE)
    refused("OUTPUT_EXISTS", p2o.convert, "new", "out/", **keywords)


def test_paddle2onnxs_defaults_follow_the_model():
    for name in ("old", "new"):
        p2o.export(name, "", f"out/{name}.onnx", **DATA)
    assert files_under("out") == ["new.onnx", "new.onnx.data", "old.onnx", "old.onnx.data"]
    keywords = {"external_file": "out/old.onnx.data", **DATA}
    for save_file in ("out/third.onnx", None):
        refused("OUTPUT_EXISTS", p2o.export, "new", "", save_file, **keywords)
    p2o.export("old", **keywords)
    p2o.export("new", **keywords, force=True)
    assert contents()["old.onnx.data"] == contents()["new.onnx.data"]
    shutil.copytree(PDMODEL, "model")
    keywords = {"external_file": "model/inference.pdiparams", "force": True, **DATA}
    refused("OUTPUT_IS_INPUT", p2o.export, "model/inference.pdmodel", **keywords)


# The package saves by itself only for a Client. This one ends just before the given step of that.
_KILLED = """
import os, sys, p2o_client
server, steps, is_plain = sys.argv[1], int(sys.argv[2]), sys.argv[3] == "True"
if is_plain:
    os.O_TMPFILE = os.O_DIRECTORY  # What a kernel without it sees.
    os.setxattr = lambda *_: None
def count(event, operands):
    global steps
    is_step = event in ("os.link", "os.rename", "os.remove") and ".p2o-" in str(operands)
    if is_step and (steps := steps - 1) < 0:
        os.kill(os.getpid(), 9)
sys.addaudithook(count)
p2o_client.Client(server).convert("new", "out/m.onnx", external_data=True)
"""


@pytest.mark.parametrize("is_plain", [False, True])
def test_after_a_kill_a_model_is_whole_and_the_next_run_tidies_up(server, is_plain):
    job("m.onnx.data", {"server": ""}, 1)
    fresh = contents()
    job("m.onnx.data", {"server": ""})
    old = contents()
    with p2o.Client(server) as client:
        for step in range(8):
            killed = subprocess.run([sys.executable, "-c", _KILLED, server, str(step), str(is_plain)])
            assert killed.returncode == -signal.SIGKILL
            visible = {name: data for name, data in contents().items() if not name.startswith(".")}
            assert "m.onnx" not in visible or visible in (old, fresh)
            job("m.onnx.data", {"server": client if step % 2 == is_plain else ""})
            assert contents() == old


@pytest.mark.parametrize("step", range(6))
def test_an_interrupt_leaves_the_old_result(server, monkeypatch, step):
    job("m.onnx.data", {"server": ""})
    old, rename, steps = contents(), Path.rename, iter(range(100))

    def interrupted(source, destination):
        if next(steps) == step:
            raise KeyboardInterrupt
        rename(source, destination)
        if next(steps) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with p2o.Client(server) as client, pytest.raises(KeyboardInterrupt):
        job("m.onnx.data", {"server": client}, 1)
    assert contents() == old


def test_the_package_syncs_only_a_replacement(server, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fsync", lambda _: seen.append(contents()))
    with p2o.Client(server) as client:
        job("m.onnx.data", {"server": client})
        old = contents()
        assert not seen
        job("m.onnx.data", {"server": client}, 1)
    assert seen[:2] == [old, old]


def test_a_killed_calls_scratch_folder_goes_with_the_next_call():
    script = "import os, p2o_client._sources as s\nwith s.scratch_folder(): os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", script])
    assert files_under(os.environ["TMPDIR"])
    p2o.convert(PIR)
    assert not files_under(os.environ["TMPDIR"])
