#include "engine/precision/quantization/int_weight.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "engine/graph/scaling_kernels.h"
#include "engine/ops/quantization/channels.h"
#include "engine/ops/quantization/composites.h"
#include "engine/ops/quantization/int8_kernels.h"
#include "engine/precision/quantization/rounding.h"

namespace p2o {
namespace {

bool HoldsInt8(const Tensor& tensor, const std::stop_token& stop) {
  if (tensor.dtype() == DType::kInt8) return true;
  bool holds = true;
  ScanChannels(tensor, {}, stop, [&](std::span<float> values, const Channels& /*channels*/) {
    for (const float value : values)
      holds = holds && value >= INT8_MIN && value <= INT8_MAX && value == std::trunc(value);
  });
  return holds;
}

Tensor Rounded(const Tensor& tensor, const Grid& grid, const std::vector<float>& ranges) {
  std::vector<float> multipliers = ranges;
  for (float& number : multipliers) number = Multiplier(grid, number);
  return MapChannels(tensor, grid.axis, DType::kInt8, [=](std::span<float> values, const Channels& channels) {
    Quantize(values, grid, channels.Spread(ranges), channels.Spread(multipliers));
  });
}

Tensor Scaled(const Tensor& tensor, std::optional<int64_t> axis, const std::vector<double>& steps) {
  const std::vector<float> factors(steps.begin(), steps.end());
  return MapChannels(tensor, axis, DType::kFloat32, [=](std::span<float> values, const Channels& channels) {
    Multiply(values, channels.Spread(factors));
  });
}

// Layers that share a weight must go on sharing it.
class Packer {
 public:
  // Null if the integers need more than 8 bits, and are not there yet.
  Value* Pack(const Node& node, Builder& b) {
    const Composite kind = *CompositeOf(&node);
    const Grid grid = GridOf(node);
    const Value* x = node.input(0);
    const std::vector<double> ranges = grid.range->constant->Reals();
    std::vector<double> steps = ranges;
    for (double& step : steps) step /= grid.levels;
    if (kind == Composite::kDequantize && !IsInt8(x, b.model().stop())) {
      Value*& reals = scaled_[Key(x, steps, 0, grid.axis, false)];
      if (!reals) reals = b.model().Constant(Scaled(*x->constant, grid.axis, steps), x->name);
      return reals;
    }
    if (kind != Composite::kDequantize && grid.levels > INT8_MAX) return nullptr;

    const bool rounds = kind != Composite::kDequantize;
    Value*& integers = packed_[rounds ? Key(x, ranges, grid.levels, grid.axis, grid.is_symmetric)
                                      : Key(x, {}, 0, {}, false)];
    if (!integers) {
      const Tensor& stored = *x->constant;
      const auto as_it_is = [](std::span<float>, const Channels&) {};
      integers = b.model().Constant(rounds ? Rounded(stored, grid, {ranges.begin(), ranges.end()})
                                           : MapChannels(stored, {}, DType::kInt8, as_it_is),
                                    x->name);
    }
    if (kind == Composite::kQuantize) steps = {1};
    return EmitComposite(b, Composite::kDequantize, integers,
                         {b.Reals(steps, DType::kFloat32), 1, grid.axis});
  }

 private:
  using Key = std::tuple<const Value*, std::vector<double>, float, std::optional<int64_t>, bool>;

  bool IsInt8(const Value* weight, const std::stop_token& stop) {
    const auto [entry, is_new] = holds_int8_.try_emplace(weight);
    if (is_new) entry->second = HoldsInt8(*weight->constant, stop);
    return entry->second;
  }

  std::map<Key, Value*> packed_;
  std::map<Key, Value*> scaled_;
  std::map<const Value*, bool> holds_int8_;
};

}  // namespace

void PackWeights(Model& model) {
  Packer packer;
  ForEachNode(model.graph(), [&](Node& node) {
    if (!CompositeOf(&node) || !node.input(0)->constant || !node.input(1)->constant) return;
    Builder b(model, node);
    if (Value* packed = packer.Pack(node, b)) ReplaceNode(node, packed);
  });
}

std::optional<IntWeight> IntWeightOf(const Value* value) {
  const Node* node = value ? value->producer() : nullptr;
  if (CompositeOf(node) != Composite::kDequantize) return std::nullopt;
  const Grid grid = GridOf(*node);
  const Value* integers = node->input(0);
  if (!integers->constant || integers->dtype() != DType::kInt8 || !grid.range->constant || grid.levels != 1)
    return std::nullopt;
  return IntWeight{*integers->constant, grid.range->constant->Reals(), grid.axis, integers->name};
}

Value* EmitWeight(Builder& b, const IntWeight& weight) {
  return EmitComposite(b, Composite::kDequantize, b.model().Constant(weight.integers, weight.name),
                       {b.Reals(weight.steps, DType::kFloat32), 1, weight.axis});
}

Tensor RealsOf(const IntWeight& weight) { return Scaled(weight.integers, weight.axis, weight.steps); }

IntWeight WithPositiveSteps(IntWeight weight, std::span<const double> least) {
  // Products of two steps must still be ordinary float32 numbers.
  constexpr double kSmallestStep = 1e-18;
  std::vector<float> factors;
  for (size_t i = 0; i < weight.steps.size(); ++i) {
    const double step = std::max({kSmallestStep, std::abs(weight.steps[i]), least.empty() ? 0 : least[i]});
    factors.push_back(static_cast<float>(std::exchange(weight.steps[i], step) / step));
  }
  if (std::ranges::all_of(factors, [](float factor) { return factor == 1; })) return weight;
  weight.integers = MapChannels(weight.integers, weight.axis, DType::kInt8,
                                [factors](std::span<float> values, const Channels& channels) {
                                  Multiply(values, channels.Spread(factors));
                                  for (float& value : values) value = std::fmin(std::round(value), 127.0F);
                                });
  return weight;
}

std::optional<IntWeight> PerChannel(IntWeight weight, int64_t axis) {
  if (weight.axis && weight.axis != axis) return std::nullopt;
  if (!weight.axis) weight.steps.resize(weight.integers.shape().at(axis), double{weight.steps.front()});
  weight.axis = axis;
  return weight;
}

}  // namespace p2o
