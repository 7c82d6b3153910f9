#include "engine/decompose/integer_reductions.h"

#include <algorithm>
#include <bit>

#include "engine/graph/rearrangement.h"
#include "engine/ops/computed_axis.h"
#include "engine/ops/math/lines.h"

namespace p2o {
namespace {

constexpr int64_t kLengthBits = 31;

// No element's magnitude passes 2 to this power.
int64_t MagnitudeBits(const Value* x) {
  constexpr int kMostSteps = 6;
  int64_t bits = 63;
  for (int step = 0; step < kMostSteps && !IsFloat(x->dtype()); ++step) {
    bits = std::min<int64_t>(bits, x->dtype() == DType::kBool ? 0 : 8 * ByteSize(x->dtype()));
    const Node* node = x->producer();
    if (!node || (!node->Is("Cast") && (node->Is("Concat") || MovedOperands(*node).size() != 1))) break;
    if (ByteSize(node->input(0)->dtype()) > ByteSize(x->dtype())) break;  // A narrowing cast wraps.
    x = node->input(0);
  }
  return bits;
}

// The same for the number of elements that go into one result.
int64_t CountBits(const Node& node) {
  const std::optional<std::vector<int64_t>> axes = node.input(1)->AsInts();
  if (!axes) return kLengthBits;
  int64_t bits = 0;
  for (const int64_t axis : *axes) {
    const Dim length = node.input(0)->dim(axis);
    bits += length.is_number() ? std::bit_width(static_cast<uint64_t>(length.value())) : kLengthBits;
  }
  return std::min(bits, kLengthBits);
}

// The narrower types get here once they have been widened.
bool ReducesIntegers(const Node& node) {
  const Value* x = node.input(0);
  return (x->dtype() == DType::kInt64 || x->dtype() == DType::kInt32) &&
         !std::ranges::contains(x->shape(), Dim(0));
}

// Lengthens a free axis by an element that changes no result, as the axis may be empty.
Value* NeverEmpty(Builder& b, Value* x, int64_t axis, int neutral) {
  if (x->dim(axis).is_number()) return x;
  std::vector<int64_t> pads(2 * x->rank());
  pads[x->rank() + axis] = 1;
  return b.Emit("Pad", {x, b.Ints(pads), b.Scalar(neutral, x->dtype())});
}

// Each pass combines the two halves of the axis, and keeps an odd element for the next.
Value* ByHalving(Builder& b, Value* x, int64_t axis, std::string_view op, int neutral) {
  x = NeverEmpty(b, x, axis, neutral);
  const auto halve = [&](Value* /*step*/, const Values& state) -> Values {
    const auto part = [&](const IntList& first, const IntList& end) {
      return b.Slice(state.front(), {axis}, first, end);
    };
    Value* middle = b.Div(b.Length(state.front(), axis), 2);
    Value* end = b.Mul(middle, 2);
    Value* combined = b.Binary(op, part({0}, middle), part(middle, end));
    return b.Concat({combined, part(end, {kToEnd})}, axis);
  };
  x = ForDoublingSteps(b, b.Length(x, axis), x, halve).front();
  return x->dim(axis) == 1 ? x : b.Gather(x, b.Ints({0}), axis);
}

// Each of these reduces one axis to a length of 1.
using AxisReduction = Value* (*)(Builder&, Value* x, int64_t axis);

Value* ProductOfHalves(Builder& b, Value* x, int64_t axis) { return ByHalving(b, x, axis, "Mul", 1); }
Value* SumOfHalves(Builder& b, Value* x, int64_t axis) { return ByHalving(b, x, axis, "Add", 0); }

Value* LastRunningSum(Builder& b, Value* x, int64_t axis) {
  constexpr int64_t kLongestHalved = 4;  // CumSum is slow on many short lines, such as coordinates.
  if (x->dim(axis).is_number() && x->dim(axis).value() <= kLongestHalved) return SumOfHalves(b, x, axis);
  return b.Gather(b.Emit("CumSum", {NeverEmpty(b, x, axis, 0), b.Int(axis)}), b.Ints({-1}), axis);
}

Value* OnEachAxis(const Node& node, Builder& b, AxisReduction reduce) {
  Value* x = node.input(0);
  Value* axes = node.input(1);
  const bool keeps_axes = node.Int("keepdims", 1) != 0;
  if (const std::optional<std::vector<int64_t>> known = axes->AsInts()) {
    for (const int64_t axis : *known) x = reduce(b, x, x->Axis(axis));
    return keeps_axes ? x : b.Squeeze(x, *known);
  }
  // An empty list means every axis.
  Value* flags = b.Or(AxisFlags(b, axes, x->rank()), b.Equal(b.Emit("Size", {axes}), 0));
  for (int64_t axis = 0; axis < x->rank(); ++axis)
    x = b.If(b.Gather(flags, b.Int(axis)), [&] { return reduce(b, x, axis); }, [&] { return x; }).front();
  return keeps_axes ? x : b.Emit("Squeeze", {x, axes});
}

// A count of flags is exact as it is.
Values ExactSum(const Node& node, Builder& b, AxisReduction reduce) {
  if (!ReducesIntegers(node)) return {};
  const int64_t exact_bits = node.output()->dtype() == DType::kInt64 ? 53 : 31;
  if (MagnitudeBits(node.input(0)) + CountBits(node) <= exact_bits) return {};
  return OnEachAxis(node, b, reduce);
}

}  // namespace

// A product of lengths is exact as it is.
Values ExactProduct(const Node& node, Builder& b) {
  const std::optional<std::vector<Dim>>& result = node.output()->elements;
  if (!ReducesIntegers(node) || (result && std::ranges::all_of(*result, &Dim::is_length))) return {};
  return OnEachAxis(node, b, ProductOfHalves);
}

Values ProductByHalving(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (!std::ranges::contains(x->shape(), Dim(0))) return OnEachAxis(node, b, ProductOfHalves);
  // Products of nothing are ones, in any type.
  return b.Cast(b.Emit(node.op, {b.Cast(x, DType::kFloat32), node.input(1)}, node.attributes), x->dtype());
}

Values ExactSumOfHalves(const Node& node, Builder& b) { return ExactSum(node, b, SumOfHalves); }

Values ExactRunningSum(const Node& node, Builder& b) { return ExactSum(node, b, LastRunningSum); }

Values RunningSum(const Node& node, Builder& b) {
  return node.input(1) && ReducesIntegers(node) ? OnEachAxis(node, b, LastRunningSum) : Values();
}

}  // namespace p2o
