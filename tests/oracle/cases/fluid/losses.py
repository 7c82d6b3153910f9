"""The losses and metrics of Paddle 1, as its layers save them."""

from paddle.fluid import layers

from harness import Case, Fixed, Values, legacy_op

X = Fixed[4, 5].then(2, 5)
SHARES = X.between(0.05, 0.95)
COLUMN = Fixed[4, 1].then(2, 1)
CLASSES = Values([[1], [3], [4], [0]]).then([[2], [2]])
SIGNS = Values([[1.0], [-1], [-1], [1]]).then([[-1.0], [1]])


def classifier(x, label):
    shares = layers.fc(x, 5, act="softmax")
    return [shares, layers.mean(layers.cross_entropy(shares, label)), layers.accuracy(shares, label, 2)]


def center_loss(x, label):
    centres = layers.create_parameter([5, 5], "float32")
    rate = layers.fill_constant([1], "float32", 0.1)
    ports = {"X": x, "Label": label, "Centers": centres, "CenterUpdateRate": rate}
    return legacy_op("center_loss", "Loss", **ports, cluster_num=5, need_update=False)


CASES = [
    Case("classifier", classifier, x=X, label=CLASSES),
    Case("soft_labels", lambda x, label: layers.cross_entropy(x, label, True), x=SHARES, label=SHARES),
    Case("softmax_with_cross_entropy", layers.softmax_with_cross_entropy, x=X, label=CLASSES),
    Case("logits", layers.sigmoid_cross_entropy_with_logits, x=X, label=SHARES),
    Case("huber", lambda x, label: layers.huber_loss(x, label, 0.5), x=COLUMN, label=COLUMN),
    Case("kldiv", lambda x, label: layers.kldiv_loss(x, label, "batchmean"), x=X, label=SHARES),
    Case("smooth_l1", layers.smooth_l1, x=Fixed[2, 3, 4].free(0), label=Fixed[2, 3, 4].free(0)),
    Case(
        "smooth_l1_weighed",
        lambda *inputs: layers.smooth_l1(*inputs, sigma=3.0),
        x=SHARES,
        label=SHARES,
        inside=SHARES,
        outside=SHARES,
    ),
    Case("margin_rank", layers.margin_rank_loss, label=SIGNS, left=COLUMN, right=COLUMN),
    Case(
        "focal",
        layers.sigmoid_focal_loss,
        x=X,
        label=Values([[1], [-1], [5], [0]], "int32").then([[0], [0]]),
        count=Values([2], "int32").then([0]),
    ),
    Case("center", center_loss, x=X, label=CLASSES),
    Case("hsigmoid", lambda x, label: layers.hsigmoid(x, label, 6), x=X, label=CLASSES),
    Case(
        "ctc_of_one_sequence",
        lambda x, label: layers.warpctc(x, label, 4),
        x=Fixed[7, 5].then(3, 5).lod(),
        label=Values([[1], [1], [0]], "int32").then([[2]]).lod(),
    ),
    Case(
        "ctc_of_a_batch",
        lambda x, label: layers.warpctc(layers.im2sequence(x, [2, 1]), label),
        refused="LoD",
        x=Fixed[2, 2, 2, 5].free(0),
        label=Values([[1], [2]], "int32").lod(),
    ),
    Case(
        "yolov3",
        lambda x, boxes, labels: layers.yolov3_loss(x, boxes, labels, [7, 9, 15, 14], [0, 1], 3, 0.3, 8),
        x=Fixed[1, 16, 4, 4].between(-1, 1),
        boxes=Values([[[0.3, 0.4, 0.2, 0.3], [0.8, 0.1, 0.5, 0.4], [0, 0, 0, 0]]]),
        labels=Values([[2, 1, 0]], "int32"),
    ),
]
