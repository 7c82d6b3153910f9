#include "engine/precision/quantization/weights.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/decompose/dequantization.h"
#include "engine/ops/quantization/channels.h"
#include "engine/ops/quantization/composites.h"
#include "engine/passes/rewriting.h"
#include "engine/precision/quantization/int_weight.h"

namespace p2o {
namespace {

Value* Steps(Builder& b, const IntWeight& weight) {
  Value* steps = b.Reals(weight.steps, DType::kFloat32);
  return weight.axis ? steps : b.AsScalar(steps);
}

// `op` is QuantizeLinear or DequantizeLinear. Not every consumer has ONNX's default for the axis, so it
// is written.
Value* Linear(Builder& b, std::string_view op, Value* x, const IntWeight& weight, DType storage) {
  Value* steps = Steps(b, weight);
  const std::vector<int64_t> zeros(weight.steps.size(), storage == DType::kUint8 ? 128 : 0);
  Attributes attributes;
  if (weight.axis) attributes.emplace_back("axis", *weight.axis);
  return b.Emit(op, {x, steps, b.Constant(Tensor::FromInts(storage, *steps->fixed_shape(), zeros))},
                attributes);
}

// The usual kernel for uint8 times int8 saturates on x86 without VNNI. That for two uint8 never does.
Tensor AsUint8(const Tensor& integers) {
  return MapChannels(integers, {}, DType::kUint8, [](std::span<float> values, const Channels&) {
    for (float& value : values) value += 128;
  });
}

// What is stored for a weight, and the nodes that make floats of it.
class Expander {
 public:
  explicit Expander(const Quantization& quantization) : quantization_(quantization) {}

  Value* Expand(const Node& node, IntWeight weight, Builder& b) {
    const QuantizationForm form = quantization_.form;
    if (form == QuantizationForm::kExact) {
      if (MultipliesFloats(node.output()))
        return ScaledAfterwards(b, node.input(0), Steps(b, weight), weight.axis);
      return Linear(b, "DequantizeLinear", node.input(0), weight, DType::kInt8);
    }
    Value*& stored = stored_[{node.input(0), weight.steps}];
    const auto store = [&](const Tensor& tensor) {
      if (!stored) stored = b.model().Constant(tensor, weight.name);
      return stored;
    };
    if (form == QuantizationForm::kRangesOnly) return store(RealsOf(weight));
    weight = WithPositiveSteps(weight);
    if (form == QuantizationForm::kFused)
      return Linear(b, "DequantizeLinear", store(AsUint8(weight.integers)), weight, DType::kUint8);
    Value* integers = quantization_.stores_float_weights
                          ? Linear(b, "QuantizeLinear", store(RealsOf(weight)), weight, DType::kInt8)
                          : store(weight.integers);
    return Linear(b, "DequantizeLinear", integers, weight, DType::kInt8);
  }

 private:
  // A runtime would quantize that other operand by itself, and be off by about 1%.
  bool MultipliesFloats(const Value* weight) {
    return std::ranges::any_of(weight->uses(), [&](const Use& use) {
      if (use.slot != 1 || (!use.node->Is("MatMul") && !use.node->Is("Gemm"))) return false;
      const Node* source = Unarranged(use.node->input(0))->producer();
      return !source || !source->Is("DequantizeLinear");
    });
  }

  // The value before any reshapes and transposes. Each is passed once, however many layers read it.
  const Value* Unarranged(const Value* x) {
    std::vector<const Value*> passed;
    while (ProducerOf(x, "Reshape") || ProducerOf(x, "Transpose")) {
      if (const auto known = first_steps_.find(x); known != first_steps_.end()) x = known->second;
      x = passed.emplace_back(x)->producer()->input(0);
    }
    for (const Value* value : passed) first_steps_[value] = passed.back();
    return x;
  }

  Quantization quantization_;
  // Not the operand itself, which may be a weight that is yet to be replaced.
  std::unordered_map<const Value*, const Value*> first_steps_;
  std::map<std::pair<const Value*, std::vector<double>>, Value*> stored_;
};

}  // namespace

void ExpandWeights(Model& model, const Quantization& quantization) {
  Expander expander(quantization);
  ForEachNode(model.graph(), [&](Node& node) {
    const std::optional<IntWeight> weight = CompositeOf(&node) ? IntWeightOf(node.output()) : std::nullopt;
    if (!weight) return;
    Builder b(model, node);
    ReplaceNode(node, expander.Expand(node, *weight, b));
  });
}

}  // namespace p2o
