#include <array>

#include "engine/targets/decompose/decompositions.h"

namespace p2o {
namespace {

// Negating the opposite comparison would be wrong for NaN.
Values OrEqual(const Node& node, Builder& b) {
  Value* larger = node.input(node.op == "GreaterOrEqual" ? 0 : 1);
  Value* smaller = node.input(node.op == "GreaterOrEqual" ? 1 : 0);
  if (!IsFloat(larger->dtype())) return b.Not(b.Less(larger, smaller));
  return b.Or(b.Greater(larger, smaller), b.Equal(larger, smaller));
}

Values IntegerExtreme(const Node& node, Builder& b) {
  if (IsFloat(node.output()->dtype())) return {};
  Value* best = node.input(0);
  for (Value* x : std::span(node.inputs()).subspan(1))
    best = b.Where(node.op == "Max" ? b.Less(best, x) : b.Less(x, best), x, best);
  return best;
}

Values ClipOtherTypes(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (IsFloat(x->dtype()) && x->dtype() != DType::kFloat64) return {};
  if (node.input(1)) x = b.Max(x, node.input(1));
  return node.input(2) ? b.Min(x, node.input(2)) : x;
}

Values PowOfOneType(const Node& node, Builder& b) {
  const DType dtype = node.input(0)->dtype();
  if (!IsFloat(dtype) || node.input(1)->dtype() == dtype) return {};
  return b.Pow(node.input(0), b.Cast(node.input(1), dtype));
}

constexpr auto kDecompositions = std::to_array<Decomposition>({
    {"Clip", 12, ClipOtherTypes},
    {"GreaterOrEqual", 12, OrEqual},
    {"LessOrEqual", 12, OrEqual},
    {"Max", 12, IntegerExtreme},
    {"Min", 12, IntegerExtreme},
    {"Pow", 12, PowOfOneType},
});

}  // namespace

Decompositions MathDecompositions() { return kDecompositions; }

}  // namespace p2o
