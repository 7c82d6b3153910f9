"""LoD that arises inside a graph: even sequences from `im2sequence`, ragged ones from `sequence_unpad`."""

from paddle.fluid import layers

from harness import Case, Fixed, Port, Values, Weight, legacy_op

POOLS = ["average", "sum", "sqrt", "max", "first", "last"]
BATCH = Fixed[3, 5, 4].then(1, 2, 4).between(-1, 1)
LENGTHS = Values([2, 5, 1]).then([2])


def even(x):
    return layers.im2sequence(layers.unsqueeze(x, [1]), filter_size=[1, 4])


def pools(x):
    return [layers.sequence_pool(x, kind, pad_value=2.5) for kind in POOLS]


def windows(x):
    convolutions = [
        layers.sequence_conv(x, 2, size, padding_start=s) for size, s in [(3, None), (2, -4), (2, 1)]
    ]
    return convolutions, layers.row_conv(x, 2), layers.sequence_enumerate(layers.topk(x, 1)[1], 3, -1)


def padded(x):
    zero, step = (layers.fill_constant([width], "float32", 1.5) for width in (1, 4))
    return layers.sequence_pad(layers.sequence_reverse(x), zero), layers.sequence_pad(x, step, 7)


def attention(x):
    query = layers.sequence_expand(layers.sequence_last_step(x), x)
    weights = layers.sequence_softmax(layers.fc(layers.tanh(x + query), 1))
    return layers.sequence_pool(x * weights, "sum")


def lstms(x):
    h, c = (layers.fc(layers.sequence_first_step(x), 3) for _ in range(2))
    gates = layers.fc(x, 12)
    return [
        (
            layers.dynamic_lstm(gates, 12, h, c, is_reverse=is_reverse)[0],
            layers.dynamic_lstm(gates, 12, h, c, is_reverse=is_reverse),
            layers.dynamic_lstmp(gates, 12, 2, is_reverse=is_reverse)[0],
        )
        for is_reverse in (False, True)
    ]


def grus(x):
    h = layers.fc(layers.sequence_first_step(x), 3)
    return [
        layers.dynamic_gru(layers.fc(x, 9), 3, None, None, is_reverse, gate, "tanh", h)
        for is_reverse in (False, True)
        for gate in ("sigmoid", "relu")
    ]


def tags(x):
    ports = {"Emission": x, "Transition": layers.create_parameter([6, 4], "float32")}
    path = Port("ViterbiPath", dtype="int64")
    labels = layers.topk(x, 1)[1]
    return legacy_op("crf_decoding", path, **ports), legacy_op("crf_decoding", path, Label=labels, **ports)


def learnt_padding(x, rows, weight):
    window = {"contextLength": 4, "contextStart": -1, "paddingTrainable": True}
    return legacy_op("sequence_conv", X=x, PaddingData=rows, Filter=weight, **window)


def on_both(program):
    return [
        Case(f"{program.__name__}_even", lambda x: program(even(x)), x=BATCH),
        Case(f"{program.__name__}_ragged", lambda *x: program(layers.sequence_unpad(*x)), x=BATCH, n=LENGTHS),
    ]


def declare_lengths_as_column(graph):
    for variable in graph.blocks[0].vars:
        if variable.name == "sequence_pad_0.tmp_1":
            variable.type.lod_tensor.tensor.dims[:] = [-1, 1]


def lengths_as_column(outputs):
    """Paddle 1.8 gives a vector, whatever the file declares."""
    return {name: array.reshape(-1, 1) if array.ndim == 1 else array for name, array in outputs.items()}


def padded_and_back(x):
    batch, lengths = layers.sequence_pad(x, layers.fill_constant([1], "float32", 0))
    return layers.sequence_pool(layers.sequence_unpad(batch * 2, lengths), "max"), lengths


EARLY = {"edit": declare_lengths_as_column, "expect": lengths_as_column}
LEARNT = {"rows": Weight[3, 4], "weight": Weight[16, 2]}

CASES = [
    *(
        case
        for program in (pools, windows, padded, attention, lstms, grus, tags)
        for case in on_both(program)
    ),
    Case(
        "pools_of_empty", lambda *x: pools(layers.sequence_unpad(*x)), x=Fixed[3, 3, 4], n=Values([0, 3, 0])
    ),
    Case(
        "decoded_ragged",
        lambda *x: layers.ctc_greedy_decoder(layers.sequence_unpad(*x), 0),
        lengths_of=[0],
        x=BATCH,
        n=LENGTHS,
    ),
    Case("learnt_padding_even", lambda x, *w: learnt_padding(even(x), *w), x=BATCH, **LEARNT),
    Case(
        "learnt_padding_ragged",
        lambda x, n, *w: learnt_padding(layers.sequence_unpad(x, n), *w),
        refused="sequences of one length",
        x=BATCH,
        n=LENGTHS,
        **LEARNT,
    ),
    Case("reshaped_one", lambda x: layers.sequence_reshape(even(x), 2), x=Fixed[1, 5, 4]),
    Case(
        "reshaped_several",
        lambda x: layers.sequence_reshape(even(x), 2),
        refused="several sequences",
        x=BATCH,
    ),
    Case("early_pad", padded_and_back, x=Fixed[5, 4].then(1, 4).lod(), **EARLY),
    Case("early_pad_even", lambda x: padded_and_back(even(x)), x=BATCH, **EARLY),
]
