"""Saves a network with seeded weights, in the format of the Paddle that runs this.

Usage: export_model.py bert-base|resnet50|mobilenet-v3 FOLDER
"""

import sys
from typing import Any

import paddle
from paddle import nn
from paddle.static import InputSpec


class Bert(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.words, self.positions, self.segments = (nn.Embedding(rows, 768) for rows in (30522, 512, 2))
        self.norm = nn.LayerNorm(768)
        # Not TransformerEncoder, which gives each layer the same weights.
        layers = (nn.TransformerEncoderLayer(768, 12, 3072, activation="gelu") for _ in range(12))
        self.layers = nn.Sequential(*layers)
        self.pooler = nn.Linear(768, 768)

    def forward(self, input_ids: Any, token_type_ids: Any) -> Any:
        places = paddle.cumsum(paddle.ones_like(input_ids), axis=1) - 1
        tokens = self.words(input_ids) + self.positions(places) + self.segments(token_type_ids)
        return paddle.tanh(self.pooler(self.layers(self.norm(tokens))[:, 0]))


IMAGE = [InputSpec([None, 3, 224, 224], "float32", "image")]
TOKENS = [InputSpec([None, None], "int64", name) for name in ("input_ids", "token_type_ids")]
NETWORKS = {
    "bert-base": (Bert, TOKENS),
    "resnet50": (paddle.vision.models.resnet50, IMAGE),
    "mobilenet-v3": (paddle.vision.models.mobilenet_v3_small, IMAGE),
}


def main(name: str, folder: str) -> None:
    paddle.seed(0)
    make, inputs = NETWORKS[name]
    network = make()
    network.eval()
    # Fresh norms and biases change nothing, and a converter could drop them.
    for weight in network.parameters():
        if weight.ndim == 1:
            is_factor = bool((weight == 1).all())
            weight.set_value(paddle.uniform(weight.shape, min=-0.1, max=0.1) + 0.7 * is_factor)
    paddle.jit.save(network, f"{folder}/model", inputs)


if __name__ == "__main__":
    main(*sys.argv[1:])
