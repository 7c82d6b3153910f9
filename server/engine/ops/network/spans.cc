#include "engine/ops/network/spans.h"

#include <utility>

#include "engine/ops/network/widening.h"

namespace p2o {
namespace {

// Each window at the widest, with its last position repeated, and which of those positions are its own.
std::pair<Value*, Value*> Positions(Builder& b, const Spans& spans) {
  Value* positions = b.Add(spans.starts, b.Iota(spans.widest));
  Value* inside = b.Less(positions, spans.ends);
  return {b.Where(inside, positions, b.Sub(spans.ends, 1)), inside};
}

}  // namespace

Spans AdaptiveSpans(Builder& b, Value* length, Value* count) {
  Value* scaled = b.Mul(b.Unsqueeze(b.Iota(count), {1}), length);
  return {b.Div(scaled, count), b.Div(b.Add(scaled, b.Add(length, b.Sub(count, 1))), count),
          b.Add(b.Div(length, count), 2)};
}

Value* PoolSpans(Builder& b, Value* x, int64_t axis, const Spans& spans, bool is_max) {
  const auto [positions, inside] = Positions(b, spans);
  if (is_max) return b.Reduce("ReduceMax", b.Gather(x, positions, axis), {axis + 1}, false);
  Value* windows = b.Gather(Widened(b, x), positions, axis);
  const int64_t later_axes = x->rank() - axis - 1;
  Value* sums = b.Reduce("ReduceSum", b.Where(b.Unsqueeze(inside, Indices(2, 2 + later_axes)), windows, 0),
                         {axis + 1}, false);
  Value* counts = b.Unsqueeze(b.Squeeze(b.Sub(spans.ends, spans.starts), {1}), Indices(1, 1 + later_axes));
  return b.Cast(b.Div(sums, b.Cast(counts, sums->dtype())), x->dtype());
}

Value* SpatialIndices(Builder& b, Value* x) {
  Value* lengths = b.ShapeOf(x, 2, kToEnd);
  return b.Reshape(b.Iota(b.Reduce("ReduceProd", lengths, {0}, true)), b.Concat({b.Ints({1, 1}), lengths}));
}

Values MaxOfSpans(Builder& b, Value* x, Value* indices, const std::vector<Spans>& spans) {
  indices = b.Expand(indices, b.ShapeOf(x));
  // The last axis goes first, so that a tie is decided row by row.
  for (int64_t axis = x->rank() - 1; axis >= 2; --axis) {
    Value* positions = Positions(b, spans.at(axis - 2)).first;
    Value* windows = b.Gather(x, positions, axis);
    Value* best = b.Emit("ArgMax", {windows}, {{"axis", axis + 1}});
    const auto pick = [&](Value* candidates) {
      return b.Squeeze(b.Emit("GatherElements", {candidates, best}, {{"axis", axis + 1}}), {axis + 1});
    };
    x = pick(windows);
    indices = pick(b.Gather(indices, positions, axis));
  }
  return {x, indices};
}

}  // namespace p2o
