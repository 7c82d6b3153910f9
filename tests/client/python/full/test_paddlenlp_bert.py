"""The real PaddleNLP loads Google's BERT as we write it."""

import functools

import numpy as np
import paddle
import pytest
from paddlenlp.transformers import BertForPretraining

import p2o_client
from checkpoint_files import BERT, SHARED


@pytest.mark.parametrize("bert", [BERT, *SHARED.glob("tf-bert")], ids=lambda path: path.name)
def test_it_loads_whole_and_differs_only_in_its_gelu(bert, monkeypatch):
    options = {"bert_config": bert / "bert_config.json", "bert_names": "paddlenlp"}
    report = p2o_client.convert_checkpoint(bert, "out/model_state.pdparams", **options)
    assert "GELU_DIFFERS" in [warning.reason for warning in report.warnings]
    functional = paddle.nn.functional
    monkeypatch.setattr(functional, "gelu", functools.partial(functional.gelu, approximate=True))
    model = BertForPretraining.from_pretrained("./out")
    # This version has other names for the tied weights, which it fills by itself.
    tied = (
        ["cls.predictions.decoder.weight", "cls.predictions.decoder.bias"],
        ["cls.predictions.decoder_weight"],
    )
    assert model.set_state_dict(paddle.load("out/model_state.pdparams")) == tied
    model.eval()
    recorded = np.load(bert / "hidden-states.npz")
    inputs = {
        name: paddle.to_tensor(recorded[name].astype("int64"))
        for name in ("input_ids", "token_type_ids", "attention_mask")
    }
    for name, computed in zip(("prediction_logits", "seq_relationship_logits"), model(**inputs), strict=True):
        np.testing.assert_allclose(computed.numpy(), recorded[name], rtol=0, atol=1e-4)
