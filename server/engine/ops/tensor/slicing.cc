#include <functional>
#include <utility>

#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

Value* Element(Builder& b, Value* list, int64_t index) { return b.Slice(list, {0}, {index}, {index + 1}); }

// The end that makes ONNX's Slice stop where Paddle's does, if the step is negative. Paddle 3 follows Python.
// Before it, -1 meant "through the first element", and a slice had no other way to say so.
Value* BackwardEnd(const Op& op, Builder& b, Value* start, Value* end, Value* length) {
  Value* first = b.Neg(length);
  // A runtime takes INT32_MAX for "through the first element".
  end = b.Min(end, INT32_MAX - 1);
  if (!op.Bool("minus_one_is_front", false)) {
    // Python takes nothing from before the first element, where ONNX starts at it.
    return start->AsReal() >= -1 ? end : b.Where(b.Less(start, first), 0, end);
  }
  // INT32_MIN comes only from Paddle 3, whose file may not say so, and means what it means in Python.
  Value* is_front = b.Or(b.Equal(end, -1), b.Less(end, INT32_MIN + 1));
  const bool stops_at_first = op.Bool("only_minus_one_is_front", false) && !(end->AsReal() >= 0);
  return b.Where(is_front, kToFront, stops_at_first ? b.Max(end, first) : end);
}

// Paddle 1 steps up from the lower end of a backward slice, and then reverses what it took.
Value* StartInStepWithEnd(Builder& b, Value* start, Value* end, Value* step, Value* length) {
  const auto from_front = [&](Value* index) {
    return b.Where(b.Less(index, 0), b.Add(index, length), index);
  };
  Value* top = b.Min(from_front(start), b.Sub(length, 1));
  Value* bottom = b.Add(from_front(b.Max(end, b.Sub(-1, length))), 1);
  return b.Sub(top, b.Emit("Mod", {b.Max(b.Sub(top, bottom), 0), b.Emit("Abs", {step})}));
}

// One element for each of the operator's axes, with ONNX's meaning.
struct Bounds {
  Value* starts;
  Value* ends;
  Value* steps;
};

Bounds ReadBounds(const Op& op, Builder& b, Value* x, Value* steps) {
  // These matter only for negative steps.
  op.Ignore({"minus_one_is_front", "only_minus_one_is_front", "steps_from_lower_end"});
  const std::vector<int64_t> axes = op.Ints("axes");
  Bounds bounds = {op.Vector("starts"), op.Vector("ends"), steps};
  Value* is_backward = b.Less(steps, 0);
  if (is_backward->AsInts() == std::vector<int64_t>(axes.size(), 0)) return bounds;
  Values starts;
  Values ends;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    Value* end = Element(b, bounds.ends, i);
    Value* start = Element(b, bounds.starts, i);
    Value* step = Element(b, steps, i);
    Value* length = b.Length(x, axes[i]);
    Value* backward_end = BackwardEnd(op, b, start, end, length);
    ends.push_back(b.Where(Element(b, is_backward, i), backward_end, end));
    if (op.Bool("steps_from_lower_end", false) && !(step->AsReal() >= -1))
      start = b.Where(b.Less(step, 0), StartInStepWithEnd(b, start, backward_end, step, length), start);
    starts.push_back(start);
  }
  if (op.Bool("steps_from_lower_end", false)) bounds.starts = b.Concat(starts);
  bounds.ends = b.Concat(ends);
  return bounds;
}

std::vector<int64_t> ReadAxes(const Op& op, std::string_view name, const Value* x) {
  std::vector<int64_t> axes = op.Ints(name);
  for (int64_t& axis : axes) axis = x->Axis(axis);
  return axes;
}

// An axis that a slice drops is a plain index, whose end says nothing: x[-1] ends at 0.
Value* SliceAndDrop(const Op& op, Builder& b, Value* x, const Bounds& bounds) {
  op.Ignore({"infer_flags"});  // They say which bounds Paddle knew while building.
  std::vector<int64_t> dropped = ReadAxes(op, "decrease_axis", x);
  const std::vector<int64_t> axes = ReadAxes(op, "axes", x);
  std::vector<int64_t> kept_axes;
  std::vector<int64_t> kept;
  std::vector<std::pair<int64_t, int64_t>> indexed;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    if (std::erase(dropped, axes[i]) > 0) {
      indexed.emplace_back(axes[i], i);
    } else if (!std::ranges::contains(std::span(axes).subspan(i + 1), axes[i])) {  // The last bounds win.
      kept_axes.push_back(axes[i]);
      kept.push_back(i);
    }
  }
  if (!dropped.empty()) throw Unsupported("decrease_axis names an axis that is not sliced");
  const auto keep = [&](Value* list) {
    return kept.size() == axes.size() ? list : b.Gather(list, b.Ints(kept));
  };
  if (!kept.empty()) x = b.Slice(x, kept_axes, keep(bounds.starts), keep(bounds.ends), keep(bounds.steps));
  std::ranges::sort(indexed, std::greater());
  for (const auto& [axis, i] : indexed) x = b.Gather(x, b.AsScalar(Element(b, bounds.starts, i)), axis);
  return x;
}

Values Slice(const Op& op, Builder& b) {
  Value* ones = b.Ints(std::vector<int64_t>(op.Ints("axes").size(), 1));
  Value* part = SliceAndDrop(op, b, op.Input("input"), {op.Vector("starts"), op.Vector("ends"), ones});
  return op.Bool("scalar_is_vector", false) && part->rank() == 0 ? b.AsVector(part) : part;
}

Values StridedSlice(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return SliceAndDrop(op, b, x, ReadBounds(op, b, x, op.Vector("strides")));
}

// A length of -1 takes the rest of the axis.
Values Crop(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* shape = op.Vector("shape");
  if (Value* like = op.OptionalInput("y")) shape = b.ShapeOf(like);
  Value* offsets = op.Vector("offsets");
  if (shape->fixed_size() == 0) shape = b.Ints(std::vector<int64_t>(x->rank(), -1));
  if (offsets->fixed_size() == 0) offsets = b.Ints(std::vector<int64_t>(x->rank(), 0));
  return b.Slice(x, Indices(0, x->rank()), offsets, b.Where(b.Less(shape, 0), kToEnd, b.Add(offsets, shape)));
}

// Writes `rows` into `x` at `indices` along an axis.
Value* PutRows(Builder& b, Value* x, int64_t axis, Value* indices, Value* rows) {
  Value* moved =
      b.Emit("ScatterND", {b.MoveAxis(x, axis, 0), b.Unsqueeze(indices, {1}), b.MoveAxis(rows, axis, 0)});
  return b.MoveAxis(moved, 0, axis);
}

// The values broadcast against the region as the index shows it: without the axes that an integer drops, and
// with one of length 1 for each None. `none_axes` counts in the axes of the region.
Value* AssignedValues(const Op& op, Builder& b, Value* region) {
  op.Ignore({"dtype"});  // It repeats the operand's.
  const std::vector<int64_t> shape = op.Ints("shape");
  Value* values = op.IsTensor("values") ? b.Cast(op.Input("values"), region->dtype())
                                        : b.Reshape(op.Vector("values", region->dtype()), shape);
  const std::vector<int64_t> dropped = ReadAxes(op, "decrease_axes", region);
  std::vector<int64_t> added = op.Ints("none_axes");
  if (values->fixed_size() == 1) return b.Expand(b.AsScalar(values), b.ShapeOf(region));
  for (int64_t i = 0; i < std::ssize(added); ++i) {
    const int64_t before = std::clamp<int64_t>(added[i], 0, region->rank());
    added[i] = before + i - std::ranges::count_if(dropped, [&](int64_t axis) { return axis < before; });
  }
  values = WithRank(b, values, region->rank() - std::ssize(dropped) + std::ssize(added));
  return b.Expand(b.Unsqueeze(b.Squeeze(values, added), dropped), b.ShapeOf(region));
}

// A computed index, such as a loop's counter, and whether it is in range: if not, Paddle writes nothing. The
// place is valid either way, so that no shape depends on the data, which accelerators cannot build in a loop.
std::pair<Value*, Value*> ComputedPlace(Builder& b, Value* start, Value* end, Value* length) {
  Value* place = b.Emit("Mod", {start, b.Max(length, 1)});
  end = b.Where(b.Less(end, 0), b.Add(end, length), end);
  return {place, b.And(b.Less(place, end), b.Less(start, length))};
}

// Narrows to the region one axis at a time, then writes each part back into the one before it.
Values SetValue(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const std::vector<int64_t> axes = ReadAxes(op, "axes", x);
  const std::vector<int64_t> dropped = ReadAxes(op, "decrease_axes", x);
  const Bounds bounds = ReadBounds(op, b, x, op.Vector("steps"));
  Values parts = x;
  Values indices;
  Value* writes = nullptr;
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    Value* start = Element(b, bounds.starts, i);
    Value* end = Element(b, bounds.ends, i);
    Value* step = Element(b, bounds.steps, i);
    Value* length = b.Length(x, axes[i]);
    if (std::ranges::contains(dropped, axes[i]) && !start->constant && step->AsReal() == 1) {
      const auto [place, is_in_range] = ComputedPlace(b, start, end, length);
      indices.push_back(place);
      writes = writes ? b.And(writes, is_in_range) : is_in_range;
    } else {
      indices.push_back(b.Slice(b.Iota(length), {0}, start, end, step));
    }
    parts.push_back(b.Gather(parts.back(), indices.back(), axes[i]));
  }
  Value* result = AssignedValues(op, b, parts.back());
  if (writes) result = b.Where(writes, result, parts.back());
  for (auto i = std::ssize(axes) - 1; i >= 0; --i) result = PutRows(b, parts[i], axes[i], indices[i], result);
  return result;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"crop", Crop},
    {"set_value", SetValue},
    {"set_value_with_tensor", SetValue},
    {"slice", Slice},
    {"strided_slice", StridedSlice},
});

}  // namespace

Lowerings SlicingLowerings() { return kLowerings; }

}  // namespace p2o
