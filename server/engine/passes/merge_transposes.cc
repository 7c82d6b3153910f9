#include <unordered_set>

#include "engine/passes/rewriting.h"

// A channel-last model is lowered with a pair of transposes around each image operator. Moving them past the
// operators between lets them meet and cancel.

namespace p2o {
namespace {

constexpr int64_t kMostPermutedElements = 1 << 12;

// The order of the transposes that give all of a node's variable operands. Empty unless moving them below
// the node would leave no more of them.
std::vector<int64_t> CommonOrder(const Node& node) {
  std::vector<int64_t> order;
  bool frees_one = false;
  std::unordered_set<const Value*> seen;
  for (const Value* operand : node.inputs()) {
    if (!operand || (operand->constant && operand->constant->size() <= kMostPermutedElements)) continue;
    const Node* transpose = ProducerOf(operand, "Transpose");
    if (!transpose || !transpose->input(0)->type.shape) return {};
    if (!order.empty() && order != transpose->Ints("perm")) return {};
    order = transpose->Ints("perm");
    // x * sigmoid(x) and the like use one operand twice.
    if (!seen.insert(operand).second) continue;
    const auto is_here = [&](const Use& use) { return use.node == &node; };
    frees_one |= &transpose->graph() == &node.graph() && operand->uses().size() <= node.inputs().size() &&
                 std::ranges::all_of(operand->uses(), is_here);
  }
  const bool keeps_rank = node.output()->type.shape && node.output()->rank() == std::ssize(order);
  return frees_one && keeps_rank ? order : std::vector<int64_t>();
}

Value* Untransposed(Value* operand, const std::vector<int64_t>& order, Builder& b) {
  if (!operand || (operand->constant && operand->rank() == 0)) return operand;
  if (!operand->constant) return operand->producer()->input(0);
  std::vector<int64_t> inverse(order.size());
  for (size_t i = 0; i < order.size(); ++i) inverse[order[i]] = static_cast<int64_t>(i);
  return b.Transpose(b.Unsqueeze(operand, Indices(0, std::ssize(order) - operand->rank())), inverse);
}

Values MergedTranspose(const Node& node, Builder& b) {
  const Node* first = node.Is("Transpose") ? ProducerOf(node.input(0), "Transpose") : nullptr;
  if (!first) return {};
  const std::vector<int64_t> inner = first->Ints("perm");
  std::vector<int64_t> order = node.Ints("perm");
  if (inner.empty() || inner.size() != order.size() || !first->input(0)->type.shape) return {};
  for (int64_t& axis : order) axis = inner[axis];
  return b.Transpose(first->input(0), order);
}

}  // namespace

bool MergeTransposes(Model& model) { return Rewrite(model, MergedTranspose); }

bool SinkTransposes(Model& model) {
  return Rewrite(model, [](Node& node, Builder& b) -> Values {
    // Cancelling at once frees the operand for the nodes that follow, so one sweep does a whole network.
    if (node.Is("Transpose")) return MergedTranspose(node, b);
    if (!Has(node, Trait::kElementwise) && !node.Is("Concat")) return {};
    const std::vector<int64_t> order = CommonOrder(node);
    if (order.empty()) return {};
    Values inputs;
    for (Value* operand : node.inputs()) inputs.push_back(Untransposed(operand, order, b));
    Value* result = node.Is("Concat") ? b.Concat(inputs, order[node.output()->Axis(node.Int("axis", 0))])
                                      : b.Emit(node.op, inputs, node.attributes);
    result->range = node.output()->range;
    return b.Transpose(result, order);
  });
}

}  // namespace p2o
