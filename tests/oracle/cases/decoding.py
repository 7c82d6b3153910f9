import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Fixed, Values, Weight, legacy_op

POTENTIALS = Fixed[2, 5, 4].then(3, 4, 4).then(2, 6, 4).then(1, 1, 4)
LENGTHS = Values([5, 2]).then([1, 4, 3]).then([3, 0]).then([1])
BEAMS = Fixed[5, 2, 3].then(1, 1, 3)


def beam_search(state, is_test=False):
    decoder = nn.BeamSearchDecoder(nn.GRUCell(3, 4), 0, 1, 3, nn.Embedding(6, 3), nn.Linear(4, 6))
    ids, states, lengths = nn.dynamic_decode(decoder, state, 4, is_test=is_test, return_length=True)
    return ids, states.log_probs, lengths


def ctc(tokens, lengths):
    ports = "Output", "OutputLength"
    return legacy_op("ctc_align", *ports, Input=tokens, InputLength=lengths, blank=1, padding_value=9)


CASES = [
    Case(
        "ctc_padded",
        ctc,
        translated=True,
        x=Fixed[3, 7].then(1, 1).astype("int64").between(0, 3),
        n=Values([[7], [0], [4]]).then([[1]]),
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
    Case(
        "viterbi_decoder",
        lambda x, transitions, lengths: paddle.text.ViterbiDecoder(transitions)(x, lengths),
        x=POTENTIALS.free().astype("float64"),
        transitions=Fixed[4, 4].free().astype("float64"),
        lengths=LENGTHS,
    ),
    *[
        Case(
            f"gather_tree_{dtype}",
            lambda ids, parents: F.gather_tree(ids, parents),
            ids=BEAMS.astype(dtype),
            parents=BEAMS.astype(dtype).between(0, 3),
        )
        for dtype in ["int32", "int64"]
    ],
    # Paddle 3 cannot save the form that keeps every state.
    Case("beam_search", beam_search, only=2, state=Fixed[2, 4].then(3, 4)),
    Case("beam_search_without_history", lambda state: beam_search(state, is_test=True), state=Fixed[2, 4]),
]
