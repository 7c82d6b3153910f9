#include "engine/consumers/guard_table.h"

#include "engine/base/cancellation.h"
#include "engine/passes/passes.h"

namespace p2o {

void ApplyOnce(std::span<const Quirk> rows, Model& model) {
  ForEachNode(model.graph(), [&](Node& node) {
    ThrowIfCancelled(model.stop());
    for (const Quirk& row : rows) {
      if ((!row.op.empty() && !node.Is(row.op)) || (row.when && !row.when(node))) continue;
      Builder b(model, node);
      if (row.guard) {
        row.guard(node, b);
        return;
      }
      const Values results = row.cure(node, b);
      if (results.empty()) continue;
      // The nodes that follow are typed by the old symbols.
      for (size_t i = 0; i < results.size(); ++i) {
        if (results[i]->uses().empty() && results[i]->producer()) results[i]->type = node.output(i)->type;
      }
      ReplaceNode(node, results);
      return;
    }
  });
  RemoveDeadNodes(model);
}

}  // namespace p2o
