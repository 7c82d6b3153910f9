#include "engine/ops/language/families.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/network/widening.h"

namespace p2o {
namespace {

Value* MeanFrom(Builder& b, Value* x, int64_t axis, bool keep_dims = false) {
  return b.Reduce("ReduceMean", Widened(b, x), Indices(x->Axis(axis), x->rank()), keep_dims);
}

Value* Centred(Builder& b, Value* x, int64_t axis) {
  return b.Sub(Widened(b, x), MeanFrom(b, x, axis, true));
}

Value* MeanSquare(Builder& b, Value* x, int64_t axis) {
  x = Widened(b, x);
  return MeanFrom(b, b.Mul(x, x), axis);
}

Value* InverseRms(Builder& b, Value* x, const Norm& norm) {
  return b.Div(1, b.Emit("Sqrt", {b.Add(MeanSquare(b, x, norm.axis), norm.epsilon)}));
}

// x + bias + alpha * residual. Without a residual the kernels leave out the bias too.
Value* WithResidual(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* bias = op.OptionalInput("bias");
  const double alpha = op.Float("residual_alpha", 1);
  if (!op.IsTensor("residual")) return x;
  Value* sum = Widened(b, x);
  if (bias) {
    Value* covered = b.ShapeOf(x, x->Axis(op.Int("begin_norm_axis")), kToEnd);
    sum = b.Add(sum, b.Reshape(b.Cast(bias, sum->dtype()), covered));
  }
  return b.Cast(b.Add(sum, b.Mul(b.Cast(op.Input("residual"), sum->dtype()), alpha)), x->dtype());
}

Norm ReadNorm(const Op& op) {
  return {op.OptionalInput("norm_weight"), op.OptionalInput("norm_bias"), op.Float("epsilon"),
          op.Int("begin_norm_axis")};
}

Values ResidualRmsNorm(const Op& op, Builder& b) {
  Value* x = WithResidual(op, b);
  const Norm norm = ReadNorm(op);
  return {QuantizedOr(op, b, RmsNormalized(b, x, norm), "quant_scale", x->dtype()),
          op.IsTensor("residual") ? x : nullptr, op.IsResultUsed(2) ? InverseRms(b, x, norm) : nullptr};
}

Values ResidualLayerNorm(const Op& op, Builder& b) {
  Value* x = WithResidual(op, b);
  const Norm norm = ReadNorm(op);
  // With a residual and no parameters it only adds.
  if (op.IsTensor("residual") && !norm.scale && !norm.bias) {
    op.Ignore({"quant_scale", "quant_round_type", "quant_max_bound", "quant_min_bound"});
    return x;
  }
  Value* y = QuantizedOr(op, b, LayerNormalized(b, x, norm), "quant_scale", x->dtype());
  Values results = {y, op.IsTensor("residual") ? x : nullptr};
  if (y->dtype() == x->dtype() && (op.IsResultUsed(2) || op.IsResultUsed(3))) {
    results.push_back(b.AsVector(MeanFrom(b, x, norm.axis)));
    results.push_back(b.AsVector(MeanSquare(b, Centred(b, x, norm.axis), norm.axis)));
  }
  return results;
}

Values BiasDropoutResidualLayerNorm(const Op& op, Builder& b) {
  op.Ignore({"dropout_fix_seed", "dropout_seed"});  // Nothing is random at inference.
  Value* x = op.Input("x");
  Value* branch = b.Mul(Biased(b, Widened(b, x), op.OptionalInput("bias")),
                        DropoutFactor(op, "dropout_rate", "dropout_implementation"));
  Value* sum = b.Add(branch, b.Cast(op.Input("residual"), branch->dtype()));
  const Norm norm{op.OptionalInput("ln_scale"), op.OptionalInput("ln_bias"), op.Float("ln_epsilon")};
  return b.Cast(LayerNormalized(b, sum, norm), x->dtype());
}

// These three give their result the scale's type.
Values FastLayerNorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const Norm norm{op.Input("scale"), op.Input("bias"), op.Float("epsilon")};
  return {b.Cast(LayerNormalized(b, x, norm), norm.scale->dtype()), MeanFrom(b, x, -1),
          InverseRms(b, Centred(b, x, -1), norm)};
}

Values FastRmsNorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const Norm norm{op.Input("scale"), nullptr, op.Float("epsilon")};
  return {b.Cast(RmsNormalized(b, x, norm), norm.scale->dtype()), InverseRms(b, x, norm)};
}

Values RmsNormExt(const Op& op, Builder& b) {
  const Values results = FastRmsNorm(op, b);
  return {results[0], b.AsVector(results[1])};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fast_ln", FastLayerNorm},
    {"fast_rms_norm", FastRmsNorm},
    {"fused_bias_dropout_residual_layer_norm", BiasDropoutResidualLayerNorm},
    {"fused_bias_residual_layernorm", ResidualLayerNorm},
    {"fused_rms_norm_ext", RmsNormExt},
    {"fused_rms_norm_quant", ResidualRmsNorm},
});

}  // namespace

Lowerings FusedNormLowerings() { return kLowerings; }

}  // namespace p2o
