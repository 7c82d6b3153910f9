#include <algorithm>

#include "engine/graph/builder.h"

namespace p2o {
namespace {

std::vector<int64_t> SortedAxes(std::vector<int64_t> axes, int64_t rank) {
  for (int64_t& axis : axes) axis = NormalizeAxis(axis, rank);
  std::ranges::sort(axes);
  if (std::ranges::adjacent_find(axes) != axes.end()) throw MalformedGraph("a list of axes repeats one");
  return axes;
}

// For a node of which inference may have shown that it changes nothing. The dead node goes later.
Value* UnlessSameShape(Value* result, Value* x) {
  return x->type.shape && result->type == x->type ? x : result;
}

}  // namespace

Value* Builder::ShapeOf(Value* x) { return Emit("Shape", {x}); }

Value* Builder::ShapeOf(Value* x, int64_t first_axis, int64_t end_axis) {
  return Slice(ShapeOf(x), {0}, {first_axis}, {end_axis});
}

Value* Builder::Length(Value* x, int64_t axis) {
  if (x->dim(axis).is_number()) return Ints({x->dim(axis).value()});
  return ShapeOf(x, x->Axis(axis), x->Axis(axis) + 1);
}

Value* Builder::AsScalar(Value* x) { return Reshape(x, {}); }

Value* Builder::AsVector(Value* x) {
  if (!x->type.shape || x->rank() > 1) return Reshape(x, {-1});
  return x->rank() == 1 ? x : Unsqueeze(x, {0});
}

Value* Builder::Reshape(Value* x, const IntList& shape) {
  return UnlessSameShape(Emit("Reshape", {x, Ints(shape)}), x);
}

Value* Builder::Transpose(Value* x, std::vector<int64_t> order) {
  if (SortedAxes(order, x->rank()) != Indices(0, x->rank())) {
    throw MalformedGraph(Format("{} is no order of the axes of {}", ToString(order), ToString(x->type)));
  }
  for (int64_t& axis : order) axis = x->Axis(axis);
  return std::ranges::is_sorted(order) ? x : Emit("Transpose", {x}, {{"perm", std::move(order)}});
}

Value* Builder::MoveAxis(Value* x, int64_t from, int64_t to) {
  std::vector<int64_t> order = Indices(0, x->rank());
  order.erase(order.begin() + x->Axis(from));
  order.insert(order.begin() + x->Axis(to), x->Axis(from));
  return Transpose(x, std::move(order));
}

Value* Builder::Squeeze(Value* x, std::vector<int64_t> axes) {
  return axes.empty() ? x : Emit("Squeeze", {x, Ints(SortedAxes(std::move(axes), x->rank()))});
}

Value* Builder::Unsqueeze(Value* x, std::vector<int64_t> axes) {
  if (axes.empty()) return x;
  const int64_t rank = x->rank() + std::ssize(axes);
  return Emit("Unsqueeze", {x, Ints(SortedAxes(std::move(axes), rank))});
}

Value* Builder::Concat(const Values& parts, int64_t axis) {
  if (parts.empty()) throw MalformedGraph("there is nothing to concatenate");
  Values filled;
  for (Value* part : parts) {
    if (!part->type.shape || part->dim(axis) != 0) filled.push_back(part);
  }
  if (filled.size() <= 1) return filled.empty() ? parts.front() : filled.front();
  return Emit("Concat", filled, {{"axis", filled.front()->type.shape ? filled.front()->Axis(axis) : axis}});
}

Values Builder::Split(Value* x, int64_t axis, const IntList& lengths) {
  Value* list = Ints(lengths);
  if (list->FixedDim(0) == 0) throw MalformedGraph("a split has no parts");
  if (list->FixedDim(0) == 1) return x;
  return EmitMany("Split", {x, list}, {{"axis", x->Axis(axis)}}, list->FixedDim(0));
}

Values Builder::SplitEvenly(Value* x, int64_t axis, int64_t parts) {
  const Dim length = x->dim(axis);
  if (parts <= 0 || (length.is_number() && length.value() % parts != 0)) {
    throw MalformedGraph(
        Format("axis {} of {} cannot be split into {} equal parts", axis, ToString(x->type), parts));
  }
  if (parts == 1) return x;
  return EmitMany("Split", {x}, {{"axis", x->Axis(axis)}, {"num_outputs", parts}}, parts);
}

Value* Builder::Slice(Value* x, std::vector<int64_t> axes, const IntList& starts, const IntList& ends,
                      const IntList& steps) {
  if (axes.empty()) return x;
  for (int64_t& axis : axes) axis = x->Axis(axis);
  Value* strides = Ints(steps);
  const auto numbers = strides->AsInts();
  if (numbers && std::ranges::all_of(*numbers, [](int64_t step) { return step == 1; })) strides = nullptr;
  Value* result = Emit("Slice", {x, Ints(starts), Ints(ends), Ints(axes), strides});
  return strides ? result : UnlessSameShape(result, x);
}

Value* Builder::Gather(Value* x, Value* indices, int64_t axis) {
  return Emit("Gather", {x, indices}, {{"axis", x->Axis(axis)}});
}

Value* Builder::Expand(Value* x, const IntList& shape) {
  return UnlessSameShape(Emit("Expand", {x, Ints(shape)}), x);
}

Value* Builder::Full(const IntList& shape, const Operand& fill, DType dtype) {
  Value* scalar = AsScalar(Scalar(fill, dtype));
  Value* lengths = Ints(shape);
  if (lengths->fixed_size() == 0) return scalar;
  // ConstantOfShape takes bfloat16 only from opset 20, and in few runtimes.
  if (!scalar->constant || dtype == DType::kBfloat16) return Expand(scalar, lengths);
  return Emit("ConstantOfShape", {lengths}, {{"value", scalar->constant->Reshaped({1})}});
}

Value* Builder::Iota(const Operand& count) {
  return Emit("Range", {Int(0), AsScalar(Scalar(count, DType::kInt64)), Int(1)});
}

}  // namespace p2o
