"""Paddle 1's recurrent layers and its CRF, on one sequence."""

from paddle.fluid import layers

from harness import Case, Fixed, Port, Values, Weight, legacy_op

WORDS = Fixed[5, 4].then(1, 4).between(-1, 1).lod()
LSTM_GATES = Fixed[5, 12].then(1, 12).between(-1, 1).lod()
GRU_GATES = Fixed[5, 9].then(1, 9).between(-1, 1).lod()
STATE = Fixed[1, 3].between(-1, 1).free(0)
TAGS = Fixed[6, 1].then(1, 1).astype("int64").between(0, 4).lod()

# Each activation takes each role once.
ACTIVATIONS = ["sigmoid", "tanh", "relu", "identity"]
ROLES = [[ACTIVATIONS[(first + role) % 4] for role in range(3)] for first in range(4)]


def lstm_activations(x):
    return [
        layers.dynamic_lstm(
            x,
            12,
            gate_activation=gate,
            cell_activation=cell,
            candidate_activation=candidate,
            use_peepholes=peeps,
        )[0]
        for gate, cell, candidate in ROLES
        for peeps in (True, False)
    ]


def lstm_forms(x, h, c):
    forms = [{"is_reverse": True}, {"use_peepholes": False}, {"cell_activation": "relu"}]
    hidden_only = [layers.dynamic_lstm(x, 12, h, c, **form)[0] for form in forms]
    return hidden_only, [layers.dynamic_lstm(x, 12, h, c, **form) for form in forms]


def lstmp_forms(x, h, c):
    return [
        layers.dynamic_lstmp(x, 12, 2),
        layers.dynamic_lstmp(x, 12, 2, proj_activation="relu", is_reverse=True, h_0=h, c_0=c),
        layers.dynamic_lstmp(x, 12, 2, proj_activation="identity", cell_clip=0.3, proj_clip=0.05),
    ]


def gru_forms(x, h):
    return [
        layers.dynamic_gru(x, 3, None, None, is_reverse, gate, candidate, h, origin_mode)
        for is_reverse, (gate, candidate, _) in zip([True, False, True, False], ROLES)
        for origin_mode in [False, True]
    ]


def gru_units(x, h):
    return [
        layers.gru_unit(x, h, 9),
        layers.gru_unit(
            x, h, 9, bias_attr=False, activation="relu", gate_activation="identity", origin_mode=True
        ),
    ]


def crf(emission, transition, **ports):
    path = Port("ViterbiPath", dtype="int64")
    return legacy_op("crf_decoding", path, Emission=emission, Transition=transition, **ports)


CASES = [
    Case("lstm_after_fc", lambda x: layers.dynamic_lstm(layers.fc(x, 12), 12)[0], x=WORDS),
    Case("lstm_activations", lstm_activations, x=LSTM_GATES),
    Case("lstm_forms", lstm_forms, x=LSTM_GATES, h=STATE, c=STATE),
    Case("lstmp", lstmp_forms, x=LSTM_GATES, h=Fixed[1, 2].free(0), c=STATE),
    Case(
        "lstm_unit",
        lambda x, h, c: layers.lstm_unit(x, h, c, forget_bias=0.7),
        x=Fixed[2, 4],
        h=Fixed[2, 3],
        c=Fixed[2, 3],
    ),
    Case("gru_after_fc", lambda x: layers.dynamic_gru(layers.fc(x, 9), 3), x=WORDS),
    Case("gru_forms", gru_forms, x=GRU_GATES, h=STATE),
    Case("gru_unit", gru_units, x=Fixed[2, 9].then(1, 9), h=Fixed[2, 3].then(1, 3)),
    Case(
        "crf_decoding",
        lambda x, transition, labels: [crf(x, transition), crf(x, transition, Label=labels)],
        x=Fixed[6, 4].then(1, 4).between(-1, 1).lod(),
        transition=Weight[6, 4],
        labels=TAGS,
    ),
    Case(
        "crf_decoding_padded",
        lambda x, transition, lengths, labels: [
            crf(x, transition, Length=lengths),
            crf(x, transition, Length=lengths, Label=labels),
        ],
        x=Fixed[4, 6, 3].between(-1, 1).free(0, 1),
        transition=Weight[5, 3],
        lengths=Values([[5], [1], [0], [3]]).free(0),
        labels=Fixed[4, 6].astype("int64").between(0, 3).free(),
    ),
]
