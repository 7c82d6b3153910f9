#include <cmath>

#include "engine/ops/math/elementary.h"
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

Values Increment(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Add(x, op.Scalar("value", x->dtype()));
}

Values Clip(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Clip(x, op.Scalar("min", x->dtype()), op.Scalar("max", x->dtype()));
}

template <OnnxOp Onnx>
Values Real(const Op& op, Builder& b) {
  return b.Emit(Onnx.name(), {AsFloat(b, op.Input("x"))});
}

Values Rsqrt(const Op& op, Builder& b) { return b.Emit("Reciprocal", Real<"Sqrt">(op, b)); }

Values Square(const Op& op, Builder& b) { return b.Mul(op.Input("x"), op.Input("x")); }

// The quotient alone can miss the whole number at a power of the base, and programs take its floor.
template <int Base>
Values Logarithm(const Op& op, Builder& b) {
  return InWideFloat(b, op.Input("x"), [&](Value* x) {
    Value* log = b.Div(b.Emit("Log", {x}), std::log(Base));
    Value* whole = b.Emit("Floor", {b.Add(log, 0.5)});
    Value* power = b.Pow(Base, whole);
    Value* refined = b.Add(whole, b.Div(b.Emit("Log", {b.Div(x, power)}), std::log(Base)));
    // The power is no normal number near the ends of the type's range.
    const double limit = 0.98 * std::log(LargestFinite(x->dtype())) / std::log(Base);
    return b.Where(b.Less(b.Emit("Abs", {whole}), std::floor(limit)), refined, log);
  });
}

Values LogOfOnePlus(const Op& op, Builder& b) {
  return InWideFloat(b, op.Input("x"), [&](Value* x) { return Log1p(b, x); });
}

// Near 0, exp(x) - 1 cancels, and the same thing said with tanh does not.
Values Expm1(const Op& op, Builder& b) {
  return InWideFloat(b, op.Input("x"), [&](Value* x) {
    Value* t = b.Emit("Tanh", {b.Mul(x, 0.5)});
    return b.Where(b.Less(b.Emit("Abs", {x}), 0.5), b.Div(b.Add(t, t), b.Sub(1, t)),
                   b.Sub(b.Emit("Exp", {x}), 1));
  });
}

Values Logit(const Op& op, Builder& b) {
  const double eps = op.Float("eps");
  return InWideFloat(b, op.Input("x"), [&](Value* x) {
    Value* p = eps == 0 ? x : b.Max(b.Min(x, 1 - eps), eps);
    return b.Emit("Log", {b.Div(p, b.Sub(1, p))});
  });
}

template <OnnxOp Onnx>
Values ToWhole(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return IsFloat(x->dtype()) ? b.Emit(Onnx.name(), {x}) : x;
}

Values Trunc(const Op& op, Builder& b) { return Truncate(b, op.Input("input")); }

// Adding a whole half would carry the number just below a half up to 1.
Value* RoundHalfAway(Builder& b, Value* x) {
  const double almost_half =
      x->dtype() == DType::kFloat64 ? std::nextafter(0.5, 0.0) : std::nextafter(0.5F, 0.0F);
  return NegateWhere(b, b.Less(x, 0), b.Emit("Floor", {b.Add(b.Emit("Abs", {x}), almost_half)}));
}

Values Round(const Op& op, Builder& b) {
  const double decimals = op.Float("decimals", 0);
  const bool ties_to_even = op.Bool("ties_to_even", true);
  if (!IsFloat(op.Input("x")->dtype())) return op.Input("x");
  return InWideFloat(b, op.Input("x"), [&](Value* x) {
    const auto round = [&](Value* y) { return ties_to_even ? b.Emit("Round", {y}) : RoundHalfAway(b, y); };
    const double unit = std::pow(10, std::abs(decimals));
    return decimals >= 0 ? b.Div(round(b.Mul(x, unit)), unit) : b.Mul(round(b.Div(x, unit)), unit);
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"abs", Unary<"Abs">},
    {"acos", Real<"Acos">},
    {"acosh", Real<"Acosh">},
    {"asin", Real<"Asin">},
    {"asinh", Real<"Asinh">},
    {"atan", Real<"Atan">},
    {"atanh", Real<"Atanh">},
    {"cast", Cast},
    {"ceil", ToWhole<"Ceil">},
    {"clip", Clip},
    {"cos", Real<"Cos">},
    {"cosh", Real<"Cosh">},
    {"erf", Real<"Erf">},
    {"exp", Real<"Exp">},
    {"expm1", Expm1},
    {"floor", ToWhole<"Floor">},
    {"increment", Increment},
    {"log", Real<"Log">},
    {"log10", Logarithm<10>},
    {"log1p", LogOfOnePlus},
    {"log2", Logarithm<2>},
    {"logit", Logit},
    {"reciprocal", Real<"Reciprocal">},
    {"rint", ToWhole<"Round">},
    {"round", Round},
    {"rsqrt", Rsqrt},
    {"scale", Scale},
    {"sigmoid", Real<"Sigmoid">},
    {"sign", Unary<"Sign">},
    {"sin", Real<"Sin">},
    {"sinh", Real<"Sinh">},
    {"sqrt", Real<"Sqrt">},
    {"square", Square},
    {"tan", Real<"Tan">},
    {"tanh", Real<"Tanh">},
    {"trunc", Trunc},
});

}  // namespace

Lowerings UnaryMathLowerings() { return kLowerings; }

}  // namespace p2o
