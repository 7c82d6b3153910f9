#include "engine/ops/features.h"

#include "engine/graph/traits.h"

namespace p2o {

bool HoldsFeatures(const Value* x) {
  constexpr int kMostSteps = 32;
  for (int step = 0; step < kMostSteps; ++step) {
    const Node* node = x->producer();
    if (!node || !node->bodies.empty() || !node->input(0)) return false;
    if (Has(*node, Trait::kConvolves | Trait::kMultipliesMatrices | Trait::kRecurrent)) return true;
    if (node->op.starts_with("Gather") && !node->input(1)->constant)
      return node->input(0)->constant.has_value();
    // A bias or a cache may come first.
    const bool joins = node->Is("Concat") || Has(*node, Trait::kBroadcasts);
    x = joins && !node->input(0)->producer() ? node->inputs().back() : node->input(0);
  }
  return true;
}

}  // namespace p2o
