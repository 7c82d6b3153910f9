"""PaddleOCR 1.x's text recognizers, for any batch."""

import numpy as np
from paddle.fluid import layers

from harness import Case, Fixed, Port, Values, legacy_op

LINES = Fixed[3, 2, 4, 7].then(1, 2, 4, 9).then(2, 2, 4, 1)
CLASSES = 5


def columns(images):
    features = layers.batch_norm(layers.conv2d(images, 3, 3, padding=1), act="relu", is_test=True)
    return layers.im2sequence(features, filter_size=[features.shape[2], 1])


def lstm(x, is_reverse, **options):
    return layers.dynamic_lstm(layers.fc(x, 12, **options), 12, is_reverse=is_reverse, use_peepholes=False)[0]


def gru(x, is_reverse):
    return layers.dynamic_gru(layers.fc(x, 9), 3, is_reverse=is_reverse, candidate_activation="relu")


def head(features):
    scores = layers.fc(features, CLASSES)
    return layers.ctc_greedy_decoder(scores, blank=CLASSES - 1), layers.softmax(scores)


def rosetta(images):
    return head(columns(images))


def crnn(images, layer=lstm):
    x = columns(images)
    return head([layer(layer(x, is_reverse), is_reverse) for is_reverse in (False, True)])


def star_net(images):
    """A thin-plate spline of 4 points straightens the image."""
    random = np.random.RandomState(0)
    spline, inverse = (layers.assign(random.uniform(-1, 1, s).astype("float32")) for s in [(28, 7), (7, 7)])
    points = layers.reshape(layers.fc(layers.pool2d(images, global_pooling=True), 8), [-1, 4, 2])
    zeros = layers.fill_constant_batch_size_like(points, [-1, 3, 2], "float32", 0)
    grid = layers.matmul(spline * 0.3, layers.matmul(inverse, layers.concat([points, zeros], 1)))
    return crnn(layers.grid_sampler(images, layers.reshape(grid, [-1, 4, 7, 2])))


def decode(tokens, **attributes):
    """Each row of `tokens` is a sequence."""
    steps = layers.im2sequence(layers.unsqueeze(tokens, [1, 2]))
    return legacy_op("ctc_align", Input=layers.cast(steps, "int32"), **attributes)


def decode_padded(scores, lengths):
    return layers.ctc_greedy_decoder(scores, 2, lengths, padding_value=-7)


def keep_repeats(tokens, lengths):
    ports = Port("Output"), Port("OutputLength")
    return legacy_op("ctc_align", *ports, Input=tokens, InputLength=lengths, blank=1, merge_repeated=False)


def unbiased(images):
    x = columns(images)
    return head([lstm(x, is_reverse, bias_attr=False) for is_reverse in (False, True)])


def saved_for_one_image(graph):
    for variable in graph.blocks[0].vars:
        variable.need_check_feed = False
        lengths = variable.type.lod_tensor.tensor.dims
        if len(lengths) == 4 and lengths[0] == -1:
            lengths[0] = 1


TOKENS = (
    Values([[1.0, 1, 0, 1, 2], [2, 2, 0, 0, 3], [0, 0, 0, 0, 0], [-1, 3, -1, 3, 3]])
    .then([[0, 0], [0, 0]])
    .then([[4]])
)

CASES = [
    Case("rosetta", rosetta, lengths_of=[0], x=LINES),
    Case("crnn", crnn, lengths_of=[0], x=LINES),
    Case("crnn_gru", lambda x: crnn(x, gru), lengths_of=[0], x=LINES),
    Case("crnn_one_image", crnn, x=Fixed[1, 2, 4, 7].then(1, 2, 4, 2)),
    Case("crnn_fixed_batch", crnn, lengths_of=[0], x=Fixed[2, 2, 4, 7]),
    Case(
        "crnn_batch_freed",
        crnn,
        options="input_shapes { shape {} shape { size: 2 } shape { size: 4 } shape { size: 7 } }",
        lengths_of=[0],
        edit=saved_for_one_image,
        x=Fixed[3, 2, 4, 7].then(1, 2, 4, 7),
    ),
    Case("crnn_scores_only", lambda x: crnn(x)[1], x=LINES),
    Case("crnn_optimized", unbiased, optimized_for="cpu", lengths_of=[0], x=LINES),
    Case("crnn_gru_optimized", lambda x: crnn(x, gru), optimized_for="onednn", lengths_of=[0], x=LINES),
    Case("star_net", star_net, lengths_of=[0], x=Fixed[3, 2, 4, 7].then(1, 2, 4, 7)),
    Case("ctc", lambda x: [decode(x), decode(x, merge_repeated=False)], lengths_of=[0, 1], x=TOKENS),
    Case(
        "ctc_one_sequence",
        lambda x: legacy_op("ctc_align", Input=x, blank=2),
        x=Values([[1], [1], [2], [1], [0]]).then([[2], [2]]).lod(),
    ),
    Case(
        "ctc_padded",
        decode_padded,
        x=Fixed[4, 6, 3].then(1, 1, 3),
        lengths=Values([[6], [0], [1], [4]]).then([[1]]),
    ),
    Case(
        "ctc_padded_repeats",
        keep_repeats,
        x=Values([[0, 0, 1, 2], [1, 1, 1, 1], [3, 3, 3, 3]], "int32"),
        lengths=Values([[4], [3], [2]], "int32"),
    ),
]
