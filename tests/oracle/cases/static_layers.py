"""The functions of paddle.static and paddle.static.nn that make their own parameters.

Paddle 3 builds most of them only in the old format, so those cases are translated.
"""

import paddle
from paddle import static
from paddle.static import nn

from harness import IS_PIR, Case, Dynamic, Fixed, Port, Values, Weight, legacy_op

IMAGES = Fixed[2, 4, 5, 6].then(1, 4, 7, 5)
VOLUMES = Fixed[1, 2, 4, 5, 3].then(2, 2, 3, 4, 4)
SEQUENCE = Fixed[5, 3].then(2, 3).lod()
IDS = Values([[3], [0], [7]]).then([[1]])
SCORES = Values([[0.9, 0.1], [0.3, 0.7], [0.6, 0.4], [0.2, 0.8], [0.45, 0.55]])
CLICKS = Values([[0], [1], [1], [1], [0]])


def in_python(x):
    """The graph holds only the function's number, which means nothing to another process."""
    return nn.py_func(abs, x, x * 1)


def contrastive_cost(x, labels, weight, bias, scales):
    inputs = {"Input": x, "Label": labels, "Weight": weight, "Bias": bias, "SampleWeight": scales}
    classes = {"num_total_classes": 8, "num_neg_samples": 3, "custom_neg_classes": [1, 5, 1]}
    return legacy_op("nce", "Cost", Port("SampleLabels", dtype="int64"), **inputs, **classes)[0]


def started(results):
    """The harness fills only parameters, and these programs have other variables that last."""
    static.Executor().run(static.default_startup_program())
    return results


def global_variable(x):
    return started(x * static.create_global_var([3], 2.5, "float32", persistable=True))


def running_errors(x, y):
    return started(static.ctr_metric_bundle(x, y)[:2])


def translated_errors(x, y):
    assert IS_PIR, "the old format keeps the state"
    return running_errors(x, y)


CASES = [
    Case("fc", lambda x, y: nn.fc([x, y], 5, 2, activation="relu"), x=Fixed[2, 3, 4], y=Fixed[2, 3, 2, 3]),
    Case("batch_norm", lambda x: nn.batch_norm(x, "relu", is_test=True), translated=True, x=IMAGES),
    Case("group_norm", lambda x: nn.group_norm(x, 2, act="tanh"), translated=True, x=IMAGES),
    Case("instance_norm", lambda x: nn.instance_norm(x), translated=True, x=IMAGES),
    Case("layer_norm", lambda x: nn.layer_norm(x, begin_norm_axis=2), translated=True, x=Fixed[2, 3, 4, 2]),
    Case("spectral_norm", lambda x: nn.spectral_norm(x, 1, 2), translated=True, x=Fixed[3, 4, 2]),
    Case("conv2d", lambda x: nn.conv2d(x, 6, 3, 2, 1, groups=2, act="relu"), translated=True, x=IMAGES),
    Case("conv3d", lambda x: nn.conv3d(x, 3, 2), translated=True, x=VOLUMES),
    Case(
        "conv2d_transpose",
        lambda x: nn.conv2d_transpose(x, 3, filter_size=3, stride=2),
        translated=True,
        x=IMAGES,
    ),
    Case("conv3d_transpose", lambda x: nn.conv3d_transpose(x, 3, filter_size=2), translated=True, x=VOLUMES),
    Case(
        "deform_conv2d",
        lambda x, offset, mask: nn.deform_conv2d(x, offset, mask, 3, 2),
        translated=True,
        x=Fixed[1, 2, 4, 4],
        offset=Fixed[1, 8, 3, 3],
        mask=Fixed[1, 4, 3, 3],
    ),
    Case(
        "bilinear",
        lambda x, y: nn.bilinear_tensor_product(x, y, 3),
        translated=True,
        x=Fixed[2, 4],
        y=Fixed[2, 5],
    ),
    Case(
        "prelu",
        lambda x: [nn.prelu(x, mode) for mode in ("all", "channel", "element")],
        translated=True,
        x=Fixed[2, 3, 4, 2],
    ),
    Case("embedding", lambda ids: nn.embedding(ids, (8, 3), padding_idx=7), translated=True, ids=IDS),
    Case(
        "sparse_embedding",
        lambda ids: nn.sparse_embedding(ids, (8, 3)),
        only=3,
        unsavable="if x < y",
        ids=IDS,
    ),
    Case("row_conv", lambda x: nn.row_conv(x, 2), translated=True, x=Fixed[2, 5, 3]),
    Case("sequence_conv", lambda x: nn.sequence_conv(x, 4), translated=True, x=SEQUENCE),
    Case(
        "sequence_pool",
        lambda x: [nn.sequence_pool(x, "sqrt"), nn.sequence_first_step(x), nn.sequence_last_step(x)],
        translated=True,
        x=SEQUENCE,
    ),
    Case("sequence_softmax", lambda x: nn.sequence_softmax(x), translated=True, x=Fixed[5, 1].lod()),
    Case(
        "sequence_expand", lambda x, y: nn.sequence_expand(x, y), translated=True, x=Fixed[1, 2], y=SEQUENCE
    ),
    Case(
        "nce",
        lambda x, ids: nn.nce(x, ids, 8, num_neg_samples=2),
        translated=True,
        random=True,
        x=Fixed[3000, 4],
        ids=Fixed[3000, 1].astype("int64").between(0, 8),
    ),
    Case(
        "nce_of_given_classes",
        contrastive_cost,
        translated=True,
        x=Fixed[3, 4],
        labels=Values([[3, 1], [0, 2], [7, 7]]),
        weight=Weight[8, 4],
        bias=Weight[8, 1],
        scales=Fixed[3, 1],
    ),
    Case(
        "class_centers",
        lambda labels: paddle.nn.functional.class_center_sample(labels, 20, 3),
        labels=Values([2, 0, 11, 2]).then([19, 3, 4, 5, 9, 8, 7]),
    ),
    Case(
        "class_centers_are_even",
        lambda labels: paddle.nn.functional.class_center_sample(labels, 9000, 2000)[1],
        random=True,
        labels=Values([2, 0, 11]),
    ),
    Case("py_func", in_python, only=3, unsavable="The type of 'X' in py_func", x=Fixed[2, 3]),
    Case("py_func", in_python, only=2, refused="py_func", x=Fixed[2, 3]),
    Case("static_pylayer", lambda x: nn.static_pylayer(paddle.tanh, [x]), x=Dynamic[2, 3]),
    Case("global_variable", global_variable, translated=True, x=Fixed[2, 3]),
    Case("print", lambda x: static.Print(x), x=Fixed[2, 3]),
    Case("metric", lambda x, y: paddle.metric.Accuracy().compute(x, y), x=SCORES, y=CLICKS),
    Case(
        "identity_loss",
        lambda x: [paddle.incubate.identity_loss(x, how) for how in range(3)],
        x=Dynamic[2, 3],
    ),
    Case(
        "auc",
        lambda x, y: static.auc(x, y, num_thresholds=7),
        only=3,
        x=Fixed[40, 2].then(3, 2).between(0, 1),
        y=Fixed[40, 1].then(3, 1).astype("int64").between(0, 2),
    ),
    Case("auc_of_one_class", lambda x, y: static.auc(x, y)[0], only=3, x=SCORES, y=Values([[0]] * 5)),
    Case(
        "auc_of_all_batches",
        lambda x, y: started(static.auc(x, y)[0]),
        only=2,
        refused="auc",
        x=SCORES,
        y=CLICKS,
    ),
    Case("running_errors", running_errors, only=2, refused="keeps no state", x=Fixed[4, 1], y=Fixed[4, 1]),
    # Translation drops the writes to the totals.
    Case("running_errors", translated_errors, only=3, translated=True, x=Fixed[4, 1], y=Fixed[4, 1]),
]
