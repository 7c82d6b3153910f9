"""The LoD operators that Paddle 2 still has. Paddle 1's recurrent layers are in fluid/recurrent.py."""

from paddle.static import nn

from harness import Case, Fixed, Port, Values, Weight, legacy_op, pir_op

STEPS = Fixed[5, 4].then(1, 4).lod()
LONGER = Fixed[5, 4].then(3, 4).lod()
LONGEST = Fixed[5, 4].lod()
POOLS = ["average", "sum", "sqrt", "max", "first", "last"]


def convolutions(x):
    return [nn.sequence_conv(x, 2, size, padding_start=start) for size, start in [(3, None), (2, -4), (2, 1)]]


def learnt_padding(x, rows, weight):
    window = {"contextLength": 4, "contextStart": -1, "paddingTrainable": True}
    return legacy_op("sequence_conv", X=x, PaddingData=rows, Filter=weight, **window)


def pooled_after_unpad(x, lengths):
    return nn.sequence_pool(nn.sequence_unpad(x, lengths) * 2, "max")


def pooled_after_lod_reset(x):
    return nn.sequence_pool(legacy_op("lod_reset", X=x, target_lod=[0, 2, 5]) * 2, "sum")


def lstm(x, weight, bias):
    return legacy_op("lstm", Port("Hidden"), Input=x, Weight=weight, Bias=bias)


CASES = [
    Case("pool", lambda x: [nn.sequence_pool(x, kind) for kind in POOLS], only=2, x=STEPS),
    Case("pool_3d", lambda x: nn.sequence_pool(x, "max", pad_value=2.5), only=2, x=Fixed[3, 2, 2].lod()),
    Case("pool_pir", lambda x: pir_op("sequence_pool", x, True, "SQRT", 0.0), only=3, x=STEPS),
    Case("conv", convolutions, only=2, x=STEPS),
    Case("conv_learnt_padding", learnt_padding, only=2, x=STEPS, rows=Weight[3, 4], weight=Weight[16, 2]),
    Case(
        "conv_pir",
        lambda x, weight: pir_op("sequence_conv", x, None, weight, 3, False, -1, 1),
        only=3,
        x=STEPS,
        weight=Weight[12, 2],
    ),
    Case("row_conv", lambda x: nn.row_conv(x, 2), only=2, x=STEPS),
    Case("row_conv_batch", lambda x: nn.row_conv(x, 2), only=2, x=Fixed[2, 5, 3].then(1, 2, 3)),
    Case("softmax", lambda x: nn.sequence_softmax(x), only=2, x=Fixed[5, 1].then(1, 1).lod()),
    Case("reverse", lambda x: nn.sequence_reverse(x), only=2, x=STEPS),
    Case("concat", lambda x, y: nn.sequence_concat([x, y, x]), only=2, x=STEPS, y=LONGER),
    Case("reshape", lambda x: nn.sequence_reshape(x, 2), only=2, x=STEPS),
    Case("expand_as", lambda x, y: nn.sequence_expand_as(x, y), only=2, x=Fixed[1, 3], y=STEPS),
    Case(
        "slice",
        lambda x, offset, length: nn.sequence_slice(x, offset, length),
        only=2,
        x=LONGER,
        offset=Values([[1]]).then([[0]]),
        length=Values([[3]]).then([[1]]),
    ),
    Case(
        "enumerate",
        lambda x: nn.sequence_enumerate(x, 3, pad_value=-1),
        only=2,
        x=Fixed[5, 1].then(1, 1).astype("int64").lod(),
    ),
    Case(
        "pad",
        lambda x, one, row: [nn.sequence_pad(x, one), nn.sequence_pad(x, one, 5), nn.sequence_pad(x, row, 7)],
        only=2,
        x=STEPS,
        one=Fixed[1],
        row=Fixed[4],
    ),
    Case(
        "unpad",
        lambda x, lengths: [nn.sequence_unpad(x, lengths), nn.sequence_unpad(x[:, :, 0], lengths)],
        only=2,
        x=Fixed[3, 4, 2].then(1, 2, 2),
        lengths=Values([2, 0, 4]).then([1]),
    ),
    Case("unpad_one_then_pool", pooled_after_unpad, only=2, x=Fixed[1, 4, 2], lengths=Values([3]).then([1])),
    Case(
        "unpad_several_then_pool",
        pooled_after_unpad,
        only=2,
        x=Fixed[2, 4, 2],
        lengths=Values([3, 1]),
    ),
    Case("lod_reset_then_pool", pooled_after_lod_reset, only=2, x=LONGEST),
    Case("lstm", lstm, only=2, x=Fixed[5, 8].then(1, 8).lod(), weight=Weight[2, 8], bias=Weight[1, 14]),
]
