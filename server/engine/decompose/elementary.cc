#include "engine/decompose/elementary.h"

#include <algorithm>

namespace p2o {
namespace {

Value* AsReal(Builder& b, Value* flags) { return b.Cast(flags, DType::kFloat32); }

}  // namespace

Values NegByProduct(const Node& node, Builder& b) { return b.Mul(node.input(0), -1); }

Values AbsByMax(const Node& node, Builder& b) {
  Value* x = node.input(0);
  return x->dtype() == DType::kUint8 ? x : b.Max(x, b.Neg(x));
}

Values ReciprocalByDiv(const Node& node, Builder& b) { return b.Div(1, node.input(0)); }

Values CeilByFloor(const Node& node, Builder& b) { return b.Neg(b.Emit("Floor", {b.Neg(node.input(0))})); }

// The fraction is exact, unlike the sum of the number and a half.
Values RoundByFloor(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* below = b.Emit("Floor", {x});
  Value* fraction = b.Sub(x, below);
  Value* is_odd = b.Greater(below, b.Mul(b.Emit("Floor", {b.Mul(below, 0.5)}), 2));
  Value* goes_up = b.Or(b.Greater(fraction, 0.5), b.And(b.Equal(fraction, 0.5), is_odd));
  return b.Add(below, b.Cast(goes_up, x->dtype()));
}

Values SignByComparing(const Node& node, Builder& b) {
  Value* x = node.input(0);
  return b.Sub(b.Cast(b.Greater(x, 0), x->dtype()), b.Cast(b.Less(x, 0), x->dtype()));
}

Values SumByAdding(const Node& node, Builder& b) {
  Value* sum = node.input(0);
  for (Value* term : std::span(node.inputs()).subspan(1)) sum = b.Add(sum, term);
  return node.Is("Mean") ? b.Div(sum, std::ssize(node.inputs())) : sum;
}

Values NotByComparing(const Node& node, Builder& b) { return b.Less(AsReal(b, node.input(0)), 0.5); }

Values OrByCounting(const Node& node, Builder& b) {
  Value* count = b.Add(AsReal(b, node.input(0)), AsReal(b, node.input(1)));
  return node.Is("Xor") ? b.Equal(count, 1) : b.Greater(count, 0.5);
}

Values IsNanByComparing(const Node& node, Builder& b) { return b.Not(b.Equal(node.input(0), node.input(0))); }

// Over one short axis, such as the corners of a sampled point.
Values ShortProduct(const Node& node, Builder& b) {
  constexpr int64_t kMostFactors = 8;
  const auto axes = node.input(1) ? node.input(1)->AsInts() : std::nullopt;
  const Dim length = axes && axes->size() == 1 ? node.input(0)->dim(axes->front()) : Dim();
  if (!length.is_number() || length.value() < 2 || length.value() > kMostFactors) return {};
  const Values factors = b.SplitEvenly(node.input(0), axes->front(), length.value());
  Value* product = factors.front();
  for (Value* factor : std::span(factors).subspan(1)) product = b.Mul(product, factor);
  return node.Int("keepdims", 1) != 0 ? product : b.Squeeze(product, *axes);
}

Values TanFormula(const Node& node, Builder& b) {
  return b.Div(b.Emit("Sin", {node.input(0)}), b.Emit("Cos", {node.input(0)}));
}

Values SoftsignFormula(const Node& node, Builder& b) {
  return b.Div(node.input(0), b.Add(b.Emit("Abs", {node.input(0)}), 1));
}

Values SeluFormula(const Node& node, Builder& b) {
  Value* elu = b.Emit("Elu", {node.input(0)}, {{"alpha", node.Float("alpha", 1.6732632F)}});
  return b.Mul(elu, node.Float("gamma", 1.050701F));
}

Values CeluFormula(const Node& node, Builder& b) {
  const float alpha = node.Float("alpha", 1);
  return b.Mul(b.Emit("Elu", {b.Div(node.input(0), alpha)}), alpha);
}

Values ThresholdedReluFormula(const Node& node, Builder& b) {
  return b.Where(b.Greater(node.input(0), node.Float("alpha", 1)), node.input(0), 0);
}

Values NormFormula(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (!IsFloat(x->dtype())) return {};
  Value* terms = node.Is("ReduceL1") ? b.Emit("Abs", {x}) : b.Mul(x, x);
  Value* sum = b.Emit("ReduceSum", {terms, node.input(1)}, node.attributes);
  return node.Is("ReduceL2") ? b.Emit("Sqrt", {sum}) : sum;
}

}  // namespace p2o
