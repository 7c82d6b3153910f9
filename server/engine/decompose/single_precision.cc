#include "engine/decompose/single_precision.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace p2o {
namespace {

using enum DType;

bool IsFloat64(const Value* x) { return x && x->dtype() == kFloat64; }

bool Computes(const Node& node) {
  const bool only_holds = node.Is("Cast") || node.Is("Identity") || node.Is("Shape") || node.Is("Size");
  return node.domain.empty() && node.bodies.empty() && !only_holds &&
         std::ranges::any_of(node.inputs(), IsFloat64);
}

bool IsCastOfLengths(const Value* x) {
  return x->producer() && x->producer()->Is("Cast") && x->producer()->input(0)->elements;
}

bool ScalesLengthsFinely(const Node& node) {
  if (!node.Is("Mul") || !IsCastOfLengths(node.input(0))) return false;
  const auto truncates = [](const Use& use) {
    return use.node->Is("Cast") && IsInteger(use.node->output()->dtype());
  };
  if (std::ranges::none_of(node.output()->uses(), truncates)) return false;
  const auto factors = node.input(1)->AsReals();
  return !factors ||
         std::ranges::any_of(*factors, [](double factor) { return std::fmod(factor * 256, 1) != 0; });
}

}  // namespace

bool PassesFloat32(const Value* x) {
  const auto numbers = IsFloat64(x) ? x->AsReals() : std::nullopt;
  return numbers &&
         std::ranges::any_of(*numbers, [](double n) { return std::isfinite(n) && std::abs(n) > FLT_MAX; });
}

bool NeedsFloat64(const Node& node) {
  return Computes(node) && (node.Is("Sin") || node.Is("Cos") || node.Is("Tan") || node.Is("Mod") ||
                            std::ranges::any_of(node.inputs(), PassesFloat32) || ScalesLengthsFinely(node));
}

Values InSinglePrecision(const Node& node, Builder& b) {
  if (!Computes(node) || NeedsFloat64(node)) return {};
  b.model().Warn(node.origin, Reason::kPrecisionReduced,
                 "float64 is computed in float32, as the backend has none",
                 "Expect float32's rounding errors and range in its results.");
  Values inputs = node.inputs();
  for (Value*& x : inputs) x = IsFloat64(x) ? b.Cast(x, kFloat32) : x;
  Values results = b.EmitMany(node.op, inputs, node.attributes, node.outputs().size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = b.Cast(results[i], node.output(i)->dtype());
  return results;
}

}  // namespace p2o
