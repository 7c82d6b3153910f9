#include "engine/legalize/own_outputs.h"

#include <unordered_set>

namespace p2o {
namespace {

void Own(Graph& graph, Model& model, const Origin* origin) {
  const bool is_main = &graph == &model.graph();
  std::unordered_set<const Value*> seen;
  for (size_t slot = 0; slot < graph.outputs().size(); ++slot) {
    Value* value = graph.outputs()[slot];
    const bool is_own = value->producer()
                            ? &value->producer()->graph() == &graph
                            : is_main && !value->constant && value->name == model.output_names[slot];
    if (is_own && seen.insert(value).second) continue;
    // Not through the builder, which would fold it away again.
    Node& copy = graph.InsertBefore(graph.end(), "Identity");
    copy.origin = origin;
    copy.SetInputs(value);
    copy.AddOutput(model.NewValue(value->type));
    graph.end().SetInput(slot, copy.output());
  }
}

}  // namespace

void OwnOutputs(Model& model) {
  ForEachNode(model.graph(), [&](Node& node) {
    for (const auto& body : node.bodies) Own(*body, model, node.origin);
  });
  Own(model.graph(), model, nullptr);
}

}  // namespace p2o
