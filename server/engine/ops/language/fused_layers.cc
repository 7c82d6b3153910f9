#include "engine/ops/language/families.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/network/widening.h"

namespace p2o {
namespace {

Values BiasActivation(const Op& op, Builder& b) {
  Value* x = Dequantized(op, b, op.Input("x"), "dequant_scales");
  Value* y = Activated(b, Biased(b, Widened(b, x), op.OptionalInput("bias")),
                       op.Choice("act_method", {"gelu", "relu", "geglu", "swiglu"}));
  y = Smoothed(b, y, op.OptionalInput("shift"), op.OptionalInput("smooth"));
  return QuantizedOr(op, b, y, "quant_scale", x->dtype());
}

Values DropoutAdd(const Op& op, Builder& b) {
  op.Ignore({"seed", "fix_seed", "seed_tensor"});  // Nothing is random at inference.
  return b.Add(b.Mul(op.Input("x"), DropoutFactor(op, "p", "mode")), op.Input("y"));
}

// cuBLAS has only the GELU with tanh.
Values GemmEpilogue(const Op& op, Builder& b) {
  Value* x = op.Bool("trans_x", false) ? b.MoveAxis(op.Input("x"), 0, -1) : op.Input("x");
  Value* weight = InputOfRank(op, "y", 2);
  Value* y =
      Projected(b, x, op.Bool("trans_y", false) ? b.Transpose(weight, {1, 0}) : weight, op.Input("bias"));
  const std::string_view activation = op.Choice("activation", {"none", "relu", "gelu"});
  if (activation == "gelu") return b.Emit("Gelu", {y}, {{"approximate", "tanh"}});
  return activation == "relu" ? b.Emit("Relu", {y}) : y;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fused_bias_act", BiasActivation},
    {"fused_dropout_add", DropoutAdd},
    {"fused_gemm_epilogue", GemmEpilogue},
});

}  // namespace

Lowerings FusedLayerLowerings() { return kLowerings; }

}  // namespace p2o
