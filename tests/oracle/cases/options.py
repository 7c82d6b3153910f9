"""The options that change what an operator becomes."""

import numpy as np
import paddle

from cases._boxes import boxes, counts, scores
from cases._nms import nms1, nms3
from cases._polygons import rotated
from harness import Case, Values

PADDED = "nms: NMS_MODE_PADDED"
BATCHES = {
    "boxes": boxes((3, 10), (1, 10), (2, 10)),
    "scores": scores((3, 2, 10), (1, 2, 10), (2, 2, 10), gains=[[1, 0.01, 0.4], 1, 0.01]),
}


def padded(rows, sizes, length):
    result = np.zeros((len(sizes), length, rows.shape[1]), rows.dtype)
    result[:, :, 0] = -1
    for image, own in enumerate(np.split(rows, np.cumsum(sizes)[:-1])):
        result[image, : len(own)] = own
    return result


def pad_to(length):
    """For a model whose only 1-D output is the counts."""

    def pad(outputs):
        (sizes,) = (array for array in outputs.values() if array.ndim == 1)
        return {name: x if x is sizes else padded(x, sizes, length) for name, x in outputs.items()}

    return pad


def pad_by_index(outputs):
    """For a table and its index among 2 images of 10 boxes."""
    (name, table), (index_name, index) = outputs.items()
    sizes = np.bincount(index[:, 0] // 10, minlength=2).astype("int32")
    return {name: padded(table, sizes, 12), index_name: padded(index, sizes, 12), f"{name}_count": sizes}


def pad_one_image(outputs):
    ((name, table),) = outputs.items()
    table = table if table.size > 1 else np.zeros((0, 6), "float32")
    return {name: padded(table, [len(table)], 12), f"{name}_count": np.array([len(table)], "int32")}


def matrix(boxes, scores, keep_top_k):
    return paddle.vision.ops.matrix_nms(boxes, scores, 0.3, 0.2, -1, keep_top_k, background_label=-1)[:2]


CASES = [
    Case("padded", lambda b, s: nms3(b, s, keep_top_k=5), options=PADDED, expect=pad_to(5), **BATCHES),
    Case(
        "padded_past_all",
        lambda b, s: nms3(b, s, keep_top_k=99),
        options=PADDED,
        expect=pad_to(99),
        **BATCHES,
    ),
    Case(
        "padded_without_limit",
        lambda b, s: nms3(b, s, nms_top_k=7, keep_top_k=-1),
        options=PADDED,
        expect=pad_to(2 * 7),
        **BATCHES,
    ),
    Case(
        "padded_polygons",
        lambda b, s: nms3(b, s, nms_top_k=7, keep_top_k=-1),
        options=PADDED,
        expect=pad_to(2 * 7),
        boxes=rotated((3, 10), (1, 10), (2, 10), extent=15),
        scores=BATCHES["scores"],
    ),
    Case(
        "padded_by_class",
        nms3,
        options=PADDED,
        expect=pad_to(12),
        boxes=boxes((30, 3), (2, 3)),
        scores=scores((30, 3), (2, 3)),
        rois_num=counts([18, 0, 12], [2]),
    ),
    Case("padded_matrix", lambda b, s: matrix(b, s, 6), options=PADDED, expect=pad_to(6), **BATCHES),
    Case(
        "padded_matrix_without_limit",
        lambda b, s: matrix(b, s, -1),
        options=PADDED,
        expect=pad_to(2 * 10),
        **{name: x.free(0, 1) for name, x in BATCHES.items()},
    ),
    Case(
        "padded_gains_counts",
        lambda b, s: nms3(b, s)[:2],
        options=PADDED,
        expect=pad_by_index,
        boxes=boxes((2, 10)),
        scores=scores((2, 2, 10), gains=[[0.4, 1]]),
    ),
    Case(
        "padded_first_version",
        nms1,
        only=2,
        options=PADDED,
        expect=pad_one_image,
        boxes=boxes((1, 10)),
        scores=scores((1, 2, 10), (1, 2, 10), gains=[1, 0.01]),
    ),
    Case(
        "padded_then_sliced",
        lambda b, s: nms3(b, s)[0][:, 2:],
        options=PADDED,
        refused="NMS_NOT_LAST",
        **BATCHES,
    ),
    Case(
        "padded_then_scaled",
        lambda b, s: nms3(b, s)[0] * 2,
        options=PADDED,
        refused="NMS_NOT_LAST",
        **BATCHES,
    ),
    # ONNX Runtime has a kernel for this node.
    Case(
        "custom_node",
        lambda x: paddle.inverse(x).reshape([0, -1]),
        options='custom_ops {operator: "inverse" domain: "com.microsoft" name: "Inverse"}',
        x=Values([[[2.0, 1], [1, 3]], [[0, 4], [-1, 1]]]).free(0),
    ),
]
