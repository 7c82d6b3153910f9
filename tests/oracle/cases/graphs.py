"""Message passing and segment pooling, as graph networks use them."""

from paddle import geometric

from harness import Case, Dynamic, Values

NODES = Dynamic[4, 2].then(5, 3)
EDGES = {"source": Values([0, 1, 2, 0]).then([4, 4]), "target": Values([1, 2, 1, 0]).then([3, 3])}


def messages(x, source, target, size=None):
    return [geometric.send_u_recv(x, source, target, how, size) for how in ("sum", "mean", "max", "min")]


def segments(x, ids):
    pools = (geometric.segment_sum, geometric.segment_mean, geometric.segment_max, geometric.segment_min)
    return [pool(x, ids) for pool in pools]


CASES = [
    Case("messages", messages, x=NODES, **EDGES),
    Case("messages_of_integers", messages, x=NODES.astype("int64"), **EDGES),
    Case("messages_to_a_size", messages, x=NODES, **EDGES, size=Values([6], "int32").then([4])),
    Case("segments", segments, x=NODES, ids=Values([0, 0, 2, 3]).then([1, 1, 1, 4, 4])),
]
