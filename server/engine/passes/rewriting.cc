#include "engine/passes/rewriting.h"

#include <cmath>

#include "engine/base/cancellation.h"

namespace p2o {

bool Rewrite(Model& model, const Rule& rule) {
  bool changed = false;
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    if (!node.domain.empty() || !node.bodies.empty() || node.inputs().empty()) return;
    Builder b(model, node);
    const Values results = rule(node, b);
    if (results.empty()) return;
    Values operands = node.inputs();
    ReplaceNode(node, results);
    EraseUnused(std::move(operands));
    changed = true;
  });
  return changed;
}

void EraseUnused(Values values) {
  constexpr size_t kMostOutputs = 8;  // A wider node would be searched once for each of its readers.
  const auto is_unused = [](const Value* x) { return x->uses().empty(); };
  while (!values.empty()) {
    Node* node = values.back() ? values.back()->producer() : nullptr;
    values.pop_back();
    if (!node || node->outputs().size() > kMostOutputs || !std::ranges::all_of(node->outputs(), is_unused))
      continue;
    values.append_range(node->inputs());
    node->graph().Erase(*node);
  }
}

Node* ProducerOf(const Value* value, std::string_view op) {
  Node* node = value ? value->producer() : nullptr;
  return node && node->Is(op) ? node : nullptr;
}

Node* SoleProducerOf(const Value* value, std::string_view op) {
  Node* node = ProducerOf(value, op);
  // Work that moved from outside a loop into it would be repeated.
  const bool is_sole =
      node && value->uses().size() == 1 && &value->uses().front().node->graph() == &node->graph();
  return is_sole ? node : nullptr;
}

bool IsFilledWith(const Value* value, double number) {
  constexpr int64_t kMostElements = 1 << 14;
  if (!value || !value->constant || value->constant->size() > kMostElements) return false;
  const Tensor& tensor = *value->constant;
  // The first element settles it for nearly every weight.
  if (tensor.size() > 1) {
    const Tensor first(tensor.dtype(), {}, SubBytes(tensor.bytes(), 0, ByteSize(tensor.dtype())));
    if (first.Reals().front() != number) return false;
  }
  return std::ranges::count(tensor.Reals(), number) == tensor.size();
}

bool IsNear(double actual, double number) { return std::abs(actual - number) <= 2e-6 * std::abs(number); }

bool IsNear(const Value* value, double number) {
  const std::optional<double> actual = value ? value->AsReal() : std::nullopt;
  return actual && IsNear(*actual, number);
}

std::optional<ConstantOperand> SplitOperands(const Node& node) {
  if (node.inputs().size() != 2 || !node.input(0)) return std::nullopt;
  const bool comes_first = node.input(0)->constant.has_value();
  if (comes_first == node.input(1)->constant.has_value()) return std::nullopt;
  return ConstantOperand{node.input(comes_first ? 1 : 0), node.input(comes_first ? 0 : 1), comes_first};
}

bool HaveSameType(const Value* a, const Value* b) {
  return a->type.shape && !a->type.is_sequence && a->type == b->type;
}

}  // namespace p2o
