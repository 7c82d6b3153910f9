#include "engine/base/cancellation.h"
#include "engine/graph/evaluator.h"
#include "engine/passes/passes.h"

namespace p2o {

// The builder has folded what it could. This finds what other passes have made constant since.
bool FoldConstants(Model& model) {
  bool changed = false;
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    if (const std::optional<Values> constants = Evaluate(node, model)) {
      ReplaceNode(node, *constants);
      changed = true;
    }
  });
  return changed;
}

}  // namespace p2o
