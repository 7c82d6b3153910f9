#include "engine/ops/sequence/array.h"

#include <algorithm>
#include <utility>

#include "engine/graph/rearrangement.h"

namespace p2o {
namespace {

struct Sum {
  const Value* term;  // Null for a constant.
  int64_t offset;
};

std::optional<int64_t> ModestInteger(const Value* value) {
  const std::optional<double> number = value->AsReal();
  if (!number || !IsInteger(value->dtype()) || std::abs(*number) > INT32_MAX) return std::nullopt;
  return static_cast<int64_t>(*number);
}

bool IsIndex(const Value* value) {
  return value->dtype() == DType::kInt64 || value->dtype() == DType::kInt32;
}

Sum AsSum(const Value* value) {
  constexpr int kMostSteps = 64;  // An index that each write increments would be followed back by each.
  int64_t offset = 0;
  for (int step = 0; step < kMostSteps && value->producer(); ++step) {
    const Node* node = value->producer();
    if (!node->input(0) || !IsIndex(node->input(0))) break;
    if (OnlyReshapes(*node) || node->Is("Cast")) {
      value = node->input(0);
    } else if ((node->Is("Add") || node->Is("Sub")) && ModestInteger(node->input(1))) {
      offset += (node->Is("Add") ? 1 : -1) * ModestInteger(node->input(1)).value();
      value = node->input(0);
    } else if (node->Is("Add") && ModestInteger(node->input(0))) {
      offset += ModestInteger(node->input(0)).value();
      value = node->input(1);
    } else {
      break;
    }
  }
  const std::optional<int64_t> number = ModestInteger(value);
  return {number ? nullptr : value, offset + number.value_or(0)};
}

}  // namespace

Value* Wrap(Builder& b, const Array& array) {
  Values inputs = {array.head_length, array.tail.tree, array.head.rows};
  inputs.append_range(array.head.lengths);
  Attributes attributes = {{"rank", array.head.lengths.size()},
                           {"tail", {array.tail.leaves, array.tail.first, array.tail.count}}};
  // All arrays have one type, so that branches agree on it. Paddle's own is often unset or wrong.
  const Type type{.dtype = DType::kFloat32, .is_sequence = true};
  return b.EmitForeign(kLoweringDomain, "Array", inputs, std::move(attributes), {type}).front();
}

Array Unwrap(Builder& b, const Value* value) {
  const Node* node = value ? value->producer() : nullptr;
  if (!node || node->domain != kLoweringDomain) return ArrayOf(b, {});
  const std::vector<int64_t> tail = node->Ints("tail");
  Array array{.head = {node->input(2)},
              .head_length = node->input(0),
              .tail = {node->input(1), tail.at(0), tail.at(1), tail.at(2)}};
  for (int64_t axis = 0; axis < node->Int("rank", 0); ++axis)
    array.head.lengths.push_back(node->input(3 + axis));
  return array;
}

Array ArrayOf(Builder& b, Stack stack) {
  Value* length = stack.rows ? b.AsScalar(b.Length(stack.rows, 0)) : b.Int(0);
  return {.head = std::move(stack), .head_length = length};
}

Value* Length(Builder& b, const Array& array) { return b.Add(array.head_length, array.tail.count); }

Stack Pack(Builder& b, const Array& array) {
  if (array.head.rows && !array.head.rows->type.shape) {
    b.Emit("Identity", {array.head.rows});  // The use that IsNeeded looks for.
    throw Unsupported("it needs elements that earlier passes of a loop put in a list");
  }
  std::vector stacks = {array.head};
  for (Value* element : array.tail.All()) stacks.push_back(UniformStack(b.Unsqueeze(element, {0})));
  return Join(b, std::move(stacks));
}

std::optional<Stack> PackedBefore(Builder& b, const Value* wrapped) {
  const auto note = std::ranges::find(wrapped->uses(), "Packed", [](const Use& use) { return use.node->op; });
  if (note == wrapped->uses().end()) return std::nullopt;
  return Unwrap(b, note->node->input(1)).head;
}

Stack PackOnce(Builder& b, Value* wrapped) {
  const Array array = Unwrap(b, wrapped);
  if (array.tail.count == 0) return Pack(b, array);
  if (std::optional<Stack> known = PackedBefore(b, wrapped)) return *std::move(known);
  Builder at_definition(b.model(), *wrapped->producer());
  at_definition.set_origin(b.origin());
  Stack stack = Pack(at_definition, array);
  b.EmitForeign(kLoweringDomain, "Packed", {wrapped, Wrap(at_definition, {.head = stack})}, {},
                {wrapped->type});
  return stack;
}

Stack HiddenHead(Builder& b) {
  return {b.EmitForeign(kLoweringDomain, "Hidden", {}, {}, {{DType::kFloat32}}).front()};
}

bool IsNeeded(const Stack& hidden) {
  return std::ranges::any_of(hidden.rows->uses(),
                             [](const Use& use) { return use.node->domain != kLoweringDomain; });
}

std::optional<int64_t> KnownDifference(const Value* x, const Value* y) {
  if (!IsIndex(x) || !IsIndex(y) || x->fixed_size() != 1 || y->fixed_size() != 1) return std::nullopt;
  const Sum a = AsSum(x);
  const Sum b = AsSum(y);
  return a.term == b.term ? std::optional(a.offset - b.offset) : std::nullopt;
}

}  // namespace p2o
