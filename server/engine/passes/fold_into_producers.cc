#include <cmath>
#include <utility>

#include "engine/graph/lazy_floats.h"
#include "engine/graph/rearrangement.h"
#include "engine/passes/channel_affine.h"
#include "engine/passes/rewriting.h"

// Folds a batch norm, a scale or a bias into the weights of the node before it.

namespace p2o {
namespace {

// Where a node keeps the weights that its result is linear in.
struct Linear {
  int64_t channel_axis;                 // Of the result.
  int64_t weight_axis;                  // Of operand 1.
  std::optional<size_t> bias_slot = 2;  // The operand may be absent.
};

std::optional<Linear> AsLinear(const Node& node) {
  if (!node.domain.empty() || node.outputs().size() != 1 || !node.input(1) || !node.input(1)->type.shape)
    return std::nullopt;
  const int64_t last = node.output()->rank() - 1;
  const int64_t weight_rank = node.input(1)->rank();
  if (node.op == "Conv") return Linear{1, 0};
  if (node.op == "DeformConv") return Linear{1, 0, 3};
  if (node.op == "ConvTranspose") return Linear{1, 1};
  if (node.op == "BatchNormalization" || node.op == "InstanceNormalization") return Linear{1, 0};
  if (node.op == "LayerNormalization" && weight_rank == 1) return Linear{last, 0};
  if (node.op == "MatMul" && weight_rank == 2) return Linear{last, 1, std::nullopt};
  if (node.op == "Gemm" && node.Float("beta", 1) == 1) return Linear{1, node.Int("transB", 0) ? 0 : 1};
  return std::nullopt;
}

// A grouped ConvTranspose has the filter [groups * inputs, outputs, ...], so no one axis counts its channels.
std::optional<Tensor> ScaledWeight(const Node& node, const Linear& linear, const std::vector<double>& scale) {
  const Tensor& weight = *node.input(1)->constant;
  if (weight.shape()[linear.weight_axis] == std::ssize(scale))
    return LazyScaled(weight, linear.weight_axis, scale);
  const int64_t groups = node.Int("group", 1);
  if (node.op != "ConvTranspose" || weight.shape()[0] * weight.shape()[1] > (1 << 18)) return std::nullopt;
  const int64_t inputs = weight.shape()[0];
  const int64_t outputs = weight.shape()[1];
  if (outputs * groups != std::ssize(scale) || inputs % groups != 0) return std::nullopt;
  std::vector<double> factors;
  for (int64_t input = 0; input < inputs; ++input)
    factors.append_range(std::span(scale).subspan(input / (inputs / groups) * outputs, outputs));
  const int64_t kernels = inputs * outputs;
  return LazyScaled(weight.Reshaped({kernels, weight.size() / kernels}), 0, factors).Reshaped(weight.shape());
}

// `affine` applied to a linear node's result, as one node. Null if its weights cannot take it.
Value* Folded(const Node& node, const Linear& linear, const ChannelAffine& affine, const Value* new_bias_like,
              Builder& b) {
  const auto channels = std::ssize(affine.scale);
  const Value* old_bias = linear.bias_slot ? node.input(*linear.bias_slot) : nullptr;
  if (old_bias && old_bias->constant && old_bias->rank() > 1 && old_bias->dim(-1) != channels) return nullptr;
  std::optional<std::vector<double>> bias = ChannelValues(old_bias, channels, 0);
  if (!bias || (affine.shifts() && !linear.bias_slot) || (affine.scales() && !IsOwnWeight(node.input(1))))
    return nullptr;
  if (!b.model().ReserveMemory(2 * channels * ByteSize(DType::kFloat32))) return nullptr;
  Values inputs = node.inputs();
  if (affine.scales()) {
    const std::optional<Tensor> weight = ScaledWeight(node, linear, affine.scale);
    if (!weight) return nullptr;
    inputs[1] = b.model().Constant(*weight, inputs[1]->name);
  }
  if (old_bias || affine.shifts()) {
    for (int64_t i = 0; i < channels; ++i) (*bias)[i] = (*bias)[i] * affine.scale[i] + affine.shift[i];
    inputs.resize(std::max<size_t>(inputs.size(), *linear.bias_slot + 1));
    inputs[*linear.bias_slot] = HeldVector(b, *bias, old_bias ? old_bias : new_bias_like);
  }
  b.set_origin(node.origin);
  Value* result = b.Emit(node.op, inputs, node.attributes);
  result->type = node.output()->type;
  return result;
}

const Node* SoleProducer(const Value* x) {
  return x->producer() ? SoleProducerOf(x, x->producer()->op) : nullptr;
}

// `x` times a number, with no node more, or null. The number passes back through what is linear in one
// operand until it meets weights: so attention's scale ends in the query's projection.
Value* ScaledAtSource(const Value* x, double factor, int depth, Builder& b) {
  const Node* node = SoleProducer(x);
  if (!node || depth == 0 || !x->type.shape) return nullptr;
  if (const auto linear = AsLinear(*node); linear && x->dim(linear->channel_axis).is_number()) {
    const int64_t channels = x->dim(linear->channel_axis).value();
    if (node->input(1)->constant && channels > 0 && channels <= (1 << 16))
      return Folded(*node, *linear, {nullptr, std::vector(channels, factor), std::vector(channels, 0.0)},
                    nullptr, b);
  }
  const auto with_operand = [&](const Value* operand) -> Value* {
    Value* scaled = ScaledAtSource(operand, factor, depth - 1, b);
    if (!scaled) return nullptr;
    Values inputs = node->inputs();
    for (Value*& input : inputs) {
      if (input == operand) {
        input = scaled;
      } else if (node->op == "Add") {
        input = b.model().Constant(LazyScaled(*input->constant, 0, {&factor, 1}), input->name);
      }
    }
    b.set_origin(node->origin);
    Value* result = b.Emit(node->op, inputs, node->attributes);
    result->type = x->type;
    return result;
  };
  if (OnlyReshapes(*node) || node->op == "Transpose") return with_operand(node->input(0));
  if (node->op == "MatMul") {
    Value* result = with_operand(node->input(0));
    return result ? result : with_operand(node->input(1));
  }
  const auto sum = node->op == "Add" ? SplitOperands(*node) : std::nullopt;
  return sum && IsOwnWeight(sum->constant) ? with_operand(sum->variable) : nullptr;
}

// After MatMul and its bias, which no operator joins above rank 2.
Value* FoldedPastBias(const Node& node, const Node& sum, Builder& b) {
  const Value* product = sum.op == "Add" ? AffineOperand(sum) : nullptr;
  const Node* matmul = SoleProducerOf(product, "MatMul");
  const std::optional<Linear> linear = matmul ? AsLinear(*matmul) : std::nullopt;
  const auto bias = linear ? AsChannelAffine(sum, linear->channel_axis) : std::nullopt;
  auto affine = bias ? AsChannelAffine(node, linear->channel_axis) : std::nullopt;
  if (!affine) return nullptr;
  std::vector<double> shift = std::exchange(affine->shift, std::vector(affine->shift.size(), 0.0));
  for (size_t i = 0; i < shift.size(); ++i) shift[i] += bias->shift[i] * affine->scale[i];
  Value* scaled = Folded(*matmul, *linear, *affine, nullptr, b);
  b.set_origin(sum.origin);
  return scaled ? b.Add(scaled, HeldVector(b, shift, SplitOperands(sum)->constant)) : nullptr;
}

Value* FoldedIntoProducer(const Node& node, Builder& b) {
  constexpr int kFarthestWeights = 8;
  const Value* x = AffineOperand(node);
  const Node* producer = x ? SoleProducer(x) : nullptr;
  if (!producer) return nullptr;
  const std::optional<ConstantOperand> operands = SplitOperands(node);
  if (const std::optional<Linear> linear = AsLinear(*producer)) {
    const auto affine = AsChannelAffine(node, linear->channel_axis);
    const Value* bias = operands ? operands->constant : node.input(2);
    if (Value* result = affine ? Folded(*producer, *linear, *affine, bias, b) : nullptr) return result;
  }
  if (Value* result = FoldedPastBias(node, *producer, b)) return result;
  const std::optional<double> number =
      node.op == "Mul" || node.op == "Div" ? operands->constant->AsReal() : std::nullopt;
  const bool is_modest = number && std::abs(*number) > 1e-6 && std::abs(*number) < 1e6;
  if (!is_modest) return nullptr;
  return ScaledAtSource(x, node.op == "Div" ? 1 / *number : *number, kFarthestWeights, b);
}

}  // namespace

bool FoldIntoProducers(Model& model) {
  return Rewrite(model, [](Node& node, Builder& b) -> Values {
    Value* result = FoldedIntoProducer(node, b);
    return result ? Values(result) : Values();
  });
}

}  // namespace p2o
