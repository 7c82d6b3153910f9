#include "engine/decompose/barriers.h"

#include <algorithm>

namespace p2o {

Value* Copied(Builder& b, Value* x) {
  if (!x->type.shape) return x;
  Value* numbers = x->dtype() == DType::kBool ? b.Cast(x, DType::kInt32) : x;
  Value* sums = b.Emit("CumSum", {b.Unsqueeze(numbers, {0}), b.Int(0)});
  return b.Cast(b.Squeeze(sums, {0}), x->dtype());
}

Values WithCopiedResult(const Node& node, Builder& b) {
  if (!node.output()->type.shape) return {};
  Value* result = b.Emit(node.op, node.inputs(), node.attributes);
  if (!result->producer()) return {};
  result->type = node.output()->type;
  return Copied(b, result);
}

Values WithCopiedOperand(const Node& node, Builder& b) {
  Values inputs = node.inputs();
  if (!inputs[0]->type.shape) return {};
  inputs[0] = Copied(b, inputs[0]);
  return b.Emit(node.op, inputs, node.attributes);
}

Values WithCopiedCapture(const Node& node, Builder& b) {
  const Value* x = node.input(0);
  const Graph& graph = node.graph();
  const bool is_own =
      x->producer() ? &x->producer()->graph() == &graph : std::ranges::contains(graph.inputs, x);
  if (is_own || x->constant || &graph == &b.model().graph()) return {};
  return WithCopiedOperand(node, b);
}

}  // namespace p2o
