#include "engine/decompose/indexing.h"

#include <algorithm>

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Value* FromFront(Builder& b, Value* indices, Value* lengths) {
  return b.Where(b.Less(indices, 0), b.Add(indices, b.Cast(lengths, indices->dtype())), indices);
}

// The rows that the last axis of `indices` names, once the axes of `x` up to the last indexed one are merged.
Value* RowNumbers(Builder& b, Value* x, Value* indices, int64_t batch_axes) {
  Value* rows = nullptr;
  for (int64_t axis = 0; axis < batch_axes + indices->FixedDim(-1); ++axis) {
    Value* length = b.AsScalar(b.Length(x, axis));
    Value* places = axis < batch_axes ? b.Unsqueeze(b.Iota(length), Indices(1, indices->rank() - 1 - axis))
                                      : FromFront(b, b.Gather(indices, b.Int(axis - batch_axes), -1), length);
    rows = rows ? b.Add(b.Mul(rows, length), places) : places;
  }
  return rows;
}

bool NamesFixedAxes(const Node& node) {
  const Value* indices = node.input(1);
  return node.input(0)->type.shape && indices->type.shape && indices->dim(-1).is_number() &&
         indices->dim(-1) != 0;
}

}  // namespace

Values GatherNdByGather(const Node& node, Builder& b) {
  if (!NamesFixedAxes(node)) return {};
  Value* x = node.input(0);
  const int64_t batch_axes = node.Int("batch_dims", 0);
  const int64_t merged = batch_axes + node.input(1)->FixedDim(-1);
  Value* rows = RowNumbers(b, x, node.input(1), batch_axes);
  if (merged == 1) return b.Gather(x, rows);
  Value* count = b.Length(x, 0);
  for (int64_t axis = 1; axis < merged; ++axis) count = b.Mul(count, b.Length(x, axis));
  return b.Gather(ReshapeExactly(b, x, b.Concat({count, b.ShapeOf(x, merged, kToEnd)})), rows);
}

Values ScatterNdByComparing(const Node& node, Builder& b) {
  constexpr double kMostPairs = 1 << 22;  // Also few enough for float32 to number the updates.
  Value* x = node.input(0);
  const auto shape = x->fixed_shape();
  const auto numbers = node.input(1)->fixed_size();
  if (!shape || !numbers || !NamesFixedAxes(node) || node.String("reduction", "none") != "none") return {};
  const int64_t depth = node.input(1)->FixedDim(-1);
  const int64_t updates = *numbers / depth;
  if (updates == 0 || x->fixed_size() == 0) return x;
  const int64_t rows = std::ranges::fold_left(std::span(*shape).first(depth), int64_t{1}, std::multiplies());
  if (static_cast<double>(rows) * static_cast<double>(updates) > kMostPairs) return {};
  Value* targets = b.AsVector(RowNumbers(b, x, node.input(1), 0));
  Value* hits = b.Cast(b.Equal(b.Unsqueeze(b.Iota(rows), {1}), targets), DType::kFloat32);
  Value* ranks = b.Cast(b.Add(b.Iota(updates), 1), DType::kFloat32);
  Value* last = b.Cast(b.Reduce("ReduceMax", b.Mul(hits, ranks), {1}, false), DType::kInt64);
  Value* sources = b.Where(b.Greater(last, 0), b.Add(last, rows - 1), b.Iota(rows));
  Value* all = b.Concat({b.Reshape(x, {rows, -1}), b.Reshape(node.input(2), {updates, -1})});
  return b.Reshape(b.Gather(all, sources), *shape);
}

Values GatherElementsOfEqualShape(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* indices = node.input(1);
  if (!x->type.shape || !indices->type.shape) return {};
  for (int64_t axis = 0; axis < x->rank(); ++axis) {
    if (axis != x->Axis(node.Int("axis", 0)) && x->dim(axis) != indices->dim(axis))
      x = b.Slice(x, {axis}, {0}, b.Length(indices, axis));
  }
  return x == node.input(0) ? Values() : b.Emit(node.op, {x, indices}, node.attributes);
}

Values ScatterElementsWithRoom(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* indices = node.input(1);
  if (!x->type.shape || !indices->type.shape) return {};
  const int64_t axis = x->Axis(node.Int("axis", 0));
  if (x->dim(axis) == indices->dim(axis) || indices->dim(axis) == 0) return {};
  Value* length = b.Length(x, axis);
  Value* missing = b.Max(b.Sub(b.Length(indices, axis), length), 0);
  if (missing->AsReal() == 0) return {};
  Value* room =
      b.Full(b.Concat({b.ShapeOf(x, 0, axis), missing, b.ShapeOf(x, axis + 1, kToEnd)}), 0, x->dtype());
  Value* scattered = b.Emit(
      node.op, {b.Concat({x, room}, axis), FromFront(b, indices, length), node.input(2)}, node.attributes);
  return b.Slice(scattered, {axis}, {0}, length);
}

}  // namespace p2o
