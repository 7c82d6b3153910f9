#include "engine/ops/network/grid_positions.h"

namespace p2o {
namespace {

// Folds positions into [0, span].
Value* Reflect(Builder& b, Value* positions, Value* span) {
  Value* period = b.Max(b.Mul(span, 2), 1);
  Value* distance = b.Emit("Abs", {positions});
  Value* phase = b.Sub(distance, b.Mul(b.Emit("Floor", {b.Div(distance, period)}), period));
  return b.Min(phase, b.Sub(period, phase));
}

}  // namespace

Value* GridLengths(Builder& b, Value* x) {
  Values lengths;
  for (int64_t axis = x->rank() - 1; axis >= 2; --axis) lengths.push_back(b.Length(x, axis));
  return b.Concat(lengths);
}

Value* GridPositions(Builder& b, Value* x, Value* grid, std::string_view padding, bool align_corners) {
  const DType dtype = grid->dtype() == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  Value* lengths = b.Cast(GridLengths(b, x), dtype);
  Value* last = b.Sub(lengths, 1);
  Value* span = align_corners ? last : lengths;
  Value* positions = b.Mul(b.Add(b.Cast(grid, dtype), 1), b.Mul(span, 0.5));
  if (padding == "reflection") positions = Reflect(b, positions, span);
  if (!align_corners) positions = b.Sub(positions, 0.5);
  return padding == "zeros" ? positions : b.Min(b.Max(positions, 0), last);
}

}  // namespace p2o
