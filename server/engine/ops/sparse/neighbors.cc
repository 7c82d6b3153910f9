// Sampling the neighbours of a graph's nodes, and numbering them anew.

#include "engine/ops/detection/ragged.h"
#include "engine/ops/lookup.h"
#include "engine/ops/random/noise.h"
#include "engine/ops/sparse/families.h"

namespace p2o {
namespace {

using enum DType;

// Runs of these lengths, end to end. For each of their elements: its run, and its place in that.
struct Runs {
  Value* owners;
  Value* places;
};

Runs LayOut(Builder& b, Value* lengths) {
  Value* starts = b.Sub(b.Emit("CumSum", {lengths, b.Int(0)}), lengths);
  Value* total = b.Reduce("ReduceSum", lengths, {0}, true);
  Value* filled = b.Squeeze(b.Emit("NonZero", {lengths}), {0});
  Value* marks = b.Emit("ScatterElements", {b.Full(total, 0, kInt64), b.Gather(starts, filled),
                                            b.Full(b.ShapeOf(filled), 1, kInt64)});
  Value* owners = b.Gather(filled, b.Sub(b.Emit("CumSum", {marks, b.Int(0)}), 1));
  return {owners, b.Sub(b.Iota(total), b.Gather(starts, owners))};
}

// The nodes of `x` keep their places as numbers, and other neighbours follow as they come. `count` has a
// round of `x` for each kind of edge.
Values Reindex(const Op& op, Builder& b) {
  op.Ignore({"hashtable_value", "hashtable_index"});  // A GPU's scratch space.
  Value* x = op.Vector("x");
  Value* neighbors = op.Vector("neighbors");
  Value* count = b.Length(x, 0);
  Value* last = b.Sub(count, 1);
  Value* reversed = b.Gather(x, b.Sub(last, b.Iota(count)));
  // Of a node that `x` repeats, the last place counts.
  const auto place_in_x = [&](Value* nodes) { return b.Sub(last, PlacesIn(b, reversed, nodes)); };
  Value* known = place_in_x(neighbors);
  Value* is_new = b.Less(known, 0);
  Value* added = DistinctOf(b, WhereSet(b, neighbors, is_new), false).values;
  Value* sources = b.Where(is_new, b.Add(PlacesIn(b, added, neighbors), count), known);
  Value* targets = b.Gather(place_in_x(x), b.Binary("Mod", LayOut(b, op.Vector("count")).owners, count));
  const DType dtype = op.Input("x")->dtype();
  return {b.Cast(sources, dtype), b.Cast(targets, dtype), b.Cast(b.Concat({x, added}), dtype)};
}

// The edges of a node race, each at the rate of its weight. A node that has few enough keeps them all, in
// order.
Values Sample(const Op& op, Builder& b, Value* nodes, Value* weights) {
  op.Ignore({"return_eids"});  // Results that nothing uses are dropped.
  Value* starts = b.Gather(op.Vector("colptr"), nodes);
  Value* counts = b.Sub(b.Gather(op.Vector("colptr"), b.Add(nodes, 1)), starts);
  const Runs runs = LayOut(b, counts);
  Value* edges = b.Add(b.Gather(starts, runs.owners), runs.places);
  if (const int64_t most = op.Int("sample_size"); most >= 0) {
    Value* times = Noise(op, b).Exponential(b.ShapeOf(edges), kFloat64);
    if (weights) times = b.Div(times, b.Gather(weights, edges));
    // One sort serves all nodes, as each has a range of keys to itself.
    Value* keys = b.Add(b.Cast(b.Mul(runs.owners, 2), kFloat64), b.Sub(1, b.Div(1, b.Add(times, 1))));
    Value* has_more = b.Gather(b.Greater(counts, most), runs.owners);
    edges = WhereSet(b, b.Where(has_more, b.Gather(edges, RisingOrder(b, keys)), edges),
                     b.Less(runs.places, most));
    counts = b.Min(counts, most);
  }
  Value* ids = op.IsTensor("eids") ? b.Gather(b.AsVector(op.Input("eids")), edges) : nullptr;
  return {b.Gather(b.AsVector(op.Input("row")), edges), b.Cast(counts, kInt32), ids};
}

Values SampleEvenly(const Op& op, Builder& b) {
  op.Ignore({"perm_buffer", "flag_perm_buffer"});  // A GPU's scratch space.
  return Sample(op, b, op.Vector("x"), nullptr);
}

Values SampleByWeight(const Op& op, Builder& b) {
  return Sample(op, b, op.Vector("input_nodes"), op.Vector("edge_weight", kFloat64));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"graph_sample_neighbors", SampleEvenly},
    {"reindex_graph", Reindex},
    {"weighted_sample_neighbors", SampleByWeight},
});

}  // namespace

Lowerings NeighborLowerings() { return kLowerings; }

}  // namespace p2o
