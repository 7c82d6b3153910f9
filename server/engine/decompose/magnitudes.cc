#include "engine/decompose/magnitudes.h"

#include <algorithm>
#include <cmath>

#include "engine/graph/builder.h"
#include "engine/graph/rearrangement.h"

namespace p2o {
namespace {

constexpr double kLength = 0x1p20;

double Bound(Dim length) { return length.is_number() ? static_cast<double>(length.value()) : kLength; }

// How many elements go into each sum of a CumSum, a ReduceSum or a MatMul.
double Terms(const Node& node) {
  const Value* x = node.input(0);
  if (!x->type.shape) return kUnknownMagnitude;
  if (node.Is("MatMul")) return Bound(x->dim(-1));
  const auto axes = node.input(1) ? node.input(1)->AsInts() : std::nullopt;
  double terms = 1;
  for (const int64_t axis : axes && !axes->empty() ? *axes : Indices(0, x->rank()))
    terms *= Bound(x->dim(axis));
  return terms;
}

double Largest(const std::vector<double>& numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return largest;
}

class Estimate {
 public:
  double Of(const Value* x) {
    if (!x) return 0;
    if (x->dtype() == DType::kBool) return 1;
    if (!IsInteger(x->dtype())) return kUnknownMagnitude;
    if (const auto numbers = x->AsReals()) return Largest(*numbers);
    if (x->elements && std::ranges::none_of(*x->elements, &Dim::is_unknown)) {
      std::vector<double> bounds;
      for (const Dim dim : *x->elements) bounds.push_back(Bound(dim));
      return Largest(bounds);
    }
    const double bound = x->producer() && --steps_left_ > 0 ? OfResult(*x->producer(), x) : kUnknownMagnitude;
    return ByteSize(x->dtype()) < 4 ? std::min(bound, std::exp2(8 * ByteSize(x->dtype()))) : bound;
  }

 private:
  double OfAny(std::span<Value* const> values) {
    double largest = 0;
    for (const Value* x : values) {
      if (largest < kUnknownMagnitude) largest = std::max(largest, Of(x));
    }
    return largest;
  }

  double OfResult(const Node& node, const Value* result) {
    const std::span<Value* const> inputs = node.inputs();
    if (IsAmong(node, {"ArgMax", "ArgMin", "NonMaxSuppression", "NonZero", "Shape", "Size"})) return kLength;
    if (IsAmong(node, {"TopK", "Unique"})) return result == node.output() ? Of(inputs[0]) : kLength;
    if (IsAmong(node, {"Add", "Sub"})) return Of(inputs[0]) + Of(inputs[1]);
    if (node.Is("Mul")) return Of(inputs[0]) * Of(inputs[1]);
    if (node.Is("Mod")) return Of(inputs[1]);
    if (node.Is("Sign")) return 1;
    if (IsAmong(node, {"Max", "Min", "Range", "Where"})) return OfAny(inputs);
    if (IsAmong(node, {"CumSum", "ReduceSum"})) return Of(inputs[0]) * Terms(node);
    if (node.Is("MatMul")) return Of(inputs[0]) * Of(inputs[1]) * Terms(node);
    if (node.Is("Pad")) return std::max(Of(inputs[0]), Of(node.input(2)));
    if (node.Is("ConstantOfShape")) {
      const auto* fill = node.Find<Tensor>("value");
      return fill ? Largest(fill->Reals()) : 0;
    }
    if (IsAmong(node, {"Abs", "Cast", "Div", "Gather", "GatherElements", "GatherND", "Neg", "ReduceMax",
                       "ReduceMin", "Relu"})) {
      return Of(inputs[0]);
    }
    if (OnlyReshapes(node)) return Of(inputs[0]);
    const Values moved = MovedOperands(node);
    return moved.empty() ? kUnknownMagnitude : OfAny(moved);
  }

  int steps_left_ = 32;
};

}  // namespace

bool IsAmong(const Node& node, std::initializer_list<std::string_view> ops) {
  return node.domain.empty() && std::ranges::contains(ops, node.op);
}

double Magnitude(const Value* x) { return Estimate().Of(x); }

bool MayBeLarge(const Value* x) { return x && IsInteger(x->dtype()) && Magnitude(x) >= 0x1p23; }

}  // namespace p2o
