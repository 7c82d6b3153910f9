import paddle
import paddle.nn.functional as F

from harness import Case, Fixed

CASES = [
    Case(
        "squeeze_keeps_longer_axes",
        lambda x: paddle.squeeze(x, [2, 3]),
        only=2,
        warns=["OUTPUT_RANK_VARIES"],
        x=Fixed[2, 3, 1, 1].then(2, 3, 4, 1).then(1, 3, 1, 5).then(2, 3, 4, 5),
    ),
    Case(
        "squeeze_all_free_axes", paddle.squeeze, warns=["OUTPUT_RANK_VARIES"], x=Fixed[2, 1, 3].then(1, 1, 3)
    ),
    Case(
        "squeeze_then_softmax",
        lambda x: F.softmax(paddle.squeeze(x)),
        becomes="Squeeze Shape Reshape Reshape Softmax",  # The reshapes fail for another rank.
        warns=["RANK_ASSUMED"],
        x=Fixed[2, 1, 3].then(4, 1, 3),
    ),
]
