#include "engine/passes/channel_affine.h"

#include <cmath>

#include "engine/passes/rewriting.h"

namespace p2o {
namespace {

constexpr int64_t kMostChannels = 1 << 16;

std::optional<ChannelAffine> OfBatchNorm(const Node& node, int64_t channels) {
  const auto values = [&](size_t slot) { return ChannelValues(node.input(slot), channels, 0); };
  auto scale = values(1);
  auto shift = values(2);
  const auto mean = values(3);
  const auto variance = values(4);
  if (!scale || !shift || !mean || !variance) return std::nullopt;
  for (int64_t i = 0; i < channels; ++i) {
    (*scale)[i] /= std::sqrt((*variance)[i] + node.Float("epsilon", 1e-5F));
    (*shift)[i] -= (*mean)[i] * (*scale)[i];
  }
  return ChannelAffine{node.input(0), *std::move(scale), *std::move(shift)};
}

std::optional<ChannelAffine> OfArithmetic(const Node& node, int64_t axis, int64_t channels) {
  const auto [x, constant, comes_first] = *SplitOperands(node);
  const int64_t own_axis = axis - x->rank() + constant->rank();
  if (constant->constant->size() != 1 && (own_axis < 0 || constant->dim(own_axis) != channels))
    return std::nullopt;
  std::optional<std::vector<double>> numbers = ChannelValues(constant, channels, 0);
  if (!numbers) return std::nullopt;
  if (node.op == "Mul" || node.op == "Div") {
    for (double& number : *numbers) number = node.op == "Div" ? 1 / number : number;
    return ChannelAffine{x, *std::move(numbers), std::vector<double>(channels, 0)};
  }
  const bool subtracts_x = node.op == "Sub" && comes_first;
  for (double& number : *numbers) number = node.op == "Sub" && !comes_first ? -number : number;
  return ChannelAffine{x, std::vector<double>(channels, subtracts_x ? -1 : 1), *std::move(numbers)};
}

}  // namespace

bool ChannelAffine::scales() const { return std::ranges::count(scale, 1) != std::ssize(scale); }
bool ChannelAffine::shifts() const { return std::ranges::count(shift, 0) != std::ssize(shift); }

Value* AffineOperand(const Node& node) {
  if (!node.domain.empty() || node.outputs().size() != 1 || node.output()->dtype() != DType::kFloat32)
    return nullptr;
  if (node.op == "BatchNormalization") return node.input(0)->type.shape ? node.input(0) : nullptr;
  if (node.op != "Add" && node.op != "Sub" && node.op != "Mul" && node.op != "Div") return nullptr;
  const std::optional<ConstantOperand> operands = SplitOperands(node);
  if (!operands || (node.op == "Div" && operands->comes_first)) return nullptr;
  return HaveSameType(operands->variable, node.output()) ? operands->variable : nullptr;
}

std::optional<ChannelAffine> AsChannelAffine(const Node& node, int64_t axis) {
  const Value* x = AffineOperand(node);
  if (!x || axis < 0 || axis >= x->rank() || !x->dim(axis).is_number()) return std::nullopt;
  const int64_t channels = x->dim(axis).value();
  if (channels == 0 || channels > kMostChannels) return std::nullopt;
  if (node.op == "BatchNormalization" && axis != 1) return std::nullopt;
  std::optional<ChannelAffine> affine =
      node.op == "BatchNormalization" ? OfBatchNorm(node, channels) : OfArithmetic(node, axis, channels);
  // A product with such a number could overflow where the node's own did not.
  const auto is_modest = [](double number) { return std::abs(number) < 1e15; };
  if (!affine || !std::ranges::all_of(affine->scale, is_modest) ||
      !std::ranges::all_of(affine->shift, is_modest))
    return std::nullopt;
  return affine;
}

std::optional<std::vector<double>> ChannelValues(const Value* operand, int64_t channels, double fill) {
  if (!operand) return std::vector<double>(channels, fill);
  if (operand->fixed_size() != 1 && operand->fixed_size() != channels) return std::nullopt;
  std::optional<std::vector<double>> numbers = operand->AsReals();
  if (numbers && numbers->size() == 1) numbers = std::vector<double>(channels, numbers->front());
  return numbers;
}

bool IsOwnWeight(const Value* weight) {
  constexpr int64_t kNegligibleElements = 1 << 10;
  return weight->constant && weight->dtype() == DType::kFloat32 && weight->constant->size() > 0 &&
         (weight->uses().size() == 1 || weight->constant->size() <= kNegligibleElements);
}

Value* HeldVector(Builder& b, const std::vector<double>& numbers, const Value* like) {
  return b.model().Constant(Tensor::FromReals(DType::kFloat32, {std::ssize(numbers)}, numbers),
                            like ? like->name : "");
}

}  // namespace p2o
