#include "engine/decompose/copies.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace p2o {
namespace {

// Not through the builder, which would fold it away again.
Value* CopyBefore(Node& next, Value* x, Model& model) {
  Node& copy = next.graph().InsertBefore(next, "Identity");
  copy.origin = x->producer() ? x->producer()->origin : next.origin;
  copy.SetInputs(x);
  copy.AddOutput(model.NewValue(x->type));
  return copy.output();
}

class Borders {
 public:
  explicit Borders(Model& model) : model_(model) {}

  void Visit(Graph& graph) {
    for (Node& node : graph.nodes()) {
      CopyOuterOperands(node);
      if (node.bodies.empty()) continue;
      entered_[&graph] = {.holder = &node};
      for (const auto& body : node.bodies) Visit(*body);
    }
    CopyOuterOperands(graph.end());
    for (size_t slot = 0; slot < graph.outputs().size(); ++slot) {
      Value* x = graph.outputs()[slot];
      if (!x->producer()) continue;
      if (&graph != &model_.graph() || x->uses().size() > 1 || x->producer()->Is("Loop"))
        graph.end().SetInput(slot, CopyBefore(graph.end(), x, model_));
    }
  }

 private:
  // The node of a graph whose bodies are being visited, and the copies that stand before it.
  struct Entry {
    Node* holder = nullptr;
    std::unordered_map<const Value*, Value*> copies;
  };

  void CopyOuterOperands(Node& node) {
    for (size_t slot = 0; slot < node.inputs().size(); ++slot) {
      Value* x = node.input(slot);
      if (!x || !x->producer() || &x->producer()->graph() == &node.graph()) continue;
      Entry& entry = entered_.at(&x->producer()->graph());
      Value*& copy = entry.copies[x];
      if (!copy) copy = CopyBefore(*entry.holder, x, model_);
      node.SetInput(slot, copy);
    }
  }

  Model& model_;
  std::unordered_map<const Graph*, Entry> entered_;
};

}  // namespace

void CopyOperands(Node& node, Builder& b) {
  for (size_t slot = 0; slot < node.inputs().size(); ++slot) {
    Value* x = node.input(slot);
    if (x && x->producer()) node.SetInput(slot, CopyBefore(node, x, b.model()));
  }
}

void CopySecondOperand(Node& node, Builder& b) {
  node.SetInput(1, CopyBefore(node, node.input(1), b.model()));
}

void CopyAtBorders(Model& model) { Borders(model).Visit(model.graph()); }

// Each copy is a slice of a new axis, with an end that no other has.
void CopyIntoLoops(Model& model) {
  int64_t end = 0;
  ForEachNode(model.graph(), [&](Node& node) {
    if (!node.Is("Loop")) return;
    Builder b(model, node);
    Value* front = b.Ints({0});
    for (size_t slot = 0; slot < node.inputs().size(); ++slot) {
      Value* x = node.input(slot);
      if (!x || x->constant) continue;
      Value* sliced = b.Emit("Slice", {b.Emit("Unsqueeze", {x, front}), front, b.Ints({++end}), front});
      node.SetInput(slot, b.Emit("Squeeze", {sliced, front}));
    }
  });
}

}  // namespace p2o
