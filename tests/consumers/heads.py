"""The manual's recipe that cuts PP-YOLOE at its heads."""

import json
import os
import subprocess

import numpy as np

from manual import blocks
from models import SHARED

RECIPE = "accelerators.md", "PP-YOLOE at its heads"


def find_heads(model):
    command = [os.environ["P2O_CLIENT"], "inspect", model.folder, "--tensors", "--json"]
    tensors = [each["tensor"] for each in json.loads(subprocess.check_output(command))["tensors"]]
    last = {tuple(int(axis.get("size", -1)) for axis in each["shape"][1:]): each["name"] for each in tensors}
    sides = [model.inputs["image"].shape[2] // stride for stride in (32, 16, 8)]
    return ",".join(last[channels, side, side] for side in sides for channels in (68, 80))


def seeded_anchors(recipe):
    """The suite's PP-YOLOE has random numbers even for these."""
    from model_suite.weights import make_tensor

    specs = {spec["name"]: spec for spec in json.loads(recipe.read_text())["tensors"]}
    return make_tensor(specs["eager_tmp_0"]), make_tensor(specs["eager_tmp_1"])


def cut_and_decode(model, convert, run):
    """Gives `boxes` and `scores` as `--nms none` does. `run` takes the ONNX file and the image."""
    names, code = find_heads(model), {}
    exec(*blocks(*RECIPE, "python"), code)
    heads = run(convert("--backend=rknn", model.fixed_shapes[0], f"--outputs={names}"), model.inputs["image"])
    anchors = code["anchors"](heads)
    if model.folder.name == "pir-ppyoloe-plus-s":
        assert f"--outputs {names}\n" in blocks(*RECIPE, "sh")[0]
        anchors = seeded_anchors(SHARED / "models" / model.folder.name / "weights.json")
    boxes, scores = code["decode"](heads, *anchors)
    return boxes[None] / np.tile(model.inputs["scale_factor"][0, ::-1], 2), scores[None]
