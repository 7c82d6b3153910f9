#include "engine/ops/sequence/stack.h"

#include <algorithm>
#include <utility>

#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// Pads an axis at its end, unless it is already that long.
Value* PadTo(Builder& b, Value* x, int64_t axis, Value* length) {
  Value* current = b.Length(x, axis);
  Value* missing = b.Sub(b.Max(length, current), current);
  if (missing->AsReal() == 0) return x;
  const auto zeros = [&](int64_t count) { return b.Ints(std::vector<int64_t>(count, 0)); };
  return b.Emit("Pad", {x, b.Concat({zeros(x->rank() + axis), missing, zeros(x->rank() - axis - 1)})});
}

// Gives the stacks one element type, and their rows one shape. None of them may be without rows.
void Align(Builder& b, std::vector<Stack>& stacks) {
  ElementType element = TypeOfElements(stacks.front());
  for (const Stack& stack : stacks) element = Cover(element, TypeOfElements(stack));
  for (Stack& stack : stacks) stack = Widen(b, std::move(stack), element);
  for (int64_t axis = 1; axis < stacks.front().rows->rank(); ++axis) {
    if (!stacks.front().lengths[axis - 1]) continue;
    Value* longest = nullptr;
    for (const Stack& stack : stacks) {
      Value* length = b.Length(stack.rows, axis);
      longest = longest ? b.Max(longest, length) : length;
    }
    for (Stack& stack : stacks) stack.rows = PadTo(b, stack.rows, axis, longest);
  }
}

// Applies `compute` to the rows of aligned stacks, and likewise to their lengths.
Stack Combine(const std::vector<Stack>& stacks, const std::function<Value*(const Values&)>& compute) {
  std::vector<Values> columns(Parts(stacks.front()).size());
  for (const Stack& stack : stacks) {
    const Values parts = Parts(stack);
    for (size_t i = 0; i < parts.size(); ++i) columns[i].push_back(parts[i]);
  }
  Values results;
  for (const Values& column : columns) results.push_back(compute(column));
  std::span<Value* const> parts = results;
  return TakeStack(TypeOfElements(stacks.front()), parts);
}

// Paddle mixes [] and [1] for a scalar.
Type RaisedTo(Type type, size_t rank) {
  if (type.shape.value().size() < rank && std::ranges::all_of(*type.shape, [](Dim dim) { return dim == 1; }))
    type.shape->resize(rank, 1);
  return type;
}

}  // namespace

Stack UniformStack(Value* rows) { return {rows, Values(rows->rank() - 1)}; }

ElementType TypeOfElements(const Stack& stack) {
  if (!stack.rows) return std::nullopt;
  Shape shape(stack.rows->shape().begin() + 1, stack.rows->shape().end());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (stack.lengths.at(axis)) shape[axis] = Dim();
  }
  return Type{stack.rows->dtype(), std::move(shape)};
}

ElementType Cover(const ElementType& a, const ElementType& b) {
  if (!a || !b) {
    // The rows of the empty stack cannot be given a length that is only a symbol.
    ElementType only = a ? a : b;
    if (only) std::ranges::replace_if(only->shape.value(), &Dim::is_symbol, Dim());
    return only;
  }
  Type cover = RaisedTo(*a, b->shape.value().size());
  const Shape other = RaisedTo(*b, a->shape.value().size()).shape.value();
  Shape& shape = cover.shape.value();
  if (a->dtype != b->dtype || shape.size() != other.size())
    throw Unsupported(Format("a list would hold both {} and {}", ToString(*a), ToString(*b)));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != other[axis]) shape[axis] = Dim();
  }
  return cover;
}

Stack Widen(Builder& b, Stack stack, const ElementType& element) {
  if (!element) return stack;
  const Shape& shape = element->shape.value();
  if (!stack.rows) {
    Shape none = shape;
    none.insert(none.begin(), 0);
    stack.rows = b.Filler({element->dtype, none});
  }
  stack.rows = b.Unsqueeze(stack.rows, Indices(stack.rows->rank(), std::ssize(shape) + 1));
  stack.lengths.resize(shape.size());
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis].is_unknown()) stack.lengths[axis] = ElementLengths(b, stack, axis);
  }
  return stack;
}

Values Parts(const Stack& stack) {
  Values parts = stack.rows;
  parts.append_range(stack.lengths);
  std::erase(parts, nullptr);
  return parts;
}

Stack TakeStack(const ElementType& element, std::span<Value* const>& parts) {
  if (!element) return {};
  size_t taken = 0;
  Stack stack{parts[taken++]};
  for (const Dim dim : element->shape.value())
    stack.lengths.push_back(dim.is_unknown() ? parts[taken++] : nullptr);
  parts = parts.subspan(taken);
  return stack;
}

Stack Join(Builder& b, std::vector<Stack> stacks) {
  std::erase_if(stacks, [](const Stack& stack) { return !stack.rows; });
  if (stacks.size() <= 1) return stacks.empty() ? Stack() : stacks.front();
  Align(b, stacks);
  return Combine(stacks, [&](const Values& parts) { return b.Concat(parts); });
}

Stack SliceStack(Builder& b, Stack stack, const IntList& first, const IntList& end) {
  return Combine({std::move(stack)}, [&](const Values& parts) { return b.Slice(parts[0], {0}, first, end); });
}

Value* ReadElement(Builder& b, const Stack& stack, Value* index) {
  if (!stack.rows) throw Unsupported("it reads from a list that is always empty");
  Value* element = b.Gather(stack.rows, index);
  for (int64_t axis = 0; axis < element->rank(); ++axis) {
    if (Value* lengths = stack.lengths[axis])
      element = b.Slice(element, {axis}, {0}, b.Gather(lengths, b.AsVector(index)));
  }
  return element;
}

Stack WriteElement(Builder& b, Stack stack, Value* index, Value* element) {
  const Stack written = UniformStack(b.Unsqueeze(element, {0}));
  if (!stack.rows) stack = SliceStack(b, written, {0}, {0});
  std::vector stacks = {std::move(stack), written};
  Align(b, stacks);
  Value* count = b.Add(b.AsVector(index), 1);
  return Combine(stacks, [&](const Values& parts) {
    return b.Emit("ScatterND", {PadTo(b, parts[0], 0, count), b.Reshape(index, {1, 1}), parts[1]});
  });
}

Value* ElementLengths(Builder& b, const Stack& stack, int64_t axis) {
  if (Value* lengths = stack.lengths.at(axis)) return lengths;
  return b.Expand(b.Length(stack.rows, axis + 1), b.Length(stack.rows, 0));
}

Value* UnpaddedRows(Builder& b, const Stack& stack) {
  Value* rows = stack.rows;
  for (int64_t axis = 0; axis < std::ssize(stack.lengths); ++axis) {
    if (!stack.lengths[axis]) continue;
    // The first element's length, or 0 if there is none.
    Value* length = b.Gather(b.Concat({stack.lengths[axis], b.Ints({0})}), b.Ints({0}));
    rows = b.Slice(rows, {axis + 1}, {0}, length);
  }
  return rows;
}

Value* FitForConcat(Builder& b, Value* part, Value* like, int64_t axis) {
  if (!like->type.shape || like->rank() != part->rank()) return part;
  axis = part->Axis(axis);
  const auto fits = [&](int64_t other) {
    return other == axis || part->dim(other).is_number() || part->dim(other) == like->dim(other);
  };
  if (std::ranges::all_of(Indices(0, part->rank()), fits)) return part;
  return b.Reshape(
      part, b.Concat({b.ShapeOf(like, 0, axis), b.Length(part, axis), b.ShapeOf(like, axis + 1, kToEnd)}));
}

Value* ConcatElements(Builder& b, const Stack& stack, int64_t axis) {
  axis = NormalizeAxis(axis, std::ssize(stack.lengths));
  Stack others = stack;
  Value* lengths = std::exchange(others.lengths[axis], nullptr);
  Value* rows = UnpaddedRows(b, others);
  if (!lengths) return MergeAxes(b, b.MoveAxis(rows, 0, axis), axis, axis + 2);
  Value* is_real = b.Less(b.Iota(b.Length(rows, axis + 1)), b.Unsqueeze(lengths, {1}));
  Value* places = b.Transpose(b.Emit("NonZero", {is_real}), {1, 0});
  return b.MoveAxis(b.Emit("GatherND", {b.MoveAxis(rows, axis + 1, 1), places}), 0, axis);
}

}  // namespace p2o
