#include <cmath>
#include <limits>
#include <numbers>

#include "engine/ops/math/broadcast.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

template <OnnxOp Onnx>
Values Binary(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return b.Binary(Onnx.name(), x, y);
}

Values AddN(const Op& op, Builder& b) {
  const Values terms = op.Inputs("inputs");
  Value* sum = terms.at(0);
  if (sum->type.is_sequence) throw Unsupported("tensor arrays cannot be added");
  for (Value* term : std::span(terms).subspan(1)) sum = b.Add(sum, term);
  return sum;
}

// Takes the other operand where one is NaN.
template <OnnxOp Onnx>
Values ExtremeOfNumbers(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  Value* extreme = b.Binary(Onnx.name(), x, y);
  return IsFloat(x->dtype()) ? b.Where(IsNan(b, x), y, b.Where(IsNan(b, y), x, extreme)) : extreme;
}

// By squaring, because a runtime's Pow goes through float64 and so rounds large integers.
Value* IntegerPower(Builder& b, Value* x, int64_t exponent) {
  if (exponent < 0) throw Unsupported("integers have no negative powers");
  if (exponent == 0) return b.Full(b.ShapeOf(x), 1, x->dtype());
  if (exponent == 1) return x;
  Value* even = IntegerPower(b, b.Mul(x, x), exponent / 2);
  return exponent % 2 == 0 ? even : b.Mul(even, x);
}

Values Pow(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  // Paddle holds this exponent as a float32.
  Value* exponent = b.Cast(op.Scalar("y", DType::kFloat32), x->dtype());
  if (IsFloat(x->dtype()) || !exponent->constant) return b.Pow(x, exponent);
  return IntegerPower(b, x, exponent->constant->Ints().at(0));
}

Values ElementwisePow(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  if (IsFloat(x->dtype()) || IsNeverNegative(y)) return b.Pow(x, y);
  // A negative power of 0 is 0.
  return b.Pow(x, b.Where(b.And(b.Equal(x, 0), b.Less(y, 0)), 1, y));
}

Values Heaviside(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return b.Where(b.Equal(x, 0), y, b.Cast(b.Greater(x, 0), x->dtype()));
}

Values Lerp(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return b.Add(x, b.Mul(b.Cast(op.Input("weight"), x->dtype()), b.Sub(y, x)));
}

Values CopySign(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return NegateWhere(b, IsFloat(y->dtype()) ? SignBit(b, y) : b.Less(y, 0), b.Emit("Abs", {x}));
}

Values Atan2(const Op& op, Builder& b) {
  const auto [first, second] = BroadcastOperands(op, b);
  Value* rise = AsWideFloat(b, first);
  Value* run = AsWideFloat(b, second);
  Value* height = b.Emit("Abs", {rise});
  Value* width = b.Emit("Abs", {run});
  // Two zeros count as a slope of 0, and two infinities as 1.
  Value* slope = b.Where(b.Equal(height, width), b.Emit("Sign", {height}), b.Div(height, width));
  Value* acute = b.Emit("Atan", {slope});
  Value* angle = b.Where(SignBit(b, run), b.Sub(std::numbers::pi, acute), acute);
  return b.Cast(NegateWhere(b, SignBit(b, rise), angle),
                IsFloat(first->dtype()) ? first->dtype() : DType::kFloat64);
}

// ONNX cannot see a number's bits. But a step of just over half a unit in the last place rounds to the
// neighbour, if small numbers are first scaled clear of underflow.
template <typename Float>
Value* Neighbour(Builder& b, Value* x, Value* is_down) {
  using Limits = std::numeric_limits<Float>;
  Value* scale = b.Where(b.Less(b.Emit("Abs", {x}), 1), b.Scalar(0x1p60, x->dtype()), 1);
  Value* scaled = b.Mul(x, scale);
  Value* step = b.Max(b.Mul(b.Emit("Abs", {scaled}), Limits::epsilon() / 2 * (1 + Limits::epsilon())),
                      b.Mul(scale, Limits::denorm_min()));
  Value* next = b.Div(b.Add(scaled, NegateWhere(b, is_down, step)), scale);
  return b.Where(IsInfinite(b, x), b.Clip(x, Limits::lowest(), Limits::max()), next);
}

Values NextAfter(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  if (x->dtype() != DType::kFloat32 && x->dtype() != DType::kFloat64)
    throw Unsupported("only float32 and float64 are supported");
  Value* is_down = b.Less(y, x);
  Value* next =
      x->dtype() == DType::kFloat32 ? Neighbour<float>(b, x, is_down) : Neighbour<double>(b, x, is_down);
  return b.Where(b.Or(b.Equal(x, y), IsNan(b, y)), y, next);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"add", Binary<"Add">},
    {"add_n", AddN},
    {"atan2", Atan2},
    {"copysign", CopySign},
    {"elementwise_pow", ElementwisePow},
    {"fmax", ExtremeOfNumbers<"Max">},
    {"fmin", ExtremeOfNumbers<"Min">},
    {"heaviside", Heaviside},
    {"lerp", Lerp},
    {"maximum", Binary<"Max">},
    {"minimum", Binary<"Min">},
    {"multiply", Binary<"Mul">},
    {"nextafter", NextAfter},
    {"pow", Pow},
    {"subtract", Binary<"Sub">},
});

}  // namespace

Lowerings ArithmeticLowerings() { return kLowerings; }

}  // namespace p2o
