#include "engine/ops/reshaping.h"

#include <algorithm>

namespace p2o {
namespace {

// True if no length can be 0.
bool IsFilled(std::span<const Dim> lengths) {
  return std::ranges::all_of(lengths, [](Dim length) { return length.is_number() && length.value() > 0; });
}

}  // namespace

Value* MergeAxes(Builder& b, Value* x, int64_t first, int64_t end) {
  if (end == first) return b.Unsqueeze(x, {first});
  if (end == first + 1) return x;
  if (first < 0 || first > end || end > x->rank())
    throw MalformedGraph(Format("{} has no axes {} to {}", ToString(x->type), first, end - 1));
  if (first == 1 && end == x->rank()) return AsMatrix(b, x, 1);
  if (first == 0 && end == x->rank() - 1) return AsMatrix(b, x, end);
  // -1 is ambiguous if another length is 0.
  const bool others_are_filled =
      IsFilled(std::span(x->shape()).first(first)) && IsFilled(std::span(x->shape()).subspan(end));
  Value* merged =
      others_are_filled ? b.Ints({-1}) : b.Reduce("ReduceProd", b.ShapeOf(x, first, end), {0}, true);
  if (std::ranges::contains(x->shape(), Dim(0)) && !others_are_filled)
    return ReshapeExactly(b, x, b.Concat({b.ShapeOf(x, 0, first), merged, b.ShapeOf(x, end, kToEnd)}));
  return b.Reshape(x, b.Concat({b.Ints(std::vector<int64_t>(first, 0)), merged, b.ShapeOf(x, end, kToEnd)}));
}

Value* AsMatrix(Builder& b, Value* x, int64_t axis) {
  if (axis < 0 || axis > x->rank())
    throw MalformedGraph(Format("{} cannot be flattened at axis {}", ToString(x->type), axis));
  return x->rank() == 2 && axis == 1 ? x : b.Emit("Flatten", {x}, {{"axis", axis}});
}

Value* ReshapeExactly(Builder& b, Value* x, Value* shape) {
  if (shape->elements && IsFilled(*shape->elements)) return b.Reshape(x, shape);
  if (x->fixed_size() == 0) return b.Full(shape, 0, x->dtype());
  if (shape->fixed_size() == 1) return b.AsVector(x);
  return b.Emit("Reshape", {x, shape}, {{"allowzero", 1}});
}

Value* WithRank(Builder& b, Value* x, int64_t rank) {
  const int64_t surplus = x->rank() - rank;
  return surplus > 0 ? b.Squeeze(x, Indices(0, surplus)) : b.Unsqueeze(x, Indices(0, -surplus));
}

Value* Stacked(Builder& b, Values parts, int64_t axis) {
  for (Value*& part : parts) part = b.Unsqueeze(part, {axis});
  return b.Concat(parts, axis);
}

// Expand finds the shape, because the greater of two lengths is wrong for 0 and 1.
Values Broadcast(Builder& b, Values tensors) {
  if (tensors.empty()) return tensors;
  for (size_t i = 1; i < tensors.size(); ++i) tensors[0] = b.Expand(tensors[0], b.ShapeOf(tensors[i]));
  for (size_t i = 1; i < tensors.size(); ++i) tensors[i] = b.Expand(tensors[i], b.ShapeOf(tensors[0]));
  return tensors;
}

Value* DiagonalNumbers(Builder& b, const Operand& rows, const Operand& columns) {
  return b.Sub(b.Iota(columns), b.Unsqueeze(b.Iota(rows), {1}));
}

}  // namespace p2o
