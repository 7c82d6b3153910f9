#include "engine/legalize/early_opsets.h"

#include "engine/precision/quantization/weights.h"

namespace p2o {
namespace {

Values Apply(Decompositions family, const Node& node, Builder& b, int opset) {
  for (const Decomposition& rule : family) {
    if ((opset >= rule.native_since && opset < rule.missing_since) || !node.Is(rule.op)) continue;
    if (Values results = rule.decompose(node, b); !results.empty()) return results;
  }
  return {};
}

// The opset whose decompositions the node gets: an early one, if the target lacks a later operator.
int UsableOpset(const Node& node, int opset, const Target& target) {
  constexpr int kEarly = 12;
  const bool is_rknn = target.backend == Backend::kRknn;
  const bool is_tensorrt = target.backend == Backend::kTensorRt;
  const bool is_old_tensorrt = is_tensorrt && target.tensorrt < TensorRtVersion{8, 6};
  const bool is_lacking = (node.op.starts_with("Bitwise") && (is_rknn || is_tensorrt)) ||
                          ((node.Is("Trilu") || node.Is("GridSample")) && (is_rknn || is_old_tensorrt)) ||
                          (node.Is("LayerNormalization") && is_old_tensorrt);
  return is_lacking ? kEarly : opset;
}

}  // namespace

Values Decompose(const Node& node, Builder& b, int opset, const Target& target) {
  // The other forms exist to be recognised, so for them the opset is raised.
  if (opset < 13 && target.form == QuantizationForm::kExact) {
    if (Value* result = DequantizeWithoutAxis(node, b)) return result;
  }
  // The accelerators have reductions of their own, and reject the loops that would stand in for them.
  const bool is_accelerator = target.backend == Backend::kRknn || target.backend == Backend::kTensorRt;
  for (const Decompositions family : {
           target.backend == Backend::kRknn ? RknnDecompositions() : Decompositions(),
           DetectionDecompositions(),
           is_accelerator ? Decompositions() : IntegerReductionDecompositions(),
           MathDecompositions(),
           NetworkDecompositions(),
           RandomDecompositions(),
           SpectralDecompositions(),
           TensorDecompositions(),
       }) {
    if (Values results = Apply(family, node, b, UsableOpset(node, opset, target)); !results.empty())
      return results;
  }
  return {};
}

}  // namespace p2o
