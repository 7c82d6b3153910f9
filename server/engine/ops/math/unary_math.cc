#include "engine/ops/math/families.h"

namespace p2o {
namespace {

Values Cast(const Op& op, Builder& b) {
  op.Ignore({"in_dtype"});  // The operand knows better.
  return b.Cast(op.Input("x"), op.Dtype("dtype"));
}

// The factor and the bias take the operand's type first, so with integers they lose their fractions.
Values Scale(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* scale = op.Scalar("scale", x->dtype());
  Value* bias = op.Scalar("bias", x->dtype());
  return op.Bool("bias_after_scale") ? b.Add(b.Mul(x, scale), bias) : b.Mul(b.Add(x, bias), scale);
}

Values Clip(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Clip(x, op.Scalar("min", x->dtype()), op.Scalar("max", x->dtype()));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"abs", Unary<"Abs">},
    {"cast", Cast},
    {"clip", Clip},
    {"cos", Unary<"Cos">},
    {"exp", Unary<"Exp">},
    {"floor", Unary<"Floor">},
    {"log", Unary<"Log">},
    {"reciprocal", Unary<"Reciprocal">},
    {"scale", Scale},
    {"sin", Unary<"Sin">},
    {"sqrt", Unary<"Sqrt">},
    {"tanh", Unary<"Tanh">},
});

}  // namespace

Lowerings UnaryMathLowerings() { return kLowerings; }

}  // namespace p2o
