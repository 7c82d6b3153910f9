#include "engine/decompose/uniform_noise.h"

#include <numbers>

namespace p2o {
namespace {

Value* ResultShape(const Node& node, Builder& b) {
  return node.input(0) ? b.ShapeOf(node.input(0)) : b.Ints(node.Ints("shape"));
}

// In [0, 1).
Value* Fractions(const Node& node, Builder& b, Value* shape) {
  Attributes attributes = {{"dtype", DType::kFloat32}};
  if (const auto* seed = node.Find<float>("seed")) attributes.emplace_back("seed", *seed);
  return b.Emit("RandomUniformLike", {b.Full(shape, 0, DType::kFloat32)}, attributes);
}

}  // namespace

Values UniformInFloat32(const Node& node, Builder& b) {
  if (node.output()->dtype() == DType::kFloat32) return {};
  const double low = node.Float("low", 0);
  Value* fractions = Fractions(node, b, ResultShape(node, b));
  return b.Cast(b.Add(b.Mul(fractions, node.Float("high", 1) - low), low), node.output()->dtype());
}

// Box and Muller's method. One draw gives both numbers, so that they differ under a seed too.
Values NormalFromUniform(const Node& node, Builder& b) {
  Value* pairs = Fractions(node, b, b.Concat({b.Ints({2}), ResultShape(node, b)}));
  Value* radius = b.Emit("Sqrt", {b.Mul(b.Emit("Log", {b.Sub(1, b.Gather(pairs, b.Int(0)))}), -2)});
  Value* standard = b.Mul(radius, b.Emit("Sin", {b.Mul(b.Gather(pairs, b.Int(1)), 2 * std::numbers::pi)}));
  return b.Cast(b.Add(b.Mul(standard, node.Float("scale", 1)), node.Float("mean", 0)),
                node.output()->dtype());
}

}  // namespace p2o
