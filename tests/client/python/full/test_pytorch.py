"""The real PyTorch, transformers and safetensors load what we write."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import BertConfig, BertForPreTraining, BertModel

import p2o_client
from checkpoint_files import BERT, CHECKPOINTS, SHARED, read_tensors
from samples import run

each_bert = pytest.mark.parametrize("bert", [BERT, *SHARED.glob("tf-bert")], ids=lambda path: path.name)


def assert_reproduces(model, bert, *outputs):
    recorded = np.load(bert / "hidden-states.npz")
    inputs = {
        name: torch.tensor(recorded[name]).long()
        for name in ("input_ids", "token_type_ids", "attention_mask")
    }
    with torch.no_grad():
        computed = model.eval()(**inputs)
    for name in outputs:
        np.testing.assert_allclose(computed[name], recorded[name], rtol=0, atol=1e-4)


@pytest.mark.parametrize("source", ["tensorflow", "protocol4.pdparams"])
@pytest.mark.parametrize("mmap", [False, True])
def test_every_type_and_shape(source, mmap):
    p2o_client.convert_checkpoint(CHECKPOINTS / source, "model.pt", keep_optimizer=True)
    state = torch.load("model.pt", weights_only=True, mmap=mmap)
    save_file(
        {name: tensor.clone() for name, tensor in state.items()}, "theirs.safetensors", {"note": "kept"}
    )
    assert read_tensors("theirs.safetensors") == read_tensors(CHECKPOINTS / f"{source}.expected")
    p2o_client.convert_checkpoint("theirs.safetensors", "ours.safetensors", keep_optimizer=True)
    torch.testing.assert_close(load_file("ours.safetensors"), state, rtol=0, atol=0)


@each_bert
@pytest.mark.parametrize("name", ["pytorch_model.bin", "model.safetensors"])
def test_bert_with_its_heads(bert, name):
    p2o_client.convert_checkpoint(bert, f"out/{name}", bert_config=bert / "bert_config.json")
    model = BertForPreTraining(BertConfig.from_pretrained("out"))
    state = (
        torch.load(f"out/{name}", weights_only=True) if name.endswith(".bin") else load_file(f"out/{name}")
    )
    model.load_state_dict(state, strict=True)
    assert_reproduces(model, bert, "prediction_logits", "seq_relationship_logits")
    assert_reproduces(BertModel.from_pretrained("out"), bert, "last_hidden_state", "pooler_output")


@each_bert
def test_the_encoder_alone(bert):
    config = bert / "bert_config.json"
    p2o_client.convert_checkpoint(
        bert, "out/model.pt", bert_config=config, only="bert.*", strip_prefix="bert."
    )
    model = BertModel(BertConfig.from_pretrained("out"))
    model.load_state_dict(torch.load("out/model.pt", weights_only=True), strict=True)
    assert_reproduces(model, bert, "last_hidden_state", "pooler_output")

    result = run("--tf_checkpoint_path", bert, "--bert_config_file", config, "--pytorch_dump_path", "old.bin")
    assert result.returncode == 0, result.stderr
    expected = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): tensor
        for name, tensor in model.state_dict().items()
    }
    old = torch.load("old.bin", weights_only=True)
    torch.testing.assert_close(old, expected, rtol=0, atol=0)
    assert list(old) == list(expected)
