#include "engine/precision/quantization/activations.h"

#include <algorithm>

#include "engine/precision/quantization/pairs.h"
#include "engine/precision/quantization/rounding.h"

namespace p2o {
namespace {

// A runtime rewrites what it finds around bare pairs, inexactly. Between two, it quantizes a layer's bias
// and weight, and drops a pair that follows another. After one, it multiplies by int8 matrices with a kernel
// that saturates on x86 without VNNI.
class RuntimeRewrites {
 public:
  explicit RuntimeRewrites(Graph& graph) {
    ValueSet dequantized;
    ValueSet after_pair;
    ForEachNode(graph, [&](const Node& node) {
      const auto reads = [&](const ValueSet& set) {
        return std::ranges::any_of(node.inputs(), [&](const Value* input) { return set.contains(input); });
      };
      const bool is_bias = node.Is("Add") && (node.input(0)->constant || node.input(1)->constant);
      const bool is_seen_through = OnlySelects(node) || node.Is("Relu") || node.Is("Clip") || is_bias;
      const bool is_dequantized = PairRange(&node) || (is_seen_through && reads(dequantized));
      if (is_dequantized) dequantized.insert_range(node.outputs());
      if (is_dequantized || reads(dequantized) || (is_seen_through && reads(after_pair)))
        after_pair.insert_range(node.outputs());
      if (PairRange(&node) && reads(after_pair)) second_pairs_.insert(node.output());
    });
    for (const Node* node : NodesBackwards(graph)) {
      if (node->Is("MatMul") || node->Is("Gemm")) multiplied_.insert_range(node->inputs());
      if (OnlySelects(*node) && multiplied_.contains(node->output())) multiplied_.insert(node->input(0));
    }
  }

  bool ReachInput(const Node& pair) const { return second_pairs_.contains(pair.output()); }
  bool ReachResult(const Node& pair) const { return multiplied_.contains(pair.output()); }

 private:
  ValueSet second_pairs_;
  ValueSet multiplied_;
};

Value* Pair(Builder& b, Value* x, float step, DType storage, int zero_point) {
  Value* scale = b.Scalar(step, DType::kFloat32);
  Value* zero = b.Scalar(zero_point, storage);
  return b.Emit("DequantizeLinear", {b.Emit("QuantizeLinear", {x, scale, zero}), scale, zero});
}

// Paddle's clamp is a Max before the pair, or a Clip inside it. Each also hides its side from the runtime.
Value* ExactPair(Builder& b, Value* x, const Grid& grid, float range, bool has_max, bool has_clip) {
  const float step = OnnxScale(grid, range);
  const float lowest = grid.is_symmetric ? -grid.levels : -grid.levels - 1;
  if (has_max) x = b.Max(x, lowest * step);
  if (!has_clip) return Pair(b, x, step, DType::kInt8, 0);
  Value* scale = b.Scalar(step, DType::kFloat32);
  Value* zero = b.Scalar(0, DType::kInt8);
  Value* integers = b.Clip(b.Emit("QuantizeLinear", {x, scale, zero}), lowest, grid.levels);
  return b.Emit("DequantizeLinear", {integers, scale, zero});
}

// What cannot be negative gets all 256 values. The saturation then does a rectifier's work, and a runtime
// fuses only if that node is gone.
Value* NonNegativePair(Builder& b, Value* x, float range, QuantizationForm form) {
  const std::optional<float> bound = RectifierBound(x->producer());
  const float step = std::min(range, bound.value_or(range)) / UINT8_MAX;
  if (form == QuantizationForm::kEverywhere) return Pair(b, x, step, DType::kInt8, INT8_MIN);
  return Pair(b, bound ? x->producer()->input(0) : x, step, DType::kUint8, 0);
}

}  // namespace

void ExpandActivations(Model& model, QuantizationForm form) {
  const ValueSet non_negative = NonNegativeValues(model.graph());
  const RuntimeRewrites rewrites(model.graph());
  ForEachNode(model.graph(), [&](Node& node) {
    const std::optional<float> range = PairRange(&node);
    if (!range) return;
    const Grid grid = GridOf(node);
    const bool is_non_negative = non_negative.contains(node.output());
    const bool is_narrow = grid.levels < INT8_MAX;
    Builder b(model, node);
    Value* x = b.Cast(node.input(0), DType::kFloat32);
    Value* result = nullptr;
    const float step = *range / grid.levels;
    if (form == QuantizationForm::kExact || (form == QuantizationForm::kFused && is_narrow)) {
      const bool has_clip = is_narrow || rewrites.ReachResult(node);
      const bool has_max = rewrites.ReachInput(node) || (grid.is_symmetric && !is_non_negative && !has_clip);
      result = ExactPair(b, x, grid, *range, has_max, has_clip);
    } else if (is_narrow) {
      // The accelerators have no operators on bare int8.
      result = Pair(b, b.Clip(x, -*range - (grid.is_symmetric ? 0 : step), *range), step, DType::kInt8, 0);
    } else if (is_non_negative && form != QuantizationForm::kLayerInputs) {
      result = NonNegativePair(b, x, *range, form);
    } else if (form == QuantizationForm::kFused) {
      result = Pair(b, x, step, DType::kUint8, 128);
    } else {
      result = Pair(b, x, step, DType::kInt8, 0);
    }
    ReplaceNode(node, result);
  });
}

}  // namespace p2o
