#include "engine/ops/language/steps.h"

#include "engine/ops/detection/geometry.h"
#include "engine/ops/network/widening.h"

namespace p2o {
namespace {

// Paddle may store a scale or a bias flat.
Value* ShapedToCover(Builder& b, Value* parameter, Value* x, int64_t axis) {
  if (!parameter) return nullptr;
  parameter = b.Cast(parameter, x->dtype());
  return axis + 1 == x->rank() ? b.AsVector(parameter) : b.Reshape(parameter, b.ShapeOf(x, axis, kToEnd));
}

}  // namespace

Value* InputOfRank(const Op& op, std::string_view name, int64_t rank) {
  Value* x = op.Input(name);
  if (x->rank() != rank)
    throw MalformedGraph(Format("its {} is {}, and must have {} axes", name, ToString(x->type), rank));
  return x;
}

Value* Projected(Builder& b, Value* x, Value* weight, Value* bias) {
  return Biased(b, b.Emit("MatMul", {b.Cast(x, weight->dtype()), weight}), bias);
}

Value* Biased(Builder& b, Value* x, Value* bias) {
  return bias ? b.Add(x, b.AsVector(b.Cast(bias, x->dtype()))) : x;
}

Value* Activated(Builder& b, Value* x, std::string_view activation) {
  if (activation == "relu") return b.Emit("Relu", {x});
  if (activation == "gelu") return b.Emit("Gelu", {x});
  const Values halves = b.SplitEvenly(x, -1, 2);
  Value* gate = halves[0];
  return b.Mul(activation == "geglu" ? b.Emit("Gelu", {gate}) : b.Mul(gate, b.Emit("Sigmoid", {gate})),
               halves[1]);
}

Value* LayerNormalized(Builder& b, Value* x, const Norm& norm) {
  x = Widened(b, x);
  const int64_t axis = x->Axis(norm.axis);
  Value* scale =
      norm.scale ? ShapedToCover(b, norm.scale, x, axis) : b.Full(b.ShapeOf(x, axis, kToEnd), 1, x->dtype());
  return b.Emit("LayerNormalization", {x, scale, ShapedToCover(b, norm.bias, x, axis)},
                {{"axis", axis - x->rank()}, {"epsilon", norm.epsilon}});
}

Value* RmsNormalized(Builder& b, Value* x, const Norm& norm) {
  x = Widened(b, x);
  const int64_t axis = x->Axis(norm.axis);
  Value* mean_square = b.Reduce("ReduceMean", b.Pow(x, 2), Indices(axis, x->rank()), true);
  Value* y = b.Div(x, b.Emit("Sqrt", {b.Add(mean_square, norm.epsilon)}));
  if (norm.scale) y = b.Mul(y, ShapedToCover(b, norm.scale, x, axis));
  return norm.bias ? b.Add(y, ShapedToCover(b, norm.bias, x, axis)) : y;
}

double DropoutRate(const Op& op, std::string_view name) {
  const double rate = op.Float(name);
  if (rate != 0 && !op.Bool("is_test"))
    throw Unsupported("it was saved in training mode; call eval() before exporting");
  return rate;
}

double DropoutFactor(const Op& op, std::string_view rate, std::string_view mode) {
  const double dropped = DropoutRate(op, rate);
  const bool was_upscaled =
      op.Choice(mode, {"downgrade_in_infer", "downscale_in_infer", "upscale_in_train"}) == "upscale_in_train";
  return was_upscaled ? 1 : 1 - dropped;
}

Value* Dequantized(const Op& op, Builder& b, Value* x, std::string_view scales) {
  const std::string_view type = op.Choice("compute_dtype", {"default", "fp32", "fp16", "bf16"});
  if (x->dtype() != DType::kInt32) return x;
  if (type == "default") throw MalformedGraph("its operand is int32, and it has no compute_dtype");
  Value* reals = b.Mul(b.Cast(x, DType::kFloat32), b.AsVector(b.Cast(op.Input(scales), DType::kFloat32)));
  if (type == "fp32") return reals;
  return b.Cast(reals, type == "fp16" ? DType::kFloat16 : DType::kBfloat16);
}

Value* Smoothed(Builder& b, Value* x, Value* shift, Value* smooth) {
  return shift && smooth ? b.Mul(Biased(b, x, shift), b.AsVector(b.Cast(smooth, x->dtype()))) : x;
}

Value* QuantizedOr(const Op& op, Builder& b, Value* x, std::string_view scale, DType dtype) {
  const auto factor = static_cast<float>(op.Float(scale));
  const auto high = static_cast<float>(op.Float("quant_max_bound"));
  const double low = op.Float("quant_min_bound");
  const bool ties_to_even = op.Int("quant_round_type") == 0;
  if (factor <= 0) return b.Cast(x, dtype);
  if (high > 127 || low < -128) throw Unsupported("quantizing to float8 is not supported");
  x = b.Mul(b.Cast(x, DType::kFloat32), high * factor);
  return b.Cast(b.Clip(ties_to_even ? b.Emit("Round", {x}) : RoundHalfAway(b, x), low, high), DType::kInt8);
}

}  // namespace p2o
