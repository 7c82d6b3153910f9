"""From text to logits, with the real PaddleNLP."""

import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from p2o_client import InvalidInputError
from p2o_client.export_nlp import export_nlp

zlib.decompress(zlib.compress(bytes(1000)))  # As in export_nlp.py.

import paddle  # noqa: E402
from paddlenlp import transformers  # noqa: E402

WORDS = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "the",
    "film",
    "was",
    "good",
    "bad",
    "not",
    "##s",
    *"电影很好",
]
TEXTS = ["good", "the films was not bad", "电影很好 the unknown film"]


def fine_tune(family, head="ForSequenceClassification"):
    paddle.seed(0)
    Path("vocab.txt").write_text("\n".join(WORDS))
    tokenizer = getattr(transformers, f"{family}Tokenizer")("vocab.txt")
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(WORDS), num_labels=3, initializer_range=0.3, **sizes
    )
    model = getattr(transformers, family + head)(config)
    if head != "Model":
        optimizer = paddle.optimizer.Adam(0.01, parameters=model.parameters())
        for _ in range(3):
            model(**tokenizer(TEXTS, padding=True, return_tensors="pd"), labels=paddle.arange(3))[
                0
            ].backward()
            optimizer.step()
            optimizer.clear_grad()
    model.save_pretrained("checkpoint")
    tokenizer.save_pretrained("checkpoint")
    model.eval()
    return model


@pytest.mark.parametrize("family", ["Bert", "Ernie"])
def test_text_to_logits(family):
    model = fine_tune(family)
    flags = ["--model_type", family.lower(), "--model_path", "checkpoint", "--output_path", "out/sentiment"]
    subprocess.run([sys.executable, "-m", "p2o_client.export_nlp", *flags, "--verify"], check=True)

    tokenizer = getattr(transformers, f"{family}Tokenizer").from_pretrained("out")
    session = onnxruntime.InferenceSession("out/sentiment.onnx")
    shapes = {each.name: each.shape for each in session.get_inputs()}
    assert shapes == {"input_ids": ["batch", "length"], "token_type_ids": ["batch", "length"]}

    def logits(*texts, **keywords):
        encoded = tokenizer(*texts, **{"padding": True} | keywords)
        feed = {name: np.array(encoded[name], "int64") for name in shapes}
        [actual] = session.run(None, feed)
        tensors = [paddle.to_tensor(array) for array in feed.values()]
        for judge in (model, paddle.jit.load("out/sentiment")):
            np.testing.assert_allclose(actual, judge(*tensors).numpy(), atol=1e-5)
        return actual

    alone = np.concatenate([logits([text]) for text in TEXTS])
    assert np.ptp(alone, axis=0).max() > 0.1
    np.testing.assert_allclose(logits(TEXTS), alone, atol=1e-5)
    np.testing.assert_allclose(logits(TEXTS, padding="max_length", max_length=40), alone, atol=1e-5)
    logits(TEXTS, text_pair=TEXTS[::-1])


def test_refuses_what_is_no_such_classifier():
    with pytest.raises(InvalidInputError, match=r"no config\.json"):
        export_nlp("bert", "checkpoint", "out/model")
    fine_tune("Bert", head="Model")
    with pytest.raises(InvalidInputError, match="of the type bert"):
        export_nlp("ernie", "checkpoint", "out/model")
    with pytest.raises(InvalidInputError, match=r"lacks the weight classifier\.weight"):
        export_nlp("bert", "checkpoint", "out/model")
    assert not Path("out").exists()


def test_replaces_only_its_own_files():
    fine_tune("Bert")
    checkpoint = {path: path.read_bytes() for path in Path("checkpoint").iterdir()}
    Path("out").mkdir()
    Path("out/vocab.txt").write_text("another model's")
    with pytest.raises(InvalidInputError, match=r"vocab\.txt"):
        export_nlp("bert", "checkpoint", "out/model")
    assert [path.name for path in Path("out").iterdir()] == ["vocab.txt"]
    export_nlp("bert", "checkpoint", "out/model", force=True)
    export_nlp("bert", "checkpoint", "out/model")
    export_nlp("bert", "checkpoint", "checkpoint/model")
    assert {path: path.read_bytes() for path in checkpoint} == checkpoint
