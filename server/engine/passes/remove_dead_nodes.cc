#include <algorithm>

#include "engine/base/cancellation.h"
#include "engine/passes/passes.h"

namespace p2o {
namespace {

// Backwards, so that one sweep removes a whole dead chain.
bool Sweep(Graph& graph, const std::stop_token& stop) {
  bool changed = false;
  for (auto after = graph.nodes().end(); after != graph.nodes().begin();) {
    ThrowIfCancelled(stop);
    Node& node = *std::prev(after);
    if (std::ranges::all_of(node.outputs(), [](const Value* output) { return output->uses().empty(); })) {
      graph.Erase(node);
      changed = true;
      continue;
    }
    for (const auto& body : node.bodies) changed |= Sweep(*body, stop);
    --after;
  }
  return changed;
}

}  // namespace

bool RemoveDeadNodes(Model& model) { return Sweep(model.graph(), model.stop()); }

}  // namespace p2o
