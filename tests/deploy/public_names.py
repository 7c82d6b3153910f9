"""Gathers the names on which users' programs rely, by asking the built programs and the package.

`./dev names` runs this to write released_names.yaml.
"""

import dataclasses
import importlib
import inspect
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import tomllib
import yaml
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from programs import BIN, CHART, MODEL, ROOT, Server, attempt, open_url, output, running

RELEASED = Path(__file__).with_name("released_names.yaml")
PACKAGE = ROOT / "client/python"


def last_release():
    return tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["p2o"]["last-release"]


def flags_in(help_text):
    """Only those that head a row, and not those that a description or an example mentions."""
    rows = re.findall(
        r"^ {2,12}(-[\w-]+(?: [A-Z_]+)?(?:, +-[\w-]+)*)", help_text.split("Examples:")[0], re.MULTILINE
    )
    return {flag for row in rows for flag in re.findall(r"-[\w-]+", row)}


def command_lines(folder):
    (folder / "paddle2onnx").symlink_to(BIN / "p2o-client")
    commands = {name: [BIN / name] for name in ("p2o-client", "p2o-server")}
    commands["paddle2onnx"] = [folder / "paddle2onnx"]
    commands["export_nlp"] = [sys.executable, "-m", "p2o_client.export_nlp"]
    for name in re.findall(r"^  (\w+)  ", output(BIN / "p2o-client", "--help"), re.MULTILINE):
        commands[f"p2o-client {name}"] = [BIN / "p2o-client", name]
    for name, command in commands.items():
        text = output(*command, "--help", env=os.environ | {"PYTHONPATH": str(PACKAGE)})
        yield f"flags of {name}", flags_in(text)
        yield f"variables of {name}", set(re.findall(r"Env:(\w+)", text))
    source = "".join(path.read_text() for path in PACKAGE.rglob("*.py"))
    yield "variables of p2o_client", set(re.findall(r'environ\S*"(P2O_\w+)"', source))


def messages(folder):
    """--json prints these, so their fields are its keys and their enums its values."""
    sources = *(ROOT / "proto/p2o").rglob("*.proto"), ROOT / "client/verify/verification.proto"
    protoc = sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", f"-I{ROOT / 'client'}"
    output(*protoc, f"-o{folder / 'descriptors'}", *sources)
    for file in FileDescriptorSet.FromString((folder / "descriptors").read_bytes()).file:
        for message in file.message_type:
            yield f"fields of {message.name}", {field.name for field in message.field}
        for enum in file.enum_type:
            yield f"values of {enum.name}", {value.name for value in enum.value}


def printed_json(folder):
    runs = {
        "convert": ["convert", MODEL, "-o", folder / "model.onnx"],
        "inspect": ["inspect", MODEL],
        "a failure": ["inspect", folder / "missing"],
    }
    for name, words in runs.items():
        yield f"JSON keys of {name}", set(json.loads(attempt(BIN / "p2o-client", *words, "--json").stdout))


def server(folder):
    log = folder / "log"
    with running(log, BIN / "p2o-server", "--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0") as process:
        started = Server(process, log)
        graph = shutil.copytree(MODEL, folder / "refused") / "inference.json"
        graph.write_text(graph.read_text().replace("1.relu", "1.unknown"))
        for model in (MODEL, graph):
            attempt(
                BIN / "p2o-client",
                "convert",
                model,
                "-o",
                folder / "served.onnx",
                "--server",
                started.address,
            )
        text = open_url(f"http://{started.bound('metrics_listen')}/metrics").read().decode()
        process.terminate()
        process.wait()
    metrics = {f"{name} {kind}" for name, kind in re.findall(r"^# TYPE (p2o_\w+) (\w+)", text, re.MULTILINE)}
    for name, labels in re.findall(r"^(p2o_\w+){(.*)}", text, re.MULTILINE):
        metrics |= {f"{name} by {label}" for label in re.findall(r'(\w+)="', labels) if label != "le"}
    yield "metrics", metrics
    lines = map(json.loads, log.read_text().splitlines())
    events = "serving", "request", "draining", "stopped"  # The others depend on the machine.
    yield (
        "JSON keys of the log",
        {f"{line['event']}.{key}" for line in lines if line["event"] in events for key in line},
    )


def value_paths(schema, prefix=""):
    for name, inner in schema.get("properties", {}).items():
        yield prefix + name
        yield from value_paths(inner, f"{prefix}{name}.")


def chart(folder=CHART):
    yield "Helm values", set(value_paths(json.loads((folder / "values.schema.json").read_text())))
    yield "alerts", set(re.findall(r"alert: (\w+)", (folder / "files/alerts.yaml").read_text()))


def parameters(function):
    """A caller may rely on an argument's name, on its position, and on its having a default."""
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield "*" if each.kind == each.VAR_POSITIONAL else "**"
            continue
        if each.kind != each.POSITIONAL_ONLY:
            yield each.name
        if each.kind != each.KEYWORD_ONLY:
            yield f"{each.name} at {position}"
        if each.default is not each.empty:
            yield f"{each.name} optional"


def members(name, value):
    if inspect.isfunction(value):
        yield f"arguments of {name}", set(parameters(value))
    if not inspect.isclass(value):
        return
    ours = [each for each in value.__mro__ if each.__module__.startswith("p2o_client")]
    attributes = {key: inner for each in reversed(ours) for key, inner in vars(each).items()}
    public = {*attributes, *(key for each in ours for key in inspect.get_annotations(each))}
    public.update(*(re.findall(r"self\.(\w+) = ", inspect.getsource(each)) for each in ours))
    bases = {f"is {each.__name__}" for each in ours[1:] if not each.__name__.startswith("_")}
    yield (
        f"members of {name}",
        {key for key in public if not key.startswith("_") or key == "__enter__"} | bases,
    )
    for key, inner in attributes.items():
        # Users read results, and do not construct them.
        if not key.startswith("_") or (key == "__init__" and not dataclasses.is_dataclass(value)):
            yield from members(f"{name}.{key}", inner)


def python_package():
    sys.path.insert(0, str(PACKAGE))
    for module in map(importlib.import_module, ["p2o_client", "p2o_client.command"]):
        present = {name for name in module.__all__ if hasattr(module, name)}
        yield f"names of {module.__name__}", present
        for name in present:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))


def public_names():
    with tempfile.TemporaryDirectory() as scratch:
        parts = [part(Path(scratch)) for part in (command_lines, messages, printed_json, server)]
        return {
            scope: names for part in (*parts, chart(), python_package()) for scope, names in part if names
        }


def missing(released, present):
    return sorted(
        f"{scope}: {name}" for scope in released for name in set(released[scope]) - present.get(scope, set())
    )


if __name__ == "__main__":
    names = {scope: sorted(each) for scope, each in sorted(public_names().items())}
    record = {"version": 1, "release": last_release(), "names": names}
    text = yaml.safe_dump(record, default_flow_style=None, sort_keys=False, width=100)
    RELEASED.write_text(
        f"# What the last release lets users rely on. `./dev names` writes it at each release.\n{text}"
    )
