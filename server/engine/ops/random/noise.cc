#include "engine/ops/random/noise.h"

namespace p2o {

Noise::Noise(const Op& op, Builder& b, int64_t unseeded) : b_(b) {
  if (const int64_t seed = op.Int("seed", unseeded); seed != unseeded) seed_ = seed;
  op.Warn(Reason::kRandomOperator,
          Format("operator {} is random: its results have Paddle's distribution, but not its values",
                 Printable(b.origin()->op)),
          "To compare the results with Paddle's, export the model with the random values as an input.");
}

Value* Noise::Exponential(Value* shape, DType dtype) const {
  return b_.Neg(b_.Emit("Log", {b_.Sub(1, Uniform(shape, dtype))}));
}

Value* Noise::Draw(std::string_view onnx_op, Value* shape, DType dtype) const {
  Attributes attributes = {{"dtype", dtype}};
  if (seed_) attributes.emplace_back("seed", static_cast<float>(*seed_));
  const std::optional<std::vector<int64_t>> lengths = shape->AsInts();
  if (!lengths || lengths->empty())
    return b_.Emit(Format("{}Like", onnx_op), {b_.Full(shape, 0, dtype)}, attributes);
  attributes.emplace_back("shape", *lengths);
  return b_.Emit(onnx_op, {}, attributes);
}

}  // namespace p2o
