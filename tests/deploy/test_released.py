"""Nothing that the last release named has gone."""

import shutil

import pytest
import yaml
from programs import BIN, CHART, output
from public_names import RELEASED, chart, flags_in, last_release, members, missing, public_names

RECORD = yaml.safe_load(RELEASED.read_text())
NAMES = RECORD["names"]


def test_the_record_is_of_the_last_release():
    assert (RECORD["version"], RECORD["release"]) == (1, last_release()), "run ./dev names"


def test_every_released_name_remains():
    gone = missing(NAMES, public_names())
    advice = f"Restore them, or take them out of {RELEASED.name} and give the upgrade step in CHANGELOG.md."
    assert not gone, "\n".join([*gone, advice])


def lost(present):
    return missing({scope: NAMES[scope] for scope in present}, present)


def test_a_renamed_flag_is_noticed_though_the_help_still_mentions_it():
    text = output(BIN / "p2o-client", "convert", "--help").replace("  --fp16  ", "  --half  ")
    assert "--fp16 " in text or "--fp16," in text
    assert lost({"flags of p2o-client convert": flags_in(text)}) == ["flags of p2o-client convert: --fp16"]


def test_a_renamed_helm_value_is_noticed(tmp_path):
    schema = shutil.copytree(CHART, tmp_path / "chart") / "values.schema.json"
    schema.write_text(schema.read_text().replace("spoolGiB", "diskGiB"))
    assert lost(dict(chart(schema.parent))) == ["Helm values: server.spoolGiB"]


@pytest.mark.parametrize(
    ("method", "gone"),
    [
        (lambda self, *, timeout=None, added=None: None, []),
        (lambda self, *, seconds=None: None, ["timeout", "timeout optional"]),
        (lambda self, *, timeout: None, ["timeout optional"]),
    ],
)
def test_a_changed_argument_is_noticed(method, gone):
    name = "p2o_client.Client.capabilities"
    assert lost(dict(members(name, method))) == [f"arguments of {name}: {each}" for each in gone]
