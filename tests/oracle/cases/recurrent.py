from paddle import nn

from harness import Case, Fixed, Values

STEPS = Fixed[2, 5, 3].then(3, 4, 3).between(-1, 1)
LENGTHS = Values([5, 2]).then([1, 4, 3])
SHORT_LENGTHS = Values([4, 0]).then([1, 2, 3])
STEP = Fixed[2, 3].then(3, 3)
STATE = Fixed[2, 4].then(3, 4)


def states(count):
    return Fixed[count, 2, 4].then(count, 3, 4)


CASES = [
    Case("lstm", nn.LSTM(3, 4), x=STEPS),
    Case("lstm_two_layers_both_ways", nn.LSTM(3, 4, 2, "bidirect", dropout=0.5), x=STEPS),
    Case(
        "lstm_initial_state",
        lambda x, h, c: nn.LSTM(3, 4, time_major=True)(x, (h, c)),
        x=Fixed[5, 2, 3],
        h=Fixed[1, 2, 4],
        c=Fixed[1, 2, 4],
    ),
    Case(
        "lstm_lengths_and_states",
        lambda x, h, c, lengths: nn.LSTM(3, 4, 2, "bidirect")(x, (h, c), lengths),
        x=STEPS,
        h=states(4),
        c=states(4),
        lengths=SHORT_LENGTHS.astype("int32"),
    ),
    Case("lstm_projected", lambda x: nn.LSTM(3, 4, proj_size=2)(x), only=3, x=STEPS),
    Case("gru", nn.GRU(3, 4), x=STEPS),
    Case(
        "gru_lengths_both_ways",
        lambda x, lengths: nn.GRU(3, 4, 2, "bidirect")(x, sequence_length=lengths),
        x=STEPS,
        lengths=LENGTHS.astype("int32"),
    ),
    Case(
        "gru_lengths_and_state",
        lambda x, h, lengths: nn.GRU(3, 4, 3)(x, h, lengths),
        x=STEPS,
        h=states(3),
        lengths=SHORT_LENGTHS.astype("int32"),
    ),
    Case("simple_rnn", nn.SimpleRNN(3, 4, 2), x=STEPS),
    Case(
        "simple_rnn_relu_lengths_both_ways",
        lambda x, h, lengths: nn.SimpleRNN(3, 4, 2, "bidirect", activation="relu")(x, h, lengths),
        x=STEPS,
        h=states(4),
        lengths=SHORT_LENGTHS.astype("int32"),
    ),
    Case("lstm_cell", lambda x, h, c: nn.LSTMCell(3, 4)(x, (h, c))[1], x=STEP, h=STATE, c=STATE),
    Case("gru_cell", lambda x, h: nn.GRUCell(3, 4)(x, h)[0], x=STEP, h=STATE),
    Case("simple_rnn_cell", lambda x: nn.SimpleRNNCell(3, 4, "relu")(x)[0], x=STEP),
    Case(
        "cell_base_initial_states", lambda x: nn.RNNCellBase().get_initial_states(x, [4], "float32"), x=STEP
    ),
    Case("loop_over_lstm_cell", nn.RNN(nn.LSTMCell(3, 4)), x=STEPS),
    Case(
        "loop_backwards_with_lengths",
        lambda x, h, lengths: nn.RNN(nn.GRUCell(3, 4), is_reverse=True)(x, h, lengths),
        x=STEPS,
        h=STATE,
        lengths=LENGTHS,
    ),
    Case("loop_both_ways", lambda x: nn.BiRNN(nn.SimpleRNNCell(3, 4), nn.GRUCell(3, 4))(x), x=STEPS),
]
