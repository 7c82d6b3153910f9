import importlib

from paddle import nn

from cases.exports._export import Export
from cases.exports._suites import isolate
from harness import Fixed

isolate(
    bare="paddlenlp paddlenlp.transformers",
    blank="""paddlenlp.ops paddlenlp.utils.batch_sampler paddlenlp.utils.download paddlenlp.utils.downloader
        paddlenlp.utils.log paddlenlp.utils.safetensors paddlenlp.transformers.tokenizer_utils
        paddlenlp.generation.streamers packaging pip safetensors""",
)

import paddlenlp
import paddlenlp.transformers

# What the two packages' `__init__.py` would have defined, of what the models import.
paddlenlp.__version__ = "2.8.1"
from paddlenlp.transformers import model_utils

paddlenlp.transformers.PretrainedModel = model_utils.PretrainedModel
paddlenlp.transformers.register_base_model = model_utils.register_base_model


def model(folder, name, **sizes):
    isolate(bare=f"paddlenlp.transformers.{folder}")  # Without its tokenizer.
    kind = getattr(importlib.import_module(f"paddlenlp.transformers.{folder}.modeling"), name)
    return kind(kind.config_class(vocab_size=32, **sizes))


def encoder(folder, name, **sizes):
    usual = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    return model(folder, name, **usual | sizes)


class EncoderDecoder(nn.Layer):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, source, target):
        return self.model(source, decoder_input_ids=target, use_cache=False)


def bart():
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
    halves = {f"{half}_{key}": size for half in ("encoder", "decoder") for key, size in sizes.items()}
    return EncoderDecoder(model("bart", "BartForConditionalGeneration", d_model=16, **halves))


def t5():
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    buckets = {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 20}
    return EncoderDecoder(model("t5", "T5ForConditionalGeneration", **sizes, **buckets))


def tokens(first, second):
    return Fixed[1, first].then(2, second).astype("int64").between(0, 32)


CASES = [
    Export(
        "bloom",
        lambda: model("bloom", "BloomModel", hidden_size=16, n_layer=1, n_head=2),
        only=2,
        ids=tokens(5, 9),
    ),
    Export(
        "chatglm2",
        lambda: encoder(
            "chatglm_v2", "ChatGLMv2Model", padded_vocab_size=32, ffn_hidden_size=16, kv_channels=8
        ),
        ids=tokens(5, 9),
    ),
    Export("convbert", lambda: encoder("convbert", "ConvBertModel", embedding_size=16), ids=tokens(5, 9)),
    Export(
        "deberta_v2",
        lambda: encoder(
            "deberta_v2",
            "DebertaV2Model",
            relative_attention=True,
            position_buckets=4,
            pos_att_type=["p2c", "c2p"],
        ),
        ids=tokens(5, 9),
    ),
    Export(
        "nystromformer",
        lambda: encoder(
            "nystromformer",
            "NystromformerModel",
            num_landmarks=4,
            segment_means_seq_len=8,
            conv_kernel_size=3,
        ),
        ids=tokens(8, 8),
    ),
    Export("bart", bart, source=tokens(5, 9), target=tokens(3, 4)),
    Export("fnet", lambda: encoder("fnet", "FNetModel"), ids=tokens(5, 9)),
    Export("roformer", lambda: encoder("roformer", "RoFormerModel", embedding_size=16), ids=tokens(5, 9)),
    Export("t5", t5, source=tokens(5, 9), target=tokens(3, 4)),
    Export(
        "xlnet",
        lambda: model("xlnet", "XLNetModel", d_model=16, d_head=8, n_layer=1, n_head=2, d_inner=16),
        ids=tokens(5, 9),
    ),
]
