#include "engine/decompose/dequantization.h"

#include "engine/ops/quantization/composites.h"

namespace p2o {

Value* ScaledAfterwards(Builder& b, Value* integers, Value* steps, std::optional<int64_t> axis) {
  Value* reals =
      b.Emit("DequantizeLinear", {integers, b.Scalar(1, DType::kFloat32), b.Scalar(0, DType::kInt8)});
  return b.Mul(reals, AlongAxis(b, steps, integers, axis));
}

Values DequantizeWithoutAxis(const Node& node, Builder& b) {
  const auto* axis = node.Find<int64_t>("axis");
  return axis ? ScaledAfterwards(b, node.input(0), node.input(1), *axis) : Values();
}

}  // namespace p2o
