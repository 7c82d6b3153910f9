#include "engine/decompose/unread_results.h"

#include <algorithm>
#include <optional>

#include "engine/base/cancellation.h"
#include "engine/graph/builder.h"

namespace p2o {
namespace {

bool IsUnread(const Value* result) { return result->uses().empty() && !result->type.is_sequence; }

bool TakesSub(const Value* x) {
  return !x->type.is_sequence && (x->dtype() == DType::kFloat16 || ByteSize(x->dtype()) >= 4);
}

// A runtime may fold a Shape, and a body may run many times.
std::optional<Use> UseToDelay(const Node& node) {
  std::optional<Use> best;
  for (const Value* result : node.outputs()) {
    if (!TakesSub(result)) continue;
    for (const Use use : result->uses()) {
      if (&use.node->graph() == &node.graph() && !use.node->Is("Shape")) return use;
      best = use;
    }
  }
  return best;
}

void DropOptional(Node& node) {
  const auto ops = {"GRU", "LSTM", "MaxPool", "RNN", "Unique"};
  if (!std::ranges::any_of(ops, [&](const char* op) { return node.Is(op); })) return;
  while (node.outputs().size() > 1 && IsUnread(node.outputs().back()))
    node.RemoveOutput(node.outputs().size() - 1);
}

// A node that only reads them would not do, as nothing would read its own result. Every opset has these
// forms.
void Delay(Use use, const Node& node, Model& model) {
  Builder b(model, *use.node);
  b.set_origin(node.origin);
  Value* never = nullptr;
  for (Value* result : node.outputs()) {
    if (!IsUnread(result)) continue;
    // Not through the builder, which would fold it.
    Node& size = use.node->graph().InsertBefore(*use.node, "Size");
    size.origin = node.origin;
    size.SetInputs(result);
    size.AddOutput(model.NewValue(b.Int(0)->type));
    Value* is_negative = b.Less(b.Cast(size.output(), DType::kFloat32), 0);
    never = never ? b.Or(never, is_negative) : is_negative;
  }
  Value* read = use.node->input(use.slot);
  Value* delayed = b.Emit("Sub", {read, b.Cast(never, read->dtype())});
  delayed->type = read->type;
  delayed->range = read->range;
  use.node->SetInput(use.slot, delayed);
}

}  // namespace

void ReadEveryResult(Model& model) {
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    if (node.outputs().size() < 2 || !node.domain.empty()) return;
    DropOptional(node);
    if (std::ranges::none_of(node.outputs(), IsUnread)) return;
    if (const std::optional<Use> use = UseToDelay(node)) Delay(*use, node, model);
  });
}

}  // namespace p2o
