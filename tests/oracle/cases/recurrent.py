import paddle
from paddle import nn

from harness import Case, Fixed, Values, Weight

STEPS = Fixed[2, 5, 3].then(3, 4, 3).between(-1, 1)
LENGTHS = Values([5, 2]).then([1, 4, 3])
POTENTIALS = Fixed[2, 5, 4].then(3, 4, 4)

CASES = [
    Case("lstm", nn.LSTM(3, 4), x=STEPS),
    Case("lstm_two_layers_both_ways", nn.LSTM(3, 4, 2, "bidirect"), x=STEPS),
    Case(
        "lstm_initial_state",
        lambda x, h, c: nn.LSTM(3, 4, time_major=True)(x, (h, c)),
        x=Fixed[5, 2, 3],
        h=Fixed[1, 2, 4],
        c=Fixed[1, 2, 4],
    ),
    Case("gru", nn.GRU(3, 4), x=STEPS),
    Case(
        "gru_lengths_both_ways",
        lambda x, lengths: nn.GRU(3, 4, 2, "bidirect")(x, sequence_length=lengths),
        x=STEPS,
        lengths=LENGTHS.astype("int32"),
    ),
    *[
        Case(
            name,
            lambda x, transitions, lengths, tags=tags: paddle.text.viterbi_decode(
                x, transitions, lengths, tags
            ),
            x=POTENTIALS,
            transitions=Weight[4, 4],
            lengths=LENGTHS,
        )
        for name, tags in [("viterbi_decode", False), ("viterbi_decode_with_end_tags", True)]
    ],
]
