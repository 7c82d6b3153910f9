#include "engine/legalize/large_operators.h"

#include "engine/decompose/deformable_convolution.h"
#include "engine/passes/rewriting.h"

namespace p2o {

void FitLargeOperators(Model& model, int opset, const SimplifyOptions& options, const Profile& profile) {
  const auto runs = [&](std::string_view op) { return profile.RunsLargeOperator(op, opset); };
  RaiseLargeOperators(model, runs, options);
  if (runs("DeformConv")) return;
  const bool changed = Rewrite(model, [](Node& node, Builder& b) {
    return node.Is("DeformConv") ? DeformConvByGathering(node, b) : Values();
  });
  // Each node has made its own tables, and its own copy of a small filter that it shares.
  if (changed && options.optimize && options.has_weights) MergeInitializers(model);
}

}  // namespace p2o
