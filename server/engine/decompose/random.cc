#include "engine/decompose/random.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace p2o {
namespace {

Value* ResultShape(const Node& node, Builder& b) {
  return node.input(0) ? b.ShapeOf(node.input(0)) : b.Ints(node.Ints("shape"));
}

// Uniform in [0, 1), with a coin toss for each binary digit.
Value* Fractions(const Node& node, Builder& b, Value* shape) {
  const DType dtype = node.output()->dtype();
  const int digits =
      dtype == DType::kFloat64 ? std::numeric_limits<double>::digits : std::numeric_limits<float>::digits;
  Attributes attributes;
  if (const auto* seed = node.Find<float>("seed")) attributes.emplace_back("seed", SaturatedInt(*seed));
  Value* ones = b.Full(b.Concat({shape, b.Ints({digits})}), 1, DType::kFloat32);
  Value* tosses = b.EmitMany("Dropout", {ones, b.Scalar(0.5, DType::kFloat32), b.Scalar(1, DType::kBool)},
                             attributes, 2)[1];
  // The first toss of a run follows the runtime's seed closely, so it gets the least weight.
  std::vector<double> weights(digits);
  for (int digit = 0; digit < digits; ++digit) weights[digit] = std::ldexp(1, digit - digits);
  return b.Reduce("ReduceSum", b.Mul(b.Cast(tosses, dtype), b.Reals(weights, dtype)), {-1}, false);
}

// In [0, 1).
Value* DrawnFractions(const Node& node, Builder& b, Value* shape) {
  Attributes attributes = {{"dtype", DType::kFloat32}};
  if (const auto* seed = node.Find<float>("seed")) attributes.emplace_back("seed", *seed);
  return b.Emit("RandomUniformLike", {b.Full(shape, 0, DType::kFloat32)}, attributes);
}

// Box and Muller's method, on two fractions along the first axis.
Value* NormalOf(const Node& node, Builder& b, Value* pairs) {
  Value* radius = b.Emit("Sqrt", {b.Mul(b.Emit("Log", {b.Sub(1, b.Gather(pairs, b.Int(0)))}), -2)});
  Value* standard = b.Mul(radius, b.Emit("Sin", {b.Mul(b.Gather(pairs, b.Int(1)), 2 * std::numbers::pi)}));
  return b.Add(b.Mul(standard, node.Float("scale", 1)), node.Float("mean", 0));
}

}  // namespace

Values UniformByTosses(const Node& node, Builder& b) {
  const double low = node.Float("low", 0);
  return b.Add(b.Mul(Fractions(node, b, ResultShape(node, b)), node.Float("high", 1) - low), low);
}

Values NormalByTosses(const Node& node, Builder& b) {
  return NormalOf(node, b, Fractions(node, b, b.Concat({b.Ints({2}), ResultShape(node, b)})));
}

Values UniformInFloat32(const Node& node, Builder& b) {
  const bool is_scalar = node.output()->type.shape && node.output()->rank() == 0;
  if (node.output()->dtype() == DType::kFloat32 && !is_scalar) return {};
  const double low = node.Float("low", 0);
  Value* fractions = DrawnFractions(node, b, is_scalar ? b.Ints({1}) : ResultShape(node, b));
  if (is_scalar) fractions = b.AsScalar(fractions);
  return b.Cast(b.Add(b.Mul(fractions, node.Float("high", 1) - low), low), node.output()->dtype());
}

// One draw gives both fractions, so that they differ under a seed too.
Values NormalFromUniform(const Node& node, Builder& b) {
  Value* pairs = DrawnFractions(node, b, b.Concat({b.Ints({2}), ResultShape(node, b)}));
  return b.Cast(NormalOf(node, b, pairs), node.output()->dtype());
}

}  // namespace p2o
