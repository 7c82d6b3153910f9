#include <memory_resource>
#include <unordered_set>
#include <vector>

#include "engine/base/cancellation.h"
#include "engine/graph/traits.h"
#include "engine/passes/computation.h"
#include "engine/passes/passes.h"

namespace p2o {
namespace {

using Nodes = std::pmr::unordered_set<const Node*, SameComputation, SameComputation>;

bool IsRepeatable(const Node& node) {
  return node.domain.empty() && node.bodies.empty() && !Has(node, Trait::kRandom);
}

// `visible` holds the nodes before this graph's own, in the graphs around it.
bool Merge(Graph& graph, Nodes& visible, bool is_body, const std::stop_token& stop) {
  bool changed = false;
  std::vector<const Node*> added;
  for (auto next = graph.nodes().begin(); next != graph.nodes().end();) {
    ThrowIfCancelled(stop);
    Node& node = *next++;
    for (const auto& body : node.bodies) changed |= Merge(*body, visible, true, stop);
    if (!IsRepeatable(node)) continue;
    if (const auto [first, is_new] = visible.insert(&node); is_new) {
      if (is_body) added.push_back(&node);
    } else {
      ReplaceNode(node, (*first)->outputs());
      changed = true;
    }
  }
  for (const Node* node : added) visible.erase(node);
  return changed;
}

}  // namespace

bool MergeDuplicates(Model& model) {
  std::pmr::monotonic_buffer_resource arena;
  Nodes visible(2 * model.graph().nodes().size(), &arena);
  return Merge(model.graph(), visible, false, model.stop());
}

}  // namespace p2o
