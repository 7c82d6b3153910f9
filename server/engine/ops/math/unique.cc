#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

// The operand and the axis whose slices are compared. With no axis, all elements are.
std::pair<Value*, int64_t> Slices(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const std::vector<int64_t> axes = op.Ints("axis");
  if (axes.empty() || x->rank() == 0) return {b.AsVector(x), 0};
  return {x, x->Axis(axes.front())};
}

// All results but the first are positions or counts.
Values WithIndexType(const Op& op, Builder& b, Values results) {
  op.Ignore({"return_index", "return_inverse", "return_counts"});  // Results that nothing uses are dropped.
  const DType dtype = op.Dtype("dtype");
  for (Value*& result : std::span(results).subspan(1)) result = b.Cast(result, dtype);
  return results;
}

// Gives the values, their first places, each element's value and the counts.
Values Unique(const Op& op, Builder& b) {
  const auto [x, axis] = Slices(op, b);
  op.Ignore({"is_sorted"});  // PIR's kernel always sorts.
  Attributes attributes = {{"sorted", !op.Bool("keeps_order", false)}};
  if (x->rank() > 1) attributes.emplace_back("axis", axis);
  return WithIndexType(op, b, b.EmitMany("Unique", {x}, attributes, 4));
}

// Gives the values, each element's run and the runs' lengths.
Values UniqueConsecutive(const Op& op, Builder& b) {
  const auto [x, axis] = Slices(op, b);
  std::vector<int64_t> other_axes = Indices(0, x->rank());
  std::erase(other_axes, axis);
  Value* length = b.Length(x, axis);
  Value* positions = b.Iota(length);
  Value* differs = Any(b, b.Not(b.Equal(x, b.Gather(x, b.Sub(positions, 1), axis))), other_axes);
  Value* is_start = b.Or(differs, b.Equal(positions, 0));
  Value* starts = b.Squeeze(b.Emit("NonZero", {is_start}), {0});
  Value* ends = b.Slice(b.Concat({starts, length}), {0}, {1}, {kToEnd});
  Value* runs = b.Sub(b.Emit("CumSum", {b.Cast(is_start, DType::kInt64), b.Int(0)}), 1);
  return WithIndexType(op, b, {b.Gather(x, starts, axis), runs, b.Sub(ends, starts)});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"unique", Unique},
    {"unique_consecutive", UniqueConsecutive},
});

}  // namespace

Lowerings UniqueLowerings() { return kLowerings; }

}  // namespace p2o
