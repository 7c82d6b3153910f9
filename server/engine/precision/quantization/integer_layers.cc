#include "engine/precision/quantization/integer_layers.h"

#include <algorithm>
#include <cmath>

#include "engine/ops/quantization/composites.h"
#include "engine/passes/channel_affine.h"
#include "engine/passes/rewriting.h"
#include "engine/precision/quantization/int_weight.h"
#include "engine/precision/quantization/pairs.h"

namespace p2o {
namespace {

// Unset unless the bias is absent, or a constant with one number for each channel.
std::optional<std::vector<double>> BiasOf(const Node& layer, int64_t channels) {
  const Value* bias = layer.input(2);
  if (!bias) return std::vector<double>(channels);
  if (!bias->constant || bias->constant->size() != channels || bias->rank() == 0 || bias->dim(-1) != channels)
    return std::nullopt;
  return bias->constant->Reals();
}

// The node that produces `x` for one reader, looking past a pair.
const Node* LayerBefore(const Value* x) {
  if (SoleUser(x) && PairRange(x->producer())) x = x->producer()->input(0);
  return SoleUser(x) ? x->producer() : nullptr;
}

Values Fold(Node& node, Builder& b) {
  const Value* x = AffineOperand(node);
  const Node* layer = x ? LayerBefore(x) : nullptr;
  const std::optional<int64_t> axis = layer ? WeightChannelAxis(*layer) : std::nullopt;
  std::optional<IntWeight> weight = axis ? IntWeightOf(layer->input(1)) : std::nullopt;
  // Above rank 2, a product has no operand for a bias.
  if (!weight || &layer->graph() != &node.graph() || (layer->Is("MatMul") && x->rank() != 2)) return {};
  const int64_t channels = weight->integers.shape()[*axis];
  const std::optional<ChannelAffine> affine = AsChannelAffine(node, 1);
  std::optional<std::vector<double>> bias = BiasOf(*layer, channels);
  if (!affine || !bias || std::ssize(affine->scale) != channels) return {};
  Value* operand = layer->input(1);
  if (affine->scales()) {
    weight = PerChannel(*weight, *axis);
    if (!weight) return {};
    for (int64_t i = 0; i < channels; ++i) weight->steps[i] *= affine->scale[i];
    operand = EmitWeight(b, *weight);
  }
  for (int64_t i = 0; i < channels; ++i) (*bias)[i] = (*bias)[i] * affine->scale[i] + affine->shift[i];
  b.set_origin(layer->origin);
  return b.Emit(layer->Is("MatMul") ? "Gemm" : layer->op,
                {layer->input(0), operand, b.Reals(*bias, DType::kFloat32)}, layer->attributes);
}

// The bias's step is the product of the other two. A channel that a batch norm has all but switched off has
// so fine a step that its bias would overflow, and gets a coarser one.
void QuantizeBias(Node& layer, IntWeight weight, double input_step, const std::vector<double>& bias,
                  Builder& b) {
  constexpr double kLargestBias = 1 << 30;
  std::vector<double> least(weight.steps.size());
  const auto step_index = [&](size_t channel) { return least.size() == 1 ? 0 : channel; };
  for (size_t i = 0; i < bias.size(); ++i)
    least[step_index(i)] = std::max(least[step_index(i)], std::abs(bias[i]) / input_step / kLargestBias);
  const std::vector<double> before = weight.steps;
  weight = WithPositiveSteps(weight, least);
  if (weight.steps != before) layer.SetInput(1, EmitWeight(b, weight));

  std::vector<double> steps = weight.steps;
  for (double& step : steps) step = static_cast<float>(step) * static_cast<float>(input_step);
  std::vector<double> integers = bias;
  for (size_t i = 0; i < bias.size(); ++i) integers[i] = std::round(bias[i] / steps[step_index(i)]);
  Value* scale = b.Reals(steps, DType::kFloat32);
  Attributes attributes;
  if (steps.size() > 1) attributes.emplace_back("axis", 0);
  layer.SetInput(2, b.Emit("DequantizeLinear",
                           {b.Reals(integers, DType::kInt32), steps.size() > 1 ? scale : b.AsScalar(scale)},
                           attributes));
}

}  // namespace

std::optional<int64_t> WeightChannelAxis(const Node& node) {
  if (node.Is("Conv")) return 0;
  if (node.Is("ConvTranspose")) return 1;
  if (node.Is("Gemm") && node.Float("alpha", 1) == 1 && node.Float("beta", 1) == 1)
    return node.Int("transB", 0) != 0 ? 0 : 1;
  const bool has_matrix = node.Is("MatMul") && node.input(1)->type.shape && node.input(1)->rank() == 2;
  return has_matrix ? std::optional<int64_t>(1) : std::nullopt;
}

void FoldIntoIntWeights(Model& model) { Rewrite(model, Fold); }

void QuantizeBiases(Model& model) {
  ForEachNode(model.graph(), [&](Node& layer) {
    const std::optional<int64_t> axis = WeightChannelAxis(layer);
    if (!axis || !layer.input(2) || layer.Is("ConvTranspose")) return;
    const Node* input = ProducerOf(layer.input(0), "DequantizeLinear");
    const std::optional<double> input_step = input ? input->input(1)->AsReal() : std::nullopt;
    const std::optional<IntWeight> weight = IntWeightOf(layer.input(1));
    if (!input_step || !weight || weight->axis.value_or(*axis) != *axis) return;
    Builder b(model, layer);
    if (const auto bias = BiasOf(layer, weight->integers.shape()[*axis]))
      QuantizeBias(layer, *weight, *input_step, *bias, b);
  });
}

}  // namespace p2o
