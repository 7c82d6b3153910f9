#include "engine/targets/decompose/decompositions.h"

namespace p2o {

Values Decompose(const Node& node, Builder& b, int opset) {
  for (const Decompositions family : {
           DetectionDecompositions(),
           MathDecompositions(),
           NetworkDecompositions(),
           RandomDecompositions(),
           SpectralDecompositions(),
           TensorDecompositions(),
       }) {
    for (const Decomposition& rule : family) {
      if ((opset >= rule.native_since && opset < rule.missing_since) || !node.Is(rule.op)) continue;
      if (Values results = rule.decompose(node, b); !results.empty()) return results;
    }
  }
  return {};
}

}  // namespace p2o
