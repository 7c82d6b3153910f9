#include "engine/decompose/dequantization.h"

#include <algorithm>

#include "engine/ops/quantization/composites.h"

namespace p2o {

Value* ScaledAfterwards(Builder& b, Value* integers, Value* steps, std::optional<int64_t> axis) {
  // A product with ones would be optimised away, and leave the layer that follows open to an inexact fusion.
  const auto is_one = [](double step) { return step == 1; };
  const bool are_ones = steps->constant && std::ranges::all_of(steps->constant->Reals(), is_one);
  Value* unit = b.Scalar(are_ones ? 2 : 1, DType::kFloat32);
  Value* reals = b.Emit("DequantizeLinear", {integers, unit, b.Scalar(0, DType::kInt8)});
  return b.Mul(reals, are_ones ? b.Scalar(0.5, DType::kFloat32) : AlongAxis(b, steps, integers, axis));
}

Values DequantizeWithoutAxis(const Node& node, Builder& b) {
  const auto* axis = node.Find<int64_t>("axis");
  return axis ? ScaledAfterwards(b, node.input(0), node.input(1), *axis) : Values();
}

}  // namespace p2o
