#include "engine/ops/detection/saturation.h"

#include <algorithm>

#include "engine/graph/rearrangement.h"

namespace p2o {
namespace {

// `budget` counts down the nodes that may still be looked at.
bool IsOfSigmoids(const Value* x, int& budget) {
  const Node* node = x->producer();
  if (!node || node->outputs().size() != 1 || --budget < 0) return false;
  if (node->Is("Sigmoid")) return true;
  const Values moved = MovedOperands(*node);
  return !moved.empty() &&
         std::ranges::all_of(moved, [&](const Value* part) { return IsOfSigmoids(part, budget); });
}

// Rearranges the sigmoids' operands in the same way.
Value* Logits(Builder& b, const Value* x) {
  const Node& node = *x->producer();
  if (node.Is("Sigmoid")) return node.input(0);
  const Values moved = MovedOperands(node);
  Values inputs = node.inputs();
  for (Value*& input : inputs) {
    if (std::ranges::contains(moved, input)) input = Logits(b, input);
  }
  return b.Emit(node.op, inputs, node.attributes);
}

}  // namespace

Value* WithExactSaturation(Builder& b, Value* scores) {
  int budget = 64;
  if (!IsOfSigmoids(scores, budget)) return scores;
  return b.Div(1, b.Add(b.Emit("Exp", {b.Neg(Logits(b, scores))}), 1));
}

}  // namespace p2o
