#include <functional>

#include "engine/ops/layout.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

Value* Element(Builder& b, Value* list, int64_t index) { return b.Slice(list, {0}, {index}, {index + 1}); }

// An axis that a slice drops is a plain index, whose end says nothing: x[-1] ends at 0.
Value* SliceAndDrop(const Op& op, Builder& b, Value* x, Value* starts, Value* ends, Value* steps) {
  op.Ignore({"infer_flags"});  // They say which bounds Paddle knew while building.
  std::vector<int64_t> dropped = op.Ints("decrease_axis");
  for (int64_t& axis : dropped) axis = x->Axis(axis);
  const std::vector<int64_t> axes = op.Ints("axes");
  std::vector<int64_t> kept_axes;
  std::vector<int64_t> kept;
  std::vector<std::pair<int64_t, int64_t>> indexed;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    if (std::erase(dropped, x->Axis(axes[i])) > 0) {
      indexed.emplace_back(x->Axis(axes[i]), i);
    } else {
      kept_axes.push_back(axes[i]);
      kept.push_back(i);
    }
  }
  if (!dropped.empty()) throw Unsupported("decrease_axis names an axis that is not sliced");
  const auto keep = [&](Value* list) { return indexed.empty() ? list : b.Gather(list, b.Ints(kept)); };
  if (!kept.empty()) x = b.Slice(x, kept_axes, keep(starts), keep(ends), steps ? keep(steps) : b.Ints({}));
  std::ranges::sort(indexed, std::greater());
  for (const auto& [axis, i] : indexed) x = b.Gather(x, b.AsScalar(Element(b, starts, i)), axis);
  return x;
}

Values Slice(const Op& op, Builder& b) {
  return SliceAndDrop(op, b, op.Input("input"), op.Vector("starts"), op.Vector("ends"), nullptr);
}

// Paddle's versions differ on the bounds of a backward slice.
Value* ForwardSteps(const Op& op, Builder& b, std::string_view name) {
  const std::vector<int64_t> steps = op.Ints(name);
  if (std::ranges::any_of(steps, [](int64_t step) { return step < 0; }))
    throw Unsupported("a negative step is not supported");
  return b.Ints(steps);
}

Values StridedSlice(const Op& op, Builder& b) {
  return SliceAndDrop(op, b, op.Input("x"), op.Vector("starts"), op.Vector("ends"),
                      ForwardSteps(op, b, "strides"));
}

// Writes `rows` into `x` at `indices` along an axis.
Value* PutRows(Builder& b, Value* x, int64_t axis, Value* indices, Value* rows) {
  Value* moved =
      b.Emit("ScatterND", {b.MoveAxis(x, axis, 0), b.Unsqueeze(indices, {1}), b.MoveAxis(rows, axis, 0)});
  return b.MoveAxis(moved, 0, axis);
}

// The assigned values, with the shape of the region that they fill.
Value* AssignedValues(const Op& op, Builder& b, Value* region) {
  op.Ignore({"dtype"});  // It repeats the operand's.
  if (!op.Ints("none_axes").empty()) throw Unsupported("an index with None is not supported");
  const std::vector<int64_t> shape = op.Ints("shape");
  Value* values = op.IsTensor("values") ? b.Cast(op.Input("values"), region->dtype())
                                        : b.Reshape(op.Vector("values", region->dtype()), shape);
  const std::vector<int64_t> dropped = op.Ints("decrease_axes");
  if (values->fixed_size() == 1) return b.Expand(b.AsScalar(values), b.ShapeOf(region));
  // The values broadcast against the region without its dropped axes.
  const int64_t surplus = values->rank() - (region->rank() - std::ssize(dropped));
  values = surplus > 0 ? b.Squeeze(values, Indices(0, surplus)) : b.Unsqueeze(values, Indices(0, -surplus));
  return b.Expand(b.Unsqueeze(values, dropped), b.ShapeOf(region));
}

// Narrows to the region one axis at a time, then writes each part back into the one before it.
Values SetValue(const Op& op, Builder& b) {
  const std::vector<int64_t> axes = op.Ints("axes");
  const std::vector<int64_t> dropped = op.Ints("decrease_axes");
  Value* starts = op.Vector("starts");
  Value* ends = op.Vector("ends");
  Value* steps = ForwardSteps(op, b, "steps");
  Values parts = op.Input("x");
  Values indices;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    Value* all = b.Iota(b.Length(parts.back(), axes[i]));
    Value* start = Element(b, starts, i);
    indices.push_back(std::ranges::contains(dropped, axes[i])
                          ? b.Gather(all, start)
                          : b.Slice(all, {0}, start, Element(b, ends, i), Element(b, steps, i)));
    parts.push_back(b.Gather(parts.back(), indices.back(), axes[i]));
  }
  Value* result = AssignedValues(op, b, parts.back());
  for (auto i = std::ssize(axes) - 1; i >= 0; --i) result = PutRows(b, parts[i], axes[i], indices[i], result);
  return result;
}

Value* RollAxis(Builder& b, Value* x, int64_t axis, Value* shift) {
  // A negative bound counts from the end, so the remainder may have either sign.
  Value* length = b.Max(b.Length(x, axis), 1);
  Value* cut = b.Sub(b.Mul(b.Div(shift, length), length), shift);
  return b.Concat({b.Slice(x, {axis}, cut, {kToEnd}), b.Slice(x, {axis}, {0}, cut)}, axis);
}

Values Roll(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* shifts = op.Vector("shifts");
  const std::vector<int64_t> axes = op.Ints("axis");
  if (axes.empty()) return b.Reshape(RollAxis(b, b.AsVector(x), 0, Element(b, shifts, 0)), b.ShapeOf(x));
  for (int64_t i = 0; i < std::ssize(axes); ++i) x = RollAxis(b, x, axes[i], Element(b, shifts, i));
  return x;
}

// The first share of the channels comes from the frame before, and the second from the frame after.
Values TemporalShift(const Op& op, Builder& b) {
  const int64_t frames = op.Int("seg_num");
  const auto ratio = static_cast<float>(op.Float("shift_ratio"));
  if (frames <= 0) throw MalformedGraph("seg_num must be positive");
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    const auto channels = static_cast<float>(x->FixedDim(1));
    const int64_t first = SaturatedInt(channels * ratio);
    const int64_t second = SaturatedInt(channels * 2 * ratio);
    Value* clips = b.Reshape(x, b.Concat({b.Ints({-1, frames}), b.ShapeOf(x, 1, kToEnd)}));
    Value* padded = b.Emit("Pad", {clips, b.Ints({0, 1, 0, 0, 0, 0, 1, 0, 0, 0})});
    Value* shifted = b.Concat(
        {b.Slice(padded, {1, 2}, {0, 0}, {frames, first}),
         b.Slice(padded, {1, 2}, {2, first}, {kToEnd, second}), b.Slice(clips, {2}, {second}, {kToEnd})},
        2);
    return b.Reshape(shifted, b.Concat({b.Ints({-1}), b.ShapeOf(x, 1, kToEnd)}));
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"roll", Roll},
    {"set_value", SetValue},
    {"set_value_with_tensor", SetValue},
    {"slice", Slice},
    {"strided_slice", StridedSlice},
    {"temporal_shift", TemporalShift},
});

}  // namespace

Lowerings SlicingLowerings() { return kLowerings; }

}  // namespace p2o
