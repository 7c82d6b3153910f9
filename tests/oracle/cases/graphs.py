"""Message passing and segment pooling, as graph networks use them."""

import paddle
from paddle import geometric, incubate

from harness import Case, Dynamic, Fixed, Values

NODES = Dynamic[4, 2].then(5, 3)
EDGES = {"source": Values([0, 1, 2, 0]).then([4, 4]), "target": Values([1, 2, 1, 0]).then([3, 3])}
# In compressed columns: node i has the neighbours rows[starts[i]:starts[i + 1]].
GRAPH = {"rows": Values([3, 1, 2, 0, 4, 4, 1, 2]), "starts": Values([0, 3, 3, 4, 6, 8])}
CHOSEN = Values([3, 0, 1, 3]).then([1]).then([2, 4])
NEIGHBORS = {
    "x": Values([7, 2, 5]).then([4, 4]),
    "neighbors": Values([9, 5, 8, 9, 7]).then([4]),
    "count": Values([2, 0, 3], "int32").then([1, 0]),
}


def messages(x, source, target, size=None):
    return [geometric.send_u_recv(x, source, target, how, size) for how in ("sum", "mean", "max", "min")]


def segments(x, ids):
    pools = (geometric.segment_sum, geometric.segment_mean, geometric.segment_max, geometric.segment_min)
    return [pool(x, ids) for pool in pools]


def messages_with_edges(x, y, source, target):
    ways = [("add", "sum"), ("sub", "mean"), ("mul", "max"), ("div", "min")]
    return [geometric.send_ue_recv(x, y, source, target, *way) for way in ways]


def both_ends(x, y, source, target):
    return [geometric.send_uv(x, y, source, target, how) for how in ("add", "sub", "mul", "div")]


def under_old_names(x, source, target):
    pools = (incubate.segment_sum, incubate.segment_mean, incubate.segment_max, incubate.segment_min)
    return [incubate.graph_send_recv(x, source, target, "max"), *(pool(x, source * 0) for pool in pools)]


def all_neighbors(rows, starts, nodes):
    return [
        geometric.sample_neighbors(rows, starts, nodes, 9, eids=rows * 10, return_eids=True),
        incubate.graph_sample_neighbors(rows, starts, nodes, sample_size=3),
    ]


def weighted_neighbors(rows, starts, nodes, weights, count):
    return geometric.weighted_sample_neighbors(rows, starts, weights, nodes, count)


def two_of_each(rows, starts, nodes):
    neighbors, counts = geometric.sample_neighbors(rows, starts, nodes, 2)
    pairs = neighbors.reshape([-1, 2])
    return [pairs[:, 0], pairs[:, 1] - pairs[:, 0], counts]


def two_kinds(x, neighbors, count):
    return geometric.reindex_heter_graph(x, [neighbors, paddle.flip(neighbors, 0) + 1], [count, count])


CASES = [
    Case("messages", messages, x=NODES, **EDGES),
    Case("messages_of_integers", messages, x=NODES.astype("int64"), **EDGES),
    Case("messages_to_a_size", messages, x=NODES, **EDGES, size=Values([6], "int32").then([4])),
    Case("segments", segments, x=NODES, ids=Values([0, 0, 2, 3]).then([1, 1, 1, 4, 4])),
    Case("messages_with_edges", messages_with_edges, x=NODES, y=Fixed[4].then(2).between(1, 2), **EDGES),
    Case(
        "both_ends",
        both_ends,
        x=Fixed[4, 1, 3].then(5, 1, 3),
        y=Fixed[4, 2, 1].then(5, 2, 1).between(1, 2),
        **EDGES,
    ),
    Case(
        "old_names",
        under_old_names,
        x=Dynamic[4, 2],
        source=Values([0, 1, 2, 0]),
        target=Values([1, 2, 1, 0]),
    ),
    Case(
        "reindex",
        lambda *graph: [geometric.reindex_graph(*graph), incubate.graph_reindex(*graph)],
        **NEIGHBORS,
    ),
    Case("reindex_two_kinds", two_kinds, **NEIGHBORS),
    Case("all_neighbors", all_neighbors, **GRAPH, nodes=CHOSEN),
    Case(
        "all_weighted_neighbors",
        lambda *graph: weighted_neighbors(*graph, 3),
        **GRAPH,
        nodes=CHOSEN,
        weights=Fixed[8].between(1, 2),
    ),
    Case("some_neighbors", two_of_each, random=True, **GRAPH, nodes=Values([0] * 3000)),
    Case(
        "some_weighted_neighbors",
        lambda *graph: weighted_neighbors(*graph, 2),
        random=True,
        **GRAPH,
        nodes=Values([0, 1, 2] * 1500),
        weights=Values([0.1, 5.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]),
    ),
    Case(
        "several_hops",
        lambda rows, starts, nodes: incubate.graph_khop_sampler(rows, starts, nodes, [2, 2]),
        refused="graph_khop_sampler",
        **GRAPH,
        nodes=Values([0, 3]),
    ),
]
