#include "engine/precision/quantization/pairs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/graph/traits.h"
#include "engine/ops/quantization/composites.h"

namespace p2o {

std::optional<float> PairRange(const Node* node) {
  if (CompositeOf(node) != Composite::kFakeQuantize) return std::nullopt;
  const Grid grid = GridOf(*node);
  const std::optional<double> range = grid.range->AsReal();
  const bool is_ordinary = range && *range > 1e-20 && *range < 1e20;
  if (!is_ordinary || grid.levels > INT8_MAX) return std::nullopt;
  return static_cast<float>(*range);
}

Node* SoleUser(const Value* value) {
  return value->uses().size() == 1 ? value->uses().front().node : nullptr;
}

std::optional<float> RectifierBound(const Node* node) {
  constexpr float kNone = std::numeric_limits<float>::infinity();
  if (node && node->Is("Relu")) return kNone;
  if (!node || !node->Is("Clip") || !node->input(1) || node->input(1)->AsReal() != 0) return std::nullopt;
  const std::optional<double> bound = node->input(2) ? node->input(2)->AsReal() : kNone;
  return bound > 1e-20 ? std::optional(static_cast<float>(*bound)) : std::nullopt;
}

bool OnlySelects(const Node& node) {
  if (node.Is("Resize")) return node.String("mode", "nearest") == "nearest";
  return Has(node, Trait::kSelects);
}

ValueSet NonNegativeValues(Graph& graph) {
  ValueSet values;
  const auto is_known = [&](const Value* value) { return values.contains(value); };
  ForEachNode(graph, [&](const Node& node) {
    const bool keeps_sign = OnlySelects(node) || Has(node, Trait::kAverages) || PairRange(&node);
    const bool joins = node.Is("Concat") || node.Is("Add") || node.Is("Mul");
    if (RectifierBound(&node) || Has(node, Trait::kNeverNegative) ||
        (keeps_sign && is_known(node.input(0))) || (joins && std::ranges::all_of(node.inputs(), is_known))) {
      values.insert(node.outputs().begin(), node.outputs().end());
    }
  });
  return values;
}

std::vector<Node*> NodesBackwards(Graph& graph) {
  std::vector<Node*> nodes;
  ForEachNode(graph, [&](Node& node) { nodes.push_back(&node); });
  std::ranges::reverse(nodes);
  return nodes;
}

}  // namespace p2o
