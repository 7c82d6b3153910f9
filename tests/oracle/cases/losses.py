"""Losses and metrics. Each public one is called by its name, as a function and as a layer."""

import paddle
import paddle.nn.functional as F
from paddle import nn

from harness import Case, Fixed, Port, Values, Weight, legacy_op

X = Fixed[4, 5].then(2, 5)
SHARES = X.between(0.05, 0.95)
COLUMN = Fixed[6, 1].then(2, 1)
CLASSES = Values([1, 3, 4, 0]).then([2, 2])
# To reduce, nll_loss writes past its result at each ignored label but the first.
IGNORED = Values([-100, 1, 4, 0]).then([2, 3])
SIGNS = Values([1.0, -1, -1, 1]).then([-1.0, 1])
FLAGS = Values([[1.0], [0], [0], [1], [1], [0]]).then([[0.0], [1]])
EDGES = Values([0.0, 0, 1, 1, 0.5])

# The last sample has too few frames, as a blank must divide its labels.
CTC = {
    "x": Fixed[6, 4, 5].then(3, 1, 5),
    "labels": Values([[1, 2, 2], [3, 4, 0], [0, 0, 0], [1, 1, 1]], "int32").then([[2]]),
    "frames": Values([6, 4, 3, 4]).then([3]),
    "counts": Values([3, 2, 0, 3]).then([1]),
}
RNNT = {
    "x": Fixed[3, 4, 3, 5].then(1, 1, 2, 5),
    "labels": Values([[1, 2], [3, 0], [0, 0]], "int32").then([[4]]),
    "frames": Values([4, 2, 3], "int32").then([1]),
    "counts": Values([2, 1, 0], "int32").then([1]),
}
# Two boxes share a cell, one belongs to another head, and the last is padding.
TRUTH = [
    [0.3, 0.4, 0.2, 0.3],
    [0.32, 0.42, 0.22, 0.28],
    [0.8, 0.1, 0.5, 0.4],
    [0.5, 0.6, 0.9, 0.9],
    [0, 0, 0, 0],
]
YOLO = {
    "x": Fixed[2, 16, 4, 4].then(1, 16, 3, 3).between(-1, 1),
    "boxes": Values([TRUTH, TRUTH[::-1]]).then([TRUTH]),
    "labels": Values([[0, 2, 1, 1, 0], [0, 1, 2, 2, 1]], "int32").then([[1, 0, 2, 0, 0]]),
}
BRANCHES_IN_PYTHON = "paddle.static.nn.cond"  # Paddle's advice on an `if` that tests a tensor.
ANCHORS = [30, 28, 7, 9, 15, 14]


def reduced(function):
    return lambda *inputs: [function(*inputs, reduction=how) for how in ("none", "mean", "sum")]


def named(function, layer, only=None, **inputs):
    def program(*tensors):
        return [*reduced(getattr(F, function))(*tensors), getattr(nn, layer)()(*tensors)]

    return Case(function, program, only=only, **inputs)


def yolo(x, boxes, labels, scores=None, **options):
    return paddle.vision.ops.yolo_loss(x, boxes, labels, ANCHORS, [1, 2], 3, 0.3, 8, scores, **options)


def with_margins(logits, label, margins):
    chosen = F.one_hot(label, logits.shape[-1])
    moved = paddle.cos(margins[0] * paddle.acos(logits) + margins[1]) - margins[2]
    logs = F.log_softmax(8 * (chosen * moved + (1 - chosen) * logits))
    return -(chosen * logs).sum(-1, keepdim=True), logs.exp()


def margin_case(name, *margins):
    return Case(
        f"margin_cross_entropy_{name}",
        lambda x, label: F.margin_cross_entropy(x, label, *margins, 8.0, False, True, None),
        cpu_twin=lambda x, label: with_margins(x, label, margins),
        x=X.between(-0.9, 0.9),
        label=CLASSES,
    )


def adaptive(x, label, head, projection, tail):
    return F.adaptive_log_softmax_with_loss(x, label, head, [[projection, tail]], [2, 5])


def old(name, *results, ports, **attributes):
    return lambda *inputs: legacy_op(
        name, *results, **dict(zip(ports.split(), inputs, strict=True)), **attributes
    )


CASES = [
    named("binary_cross_entropy", "BCELoss", x=SHARES, label=SHARES),
    named("binary_cross_entropy_with_logits", "BCEWithLogitsLoss", x=X.between(-30, 30), label=SHARES),
    named("cosine_embedding_loss", "CosineEmbeddingLoss", x=X, y=X, label=SIGNS),
    named("cross_entropy", "CrossEntropyLoss", x=X, label=CLASSES),
    named("ctc_loss", "CTCLoss", **CTC),
    named("gaussian_nll_loss", "GaussianNLLLoss", x=X, label=X, variance=SHARES),
    named("hinge_embedding_loss", "HingeEmbeddingLoss", x=Fixed[4].then(2), label=SIGNS),
    named("kl_div", "KLDivLoss", x=X, label=X.between(-0.2, 1)),
    named("l1_loss", "L1Loss", x=X, label=X),
    named("margin_ranking_loss", "MarginRankingLoss", x=Fixed[4].then(2), y=Fixed[4].then(2), label=SIGNS),
    named("mse_loss", "MSELoss", x=X, label=X),
    named(
        "multi_label_margin_loss",
        "MultiLabelMarginLoss",
        only=3,
        x=Fixed[2, 4],
        label=Values([[3, 0, -1, 1], [1, -1, -1, -1]]),
    ),
    named("multi_label_soft_margin_loss", "MultiLabelSoftMarginLoss", x=X, label=SHARES),
    named("multi_margin_loss", "MultiMarginLoss", x=Fixed[4, 5], label=Values([1, 3, 4, 0])),
    named("nll_loss", "NLLLoss", x=X, label=IGNORED),
    named("poisson_nll_loss", "PoissonNLLLoss", x=X, label=SHARES),
    named("rnnt_loss", "RNNTLoss", **RNNT),
    named("smooth_l1_loss", "SmoothL1Loss", x=X, label=X),
    named("soft_margin_loss", "SoftMarginLoss", x=Fixed[4].then(2), label=SIGNS),
    named("triplet_margin_loss", "TripletMarginLoss", x=X, near=X, far=X),
    named("triplet_margin_with_distance_loss", "TripletMarginWithDistanceLoss", x=X, near=X, far=X),
    Case("dice_loss", lambda x, label: F.dice_loss(x, label.unsqueeze(1)), x=SHARES, label=CLASSES),
    Case("log_loss", lambda x, label: F.log_loss(x, label, 0.01), x=COLUMN.between(0, 1), label=FLAGS),
    Case(
        "npair_loss",
        lambda *inputs: F.npair_loss(*inputs),
        x=Fixed[4, 5],
        y=Fixed[4, 5],
        label=Values([1.0, 0, 1, 2]),
    ),
    Case("sigmoid_focal_loss", reduced(lambda *a, **k: F.sigmoid_focal_loss(*a, **k)), x=COLUMN, label=FLAGS),
    Case("square_error_cost", lambda x, label: F.square_error_cost(x, label), x=X, label=X),
    Case(
        "softmax_with_cross_entropy",
        lambda x, label: F.softmax_with_cross_entropy(x, label.unsqueeze(1)),
        x=X,
        label=IGNORED,
    ),
    Case(
        "adaptive_log_softmax",
        adaptive,
        unsavable=BRANCHES_IN_PYTHON,
        only=3,
        x=Fixed[4, 6],
        label=Values([1, 3, 4, 0]),
        head=Weight[6, 3],
        projection=Weight[6, 2],
        tail=Weight[2, 3],
    ),
    Case(
        "adaptive_log_softmax_layer",
        lambda x, label: nn.AdaptiveLogSoftmaxWithLoss(8, 5, [2], div_value=2.0)(x, label),
        unsavable=BRANCHES_IN_PYTHON,
        only=3,
        x=Fixed[4, 8],
        label=Values([1, 3, 4, 0]),
    ),
    # Other arguments.
    Case(
        "binary_cross_entropy_of_certainty",
        reduced(F.binary_cross_entropy),
        x=EDGES,
        label=Values([0.0, 1, 0, 1, 1]),
    ),
    Case(
        "positive_weight",
        lambda x, label, w: F.binary_cross_entropy_with_logits(x, label, reduction="none", pos_weight=w),
        x=X,
        label=SHARES,
        w=Fixed[5].between(0.5, 3),
    ),
    Case(
        "logits_normalized",
        old("sigmoid_cross_entropy_with_logits", ports="X Label", normalize=True, ignore_index=-1),
        translated=True,
        x=Fixed[4].then(2),
        label=SIGNS,
    ),
    Case(
        "cross_entropy_weighed",
        lambda x, label, w: [F.cross_entropy(x, label, w), F.cross_entropy(x, label, label_smoothing=0.1)],
        x=X,
        label=CLASSES,
        w=Fixed[5].between(0.5, 3),
    ),
    Case(
        "nll_loss_of_images",
        lambda *inputs: [*reduced(F.nll_loss)(*inputs), F.nll_loss(*inputs, 1, "none")],
        x=Fixed[2, 3, 4, 2].free(0),
        label=Fixed[2, 4, 2].astype("int64").between(0, 3).free(0),
        w=Fixed[3].between(0.5, 3),
    ),
    Case("kl_div_batchmean", lambda x, label: F.kl_div(x, label, "batchmean"), x=X, label=SHARES),
    Case("kl_div_log_target", lambda x, label: F.kl_div(x, label, "none", True), only=3, x=X, label=X),
    Case("huber_delta", lambda x, label: F.smooth_l1_loss(x, label, "none", 0.5), x=X, label=X),
    Case("ctc_blank", lambda *inputs: F.ctc_loss(*inputs, 4, "none", True), **CTC),
    Case(
        "ctc_long",
        lambda *inputs: F.ctc_loss(*inputs, reduction="none"),
        x=Fixed[60, 3, 7].between(-8, 8),
        labels=Fixed[3, 20].astype("int32").between(1, 7),
        frames=Values([60, 45, 51]),
        counts=Values([20, 7, 19]),
    ),
    Case("ctc_float64", lambda *inputs: F.ctc_loss(*inputs), **{**CTC, "x": CTC["x"].astype("float64")}),
    Case("rnnt_blank", lambda *inputs: F.rnnt_loss(*inputs, 4, 0.5, "none"), **RNNT),
    Case(
        "hsigmoid_loss",
        lambda x, label, w, b: F.hsigmoid_loss(x, label, 6, w, b),
        x=X,
        label=CLASSES,
        w=Weight[5, 5],
        b=Weight[5, 1],
    ),
    Case(
        "hsigmoid_layer",
        lambda x, label: nn.HSigmoidLoss(5, 8, bias_attr=False)(x, label),
        x=X,
        label=CLASSES,
    ),
    Case(
        "hsigmoid_own_tree",
        lambda x, label, w, nodes, turns: F.hsigmoid_loss(x, label, 4, w, None, nodes, turns),
        x=Fixed[2, 5].between(-60, 60),
        label=Values([0, 1]),
        w=Weight[4, 5],
        nodes=Values([[0, 2, 3], [1, -1, 2]]),
        turns=Values([[1, 0, 1], [0, -1, 1]]),
    ),
    margin_case("arcface", 1.0, 0.5, 0.0),
    margin_case("cosface", 1.0, 0.0, 0.35),
    margin_case("combined", 1.35, 0.3, 0.2),
    Case("yolo_loss", yolo, **YOLO),
    Case(
        "yolo_loss_with_scores",
        lambda *inputs: yolo(*inputs, use_label_smooth=False, scale_x_y=1.2),
        **YOLO,
        scores=Fixed[2, 5].then(1, 5).between(0.2, 1),
    ),
    Case("accuracy", lambda x, label: paddle.metric.accuracy(x, label.unsqueeze(1), 2), x=X, label=CLASSES),
    Case(
        "static_accuracy", lambda x, label: paddle.static.accuracy(x, label.unsqueeze(1)), x=X, label=CLASSES
    ),
    Case(
        "accuracy_counts",
        old(
            "accuracy",
            "Accuracy",
            Port("Correct", dtype="int32"),
            Port("Total", dtype="int32"),
            ports="Out Indices Label",
        ),
        only=2,
        x=Fixed[3, 2],
        indices=Values([[0, 1], [2, 1], [3, 0]]),
        label=Values([[1], [0], [3]]),
    ),
    # Operators without a function in Paddle 2.
    Case("hinge_loss", old("hinge_loss", ports="Logits Labels"), translated=True, x=COLUMN, label=FLAGS),
    Case("modified_huber_loss", old("modified_huber_loss", ports="X Y"), only=2, x=COLUMN, label=FLAGS),
    Case("rank_loss", old("rank_loss", ports="Left Right Label"), only=2, x=COLUMN, y=COLUMN, label=FLAGS),
    Case(
        "teacher_student",
        old("teacher_student_sigmoid_loss", ports="X Label"),
        only=2,
        x=Fixed[6, 1],
        label=Values([[-2.0], [-1], [0], [0.4], [1], [1.7]]),
    ),
    Case("bpr_loss", old("bpr_loss", ports="X Label"), only=2, x=Fixed[2, 5], label=Values([[1], [4]])),
    Case(
        "old_cross_entropy",
        old("cross_entropy", ports="X Label", ignore_index=2),
        only=2,
        x=Values([[0.2, 0.8, 0], [0, 0.5, 0.5], [0.1, 0.2, 0.7]]),
        label=Values([[1], [0], [2]]),
    ),
    Case(
        "old_cross_entropy_soft",
        old("cross_entropy", ports="X Label", soft_label=True),
        only=2,
        x=SHARES,
        label=SHARES,
    ),
    Case("cross_entropy2", old("cross_entropy2", ports="X Label"), only=2, x=SHARES, label=IGNORED),
]
