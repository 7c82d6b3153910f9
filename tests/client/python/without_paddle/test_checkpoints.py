"""Checkpoints through the program, the program and a server, and the pure-Python client."""

import json
import pickle
import shutil
import struct
import zipfile
from pathlib import Path

import pytest

import p2o_client
from checkpoint_files import BERT, CHECKPOINTS, all_samples, floats, read_tensors, write_tensors
from p2o_client import InvalidInputError, UnsupportedError
from samples import FLUID, PDMODEL, PIR, ROOT, files_under, native_bytes, run

TENSORFLOW = CHECKPOINTS / "tensorflow"
STEPS = CHECKPOINTS / "steps"
CONFIG = BERT / "bert_config.json"
CNN_WEIGHTS = ROOT / "tests/data/tiny-cnn.pdparams"


@pytest.fixture(params=["here", "server", "client"])
def where(request, server):
    if request.param != "client":
        yield server if request.param == "server" else ""
        return
    with p2o_client.Client(server) as client:
        yield client


def converted(source, **options):
    report = p2o_client.convert_checkpoint(source, "out/model.safetensors", **options)
    return read_tensors("out/model.safetensors"), report


def refusal(source, output="out/model.safetensors", **options):
    before = files_under()
    with pytest.raises((InvalidInputError, UnsupportedError)) as caught:
        p2o_client.convert_checkpoint(source, output, **options)
    assert files_under() == before
    return caught.value


def reason(source, output="out/model.safetensors", **options):
    return refusal(source, output, **options).problems[0].reason


@pytest.mark.parametrize(
    ("source", "expected"), all_samples().items(), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_every_sample_is_read_bit_for_bit(source, expected, where):
    assert converted(source, keep_optimizer=True, server=where)[0] == read_tensors(expected)


@pytest.mark.parametrize(
    "name", ["", "model.ckpt-7", "model.ckpt-7.index", "model.ckpt-7.data-00001-of-00002", "checkpoint"]
)
def test_any_part_names_a_tensorflow_checkpoint(name, where):
    tensors, report = converted(TENSORFLOW / name, server=where)
    assert (report.contents.format, report.contents.path) == ("tensorflow", "model.ckpt-7.index")
    counters = dict.fromkeys(["global_step", "scalar/Adam", "scalar/Adam_1"], "optimizer_state")
    assert report.contents.dropped == {"text": "not_numeric", **counters}
    assert tensors.keys() == read_tensors(CHECKPOINTS / "tensorflow.expected").keys() - counters.keys()


def test_the_latest_step_is_taken_by_number_and_schedules_are_skipped(where):
    steps = Path(shutil.copytree(STEPS, "steps"))
    (steps / "checkpoint_step10.model/optimizers").mkdir()
    (steps / "checkpoint_step10.model/optimizers/AdamOptimizer_0").write_bytes(pickle.dumps(Path()))
    (steps / "checkpoint_step10.model/.DS_Store").write_bytes(b"\0\0\0\1Bud1")
    tensors, report = converted(steps, server=where)
    assert [(each.reason, "10" in each.message) for each in report.warnings] == [("LATEST_STEP", True)]
    assert report.contents.dropped["optimizers/AdamOptimizer_0"] == "not_a_tensor"
    assert report.contents.dropped["@LR_DECAY_COUNTER@"] == "optimizer_state"
    weights = ["batch_norm_0.b_0", *(f"batch_norm_0.w_{n}" for n in range(3))]
    assert sorted(tensors) == [*weights, "net/Encoder_0/FC_0.b_0", "net/Encoder_0/FC_0.w_0"]


@pytest.mark.parametrize("output", ["new/folder/", "model.pdparams", "Model.SafeTensors"])
def test_what_is_written_reads_back(output, where):
    report = p2o_client.convert_checkpoint(TENSORFLOW, output, server=where)
    assert all(artifact.path.stat().st_size == artifact.size for artifact in report.artifacts)
    assert converted(output)[0] == converted(TENSORFLOW)[0]


def test_a_folder_has_paddles_own_bytes(where):
    step = STEPS / "checkpoint_step10.model"
    p2o_client.convert_checkpoint(step, "copy", keep_optimizer=True, server=where)
    assert files_under("copy") == files_under(step)
    for name in files_under(step):
        assert (step / name).is_dir() or Path("copy", name).read_bytes() == (step / name).read_bytes()


def test_a_pytorch_file_is_a_sound_zip_with_aligned_members(where):
    p2o_client.convert_checkpoint(TENSORFLOW, "model.pt", server=where)
    data = Path("model.pt").read_bytes()
    with zipfile.ZipFile("model.pt") as archive:
        assert archive.testzip() is None
        for member in archive.infolist():
            lengths = struct.unpack_from("<2H", data, member.header_offset + 26)
            assert (member.header_offset + 30 + sum(lengths)) % 64 == 0


def test_a_folder_is_only_ever_new(where):
    Path("empty").mkdir()
    assert reason(TENSORFLOW, "empty/", server=where) == "OUTPUT_EXISTS"


@pytest.mark.parametrize(
    "name", ["/outside", "../outside", "a/../../outside", "a//b", "./a", "a\\b", "x" * 300]
)
def test_a_name_never_leads_out_of_the_folder(name, where):
    source = write_tensors("in.safetensors", {name: floats(1)})
    assert reason(source, "deep/folder/", server=where) == "UNSAFE_NAME"


def test_names_that_collide(where):
    source = write_tensors("in.safetensors", {"a": floats(1), "a/b": floats(2), "m.a": floats(3)})
    assert reason(source, "folder/", server=where) == "NAMES_COLLIDE"
    assert reason(source, strip_prefix="m.", server=where) == "NAMES_COLLIDE"
    assert reason(source, renames={"a/b": "a"}, server=where) == "NAMES_COLLIDE"


def test_the_source_is_never_replaced(where):
    source = write_tensors("in.safetensors", {"a": floats(1)})
    for given in (source, "."):
        assert reason(given, source, fp16=True, server=where) == "OUTPUT_IS_INPUT"
    assert read_tensors(source) == {"a": floats(1)}


def test_edits(where):
    steps = ("I64", [], bytes(8))
    source = {"net.a": floats(1.5, 65510, 1e-9), "net.b": floats(2), "net.n": steps, "other": floats(3)}
    options = {"only": ["net.*"], "strip_prefix": "net", "renames": {"a": "b", "net.b": "a"}, "fp16": True}
    tensors, report = converted(write_tensors("in.safetensors", source).read_bytes(), server=where, **options)
    halves = {"b": ("F16", [3], struct.pack("<3e", 1.5, 65504, 0)), "a": ("F16", [1], struct.pack("<e", 2))}
    assert tensors == {**halves, "n": steps}
    assert (report.fp16.clamped_elements, report.fp16.flushed_elements) == (0, 1)
    assert report.contents.dropped == {"other": "not_selected"}


def test_a_tensor_that_float16_cannot_hold_stays_as_it_is():
    source = {"large": floats(1, 1e9), "small": floats(1e-9, 0), "usual": floats(1)}
    tensors, report = converted(write_tensors("in.safetensors", source), fp16=True)
    assert tensors == {**source, "usual": ("F16", [1], struct.pack("<e", 1))}
    assert (report.fp16.float32_nodes, report.warnings[0].reason) == (2, "KEPT_IN_FLOAT32")


@pytest.mark.parametrize(
    "options", [{"only": "by_row"}, {"renames": {"by_row": "x"}}, {"strip_prefix": "by_row."}]
)
def test_an_edit_that_does_nothing_gets_the_nearest_names(options):
    assert '"by_rows"' in refusal(TENSORFLOW, **options).problems[0].remedy


def test_a_prefix_is_a_whole_part_where_it_can_be():
    source = write_tensors("in.safetensors", {"bert.a": floats(1), "bert_head.a": floats(2)})
    assert list(converted(source, strip_prefix="bert")[0]) == ["a", "bert_head.a"]
    assert list(converted(source, strip_prefix="bert_")[0]) == ["bert.a", "head.a"]


def test_optimizer_state_is_told_from_weights_with_like_names():
    value = "/.ATTRIBUTES/VARIABLE_VALUE"
    weights = ["Adam", "bn/Momentum", "optimizer.weight", "pool_moment1_0", "w", "fc.w_0"]
    weights += [f"{owner}/_trainable_variables/0{value}" for owner in ("optimizer", "net/trainer")]
    state = ["w/Adam_1", "w/AdagradDA", "w_velocity_0", "fc.w_0_mu_product_0", "learning_rate_0"]
    state += [f"net/trainer/{name}{value}" for name in ("_iterations", "_variables/2")]
    state += [f"optimizer/beta_1{value}", f"w/.OPTIMIZER_SLOT/optimizer/m{value}"]
    tensors = dict.fromkeys(weights + state, floats(1)) | {"meta/learning_rate": floats(1, 2)}
    source = write_tensors("in.safetensors", tensors)
    assert list(converted(source)[1].contents.dropped) == state
    narrowed, _ = converted(source, keep_optimizer=True, fp16=True)
    assert [name for name, tensor in narrowed.items() if tensor[0] == "F32"] == state


VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"


@pytest.mark.parametrize(
    "names",
    [
        ["encoder", "encoder_linear_0", "encoder_linear_1", "pos", "pos_y_0", "pos_d_0"],
        ["attn.w_q_linear_0", "rnn.w_ih_m_0", "gate.b_in_velocity_0"],
        ["joint", "joint_velocity_0", "pool", "pool_moment1_0"],
        ["learning_rate", "inner/learning_rate", "inner/learning_rate_3", "net/global_step"],
        [f"opt/{name}{VALUE}" for name in ("decoder/kernel", "temperature")],
        [f"optimizer/dense/kernel{VALUE}"],
        [f"net/{name}{VALUE}" for name in ("_iterations", "scale", "_layers/0/kernel")],
    ],
)
def test_a_weight_is_not_dropped_for_its_name(names):
    source = write_tensors("in.safetensors", dict.fromkeys(names, floats(1)))
    assert list(converted(source)[0]) == names


def test_a_slot_has_its_weights_shape_and_a_weight_may_be_a_learning_rate():
    tensors = {"learning_rate": floats(1), "learning_rate/Adam": floats(2)}
    tensors |= {"bn": floats(1, 2), "bn/Momentum": floats(1)}
    assert list(converted(write_tensors("in.safetensors", tensors))[1].contents.dropped) == [
        "learning_rate/Adam"
    ]


def test_a_changed_byte_fails_its_checksum(where):
    for part in ("model.ckpt-7.index", "model.ckpt-7.data-00000-of-00001"):
        file = Path(shutil.copytree(BERT, part), part)
        data = bytearray(file.read_bytes())
        data[100] ^= 1
        file.write_bytes(data)
        assert "checksum" in refusal(file.parent, server=where).problems[0].message


def test_missing_parts_are_named():
    folder = Path(shutil.copytree(TENSORFLOW, "copy"))
    (folder / "model.ckpt-7.data-00001-of-00002").unlink()
    assert "model.ckpt-7.data-00001-of-00002" in str(refusal(folder))
    (folder / "model.ckpt-7.index").unlink()
    assert reason(folder) == reason(folder / "model.ckpt-7") == "MISSING_INDEX"
    variables = Path(shutil.copytree(STEPS / "checkpoint_step9.model", "variables"))
    for start, expected in (
        (b"", "EMPTY_FILE"),
        (bytes(10), "UNRECOGNIZED_FILE"),
        (b"<html>Gone", "WEB_PAGE"),
    ):
        (variables / "word_embedding").write_bytes(start)
        assert reason(variables) == expected


@pytest.mark.parametrize(
    "data",
    [
        pickle.dumps({1: 0, "1": 0}),
        pickle.dumps({"step": 1 << 4000}),
        pickle.dumps(json.loads('{"a":' * 20 + "0" + "}" * 20)),
    ],
)
def test_a_pickle_that_paddle_loads_is_not_called_damaged(data):
    Path("odd.pdparams").write_bytes(data)
    assert reason("odd.pdparams") == "UNSUPPORTED_CHECKPOINT"


def test_safetensors_shards_are_joined(where):
    Path("hub").mkdir()
    write_tensors("hub/model-00001-of-00002.safetensors", {"a": floats(1)})
    assert reason("hub", server=where) == "MISSING_WEIGHTS"
    write_tensors("hub/model-00002-of-00002.safetensors", {"b": floats(2)})
    assert converted("hub", server=where)[0] == {"a": floats(1), "b": floats(2)}
    assert reason("hub", "hub/model-00002-of-00002.safetensors", server=where) == "OUTPUT_IS_INPUT"


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_pickle_that_calls_anything_else_is_refused_by_name(protocol, where):
    class Touch:
        def __reduce__(self):
            return open, (str(Path("touched").resolve()), "w")

    problem = refusal(pickle.dumps({"w": Touch()}, protocol), server=where).problems[0]
    assert (problem.reason, "io.open" in problem.message) == ("UNSAFE_PICKLE", True)


def test_what_is_no_checkpoint():
    assert reason(PDMODEL) == "NO_CHECKPOINT"
    assert reason(PDMODEL / "inference.pdmodel") == "NOT_A_CHECKPOINT"
    assert reason(PDMODEL / "inference.pdiparams") == "UNSUPPORTED_CHECKPOINT"
    assert reason(CHECKPOINTS) == "SEVERAL_CHECKPOINTS"
    assert reason("absent") == "PATH_NOT_FOUND"
    assert reason(TENSORFLOW, "model.onnx") == "USAGE"


@pytest.mark.parametrize(
    "source", [STEPS, TENSORFLOW, CHECKPOINTS / "protocol4.pdparams"], ids=lambda path: path.name
)
def test_inspect_lists_names_types_and_shapes(source, where):
    expected = read_tensors(f"{source}.expected")
    inspection = p2o_client.inspect(source, server=where)
    assert {each.name: list(each.shape) for each in inspection.checkpoint.tensors} == {
        name: shape for name, (_, shape, _) in expected.items()
    }
    assert inspection.weight_bytes == sum(len(elements) for _, _, elements in expected.values())


def test_the_command_line_says_what_it_did():
    listing = run("inspect", TENSORFLOW / "model.ckpt-7").stdout
    assert "by_columns: float32 [3, 5, 2]\n" in listing
    assert "global_step: int64 []  (optimizer state)\n" in listing
    summary = run("checkpoint", TENSORFLOW, "-o", "model.pt").stdout
    assert "3 of optimizer state" in summary
    assert "1 of strings or variants: text" in summary
    assert run("checkpoint", TENSORFLOW).returncode == run("checkpoint", "-o", "model.pt").returncode == 2


def transposed(tensor):
    dtype, (rows, columns), data = tensor
    starts = ((row * columns + column) * 4 for column in range(columns) for row in range(rows))
    return dtype, [columns, rows], b"".join(data[start : start + 4] for start in starts)


def test_bert_names_and_layouts(where):
    google = read_tensors(CHECKPOINTS / "bert.expected")
    kernel, head = (
        google["bert/encoder/layer_1/output/dense/kernel"],
        google["cls/seq_relationship/output_weights"],
    )
    torch, _ = converted(BERT, bert_config=CONFIG, server=where)
    assert torch["bert.encoder.layer.1.output.dense.weight"] == transposed(kernel)
    assert torch["cls.seq_relationship.weight"] == head
    assert torch["cls.predictions.decoder.weight"] == google["bert/embeddings/word_embeddings"]
    assert json.loads(Path("out/config.json").read_text())["hidden_act"] == "gelu_new"
    paddle, _ = converted(BERT, bert_config=CONFIG, bert_names="PaddleNLP", server=where)
    assert paddle["bert.encoder.layers.1.linear2.weight"] == kernel
    assert paddle["cls.seq_relationship.weight"] == transposed(head)


def test_a_config_is_written_only_for_a_model_and_never_over_the_input(where):
    converted(BERT, bert_config=CONFIG, only="*word_embeddings", server=where)
    assert files_under("out") == ["model.safetensors"]
    assert reason(BERT, bert_config=shutil.copy(CONFIG, "out/config.json"), server=where) == "OUTPUT_IS_INPUT"


@pytest.mark.parametrize("change", [{"hidden_act": None}, {"hidden_size": "8"}, {"num_attention_heads": 3}])
def test_an_unfit_config_names_its_key(change):
    problem = refusal(BERT, bert_config=json.loads(CONFIG.read_text()) | change).problems[0]
    assert (problem.reason, next(iter(change)) in problem.message) == ("INVALID_BERT_CONFIG", True)


def test_every_mismatch_with_the_config_is_listed():
    config = json.loads(CONFIG.read_text()) | {
        "vocab_size": 11,
        "intermediate_size": 13,
        "num_hidden_layers": 1,
    }
    messages = [problem.message for problem in refusal(BERT, bert_config=config).problems]
    assert [
        sum(key in text for text in messages) for key in ("vocab_size", "intermediate_size", "layer_1/")
    ] == [2, 3, 16]


def test_the_flags_of_the_bert_script():
    Path("config.json").write_bytes(b"\xef\xbb\xbf" + CONFIG.read_bytes().replace(b"\n", b"\r\n"))
    flags = ["--tf_checkpoint_path", BERT / "model.ckpt-7", "--bert_config_file=config.json"]
    result = run(*flags, "--pytorch_dump_path", "dump", "--json")
    names = [each["tensor"]["name"] for each in json.loads(result.stdout)["contents"]["tensors"]]
    assert names[3:6] == [
        "embeddings.LayerNorm.gamma",
        "embeddings.LayerNorm.beta",
        "encoder.layer.0.attention.self.query.weight",
    ]
    assert names[-1] == "pooler.dense.bias"
    assert zipfile.is_zipfile("dump")
    assert files_under() == ["config.json", "dump"]


@pytest.mark.parametrize(
    ("model", "graph", "weights"), [(PIR, "inference.json", CNN_WEIGHTS), (FLUID, "__model__", FLUID)]
)
def test_a_graph_alone_takes_its_weights_from_a_checkpoint(model, graph, weights, where):
    report = p2o_client.convert({graph: model / graph}, weights=weights, server=where)
    assert report.model.data == native_bytes(model)
    assert report.replaced_weight_count == 8


def test_only_the_chosen_weights_are_replaced(where):
    bias = floats(*range(10))
    weights = write_tensors("w.safetensors", {"linear_0.b_0": bias, "conv2d_0.b_0": floats(1)})
    shutil.make_archive("model", "tar", PIR)
    report = p2o_client.convert("model.tar", weights=weights, only_weights="linear*.b_0", server=where)
    assert (report.replaced_weight_count, bias[2] in report.model.data) == (1, True)
    with pytest.raises(InvalidInputError) as caught:
        p2o_client.convert(PIR, weights=weights, server=where)
    assert sorted(each.reason for each in caught.value.problems) == ["MISSING_PARAMETER"] * 6 + [
        "WEIGHTS_MISMATCH"
    ]


@pytest.mark.parametrize(("rank", "limit"), [(17, "16 axes"), (3_000_000, "2000000 items")])
def test_a_shape_past_the_limits_is_not_called_damaged(rank, limit):
    header = json.dumps({"a": {"dtype": "U8", "shape": [1] * rank, "data_offsets": [0, 1]}}).encode()
    Path("in.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + b"x")
    result = run("checkpoint", "in.safetensors", "-o", "out.pt")
    assert result.returncode == 1 and limit in result.stderr
