#include "engine/decompose/float64_functions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/decompose/network.h"
#include "engine/ops/math/elementary.h"

namespace p2o {
namespace {

Value* Abs(Builder& b, Value* x) { return b.Emit("Abs", {x}); }
Value* Exp(Builder& b, Value* x) { return b.Emit("Exp", {x}); }
Value* Sin(Builder& b, Value* x) { return b.Emit("Sin", {x}); }
Value* Sqrt(Builder& b, Value* x) { return b.Emit("Sqrt", {x}); }

// Unlike Clip, this keeps NaN.
Value* Within(Builder& b, Value* x, double low, double high) {
  return b.Where(b.Less(x, low), low, b.Where(b.Greater(x, high), high, x));
}

// Adding a quarter turn would round the angle, and halving it does not. That form cancels near the zeros, so
// there the angle is measured from the nearest one. pi / 2 comes in parts whose multiples are exact.
Value* Cos(Builder& b, Value* x) {
  constexpr std::array kQuarterTurn = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
  constexpr double kMostQuarters = 0x1p20;
  Value* half = Sin(b, b.Mul(x, 0.5));
  Value* rough = b.Sub(1, b.Mul(b.Mul(half, half), 2));
  Value* quarters = b.Add(b.Mul(b.Emit("Floor", {b.Div(x, std::numbers::pi)}), 2), 1);
  Value* rest = x;
  for (const double part : kQuarterTurn) rest = b.Sub(rest, b.Mul(quarters, part));
  Value* is_falling = b.Greater(Sin(b, x), 0);
  Value* fine = NegateWhere(b, is_falling, Sin(b, rest));
  Value* is_small = b.Less(Abs(b, rough), 0.5);
  return b.Where(b.And(is_small, b.Less(Abs(b, quarters), kMostQuarters)), fine, rough);
}

Value* Tan(Builder& b, Value* x) {
  Value* cosine = Cos(b, x);
  return b.Div(Sin(b, x), cosine);
}

// Corrects float32's answer by the tangent of its error, which is the error itself to 21 digits.
Value* Atan(Builder& b, Value* x) {
  x = Within(b, x, -1e18, 1e18);
  Value* guess = b.Cast(b.Emit("Atan", {b.Cast(x, DType::kFloat32)}), DType::kFloat64);
  Value* sine = Sin(b, guess);
  Value* cosine = Sin(b, b.Add(guess, std::numbers::pi / 2));
  Value* miss = b.Sub(b.Mul(x, cosine), sine);
  return b.Add(guess, b.Div(miss, b.Add(cosine, b.Mul(x, sine))));
}

Value* Asin(Builder& b, Value* x) {
  Value* below = b.Sub(1, x);
  return Atan(b, b.Div(x, Sqrt(b, b.Mul(below, b.Add(x, 1)))));
}

Value* Acos(Builder& b, Value* x) {
  Value* below = b.Sub(1, x);
  return b.Mul(Atan(b, Sqrt(b, b.Div(below, b.Add(x, 1)))), 2);
}

// From the root of exp(x), which overflows later than the result.
Value* Cosh(Builder& b, Value* x) {
  Value* root = Exp(b, b.Mul(Abs(b, x), 0.5));
  Value* rising = b.Mul(b.Mul(root, 0.5), root);
  return b.Add(rising, b.Div(0.25, rising));
}

Value* Sinh(Builder& b, Value* x) {
  Value* cosh = Cosh(b, x);
  return b.Mul(cosh, b.Emit("Tanh", {x}));
}

// log(1 + excess), or log(2 * x) where the two are equal and a square in `excess` could overflow.
Value* InverseHyperbolic(Builder& b, Value* x, Value* excess) {
  Value* near = Log1p(b, excess);
  Value* far = b.Add(b.Emit("Log", {x}), std::numbers::ln2);
  return b.Where(b.Greater(x, 1e9), far, near);
}

Value* Asinh(Builder& b, Value* x) {
  Value* size = Abs(b, x);
  Value* square = b.Mul(x, x);
  Value* excess = b.Add(size, b.Div(square, b.Add(Sqrt(b, b.Add(square, 1)), 1)));
  Value* magnitude = InverseHyperbolic(b, size, excess);
  return NegateWhere(b, b.Less(x, 0), magnitude);
}

Value* Acosh(Builder& b, Value* x) {
  Value* above = b.Sub(x, 1);
  Value* root = Sqrt(b, above);
  return InverseHyperbolic(b, x, b.Add(above, b.Mul(root, Sqrt(b, b.Add(x, 1)))));
}

Value* Atanh(Builder& b, Value* x) {
  Value* rising = Log1p(b, x);
  return b.Mul(b.Sub(rising, Log1p(b, b.Neg(x))), 0.5);
}

// The trapezoid rule on 2 / pi times the integral of exp(-t^2) sin(2 x t) / t, which is exact to 19 digits
// with these steps. From 6 on the result rounds to 1.
Value* Erf(Builder& b, Value* x) {
  constexpr double kStep = 0.25;
  constexpr int kSteps = 25;
  std::vector<double> rates;
  std::vector<double> weights;
  for (int n = 1; n <= kSteps; ++n) {
    rates.push_back(2 * n * kStep);
    weights.push_back(std::exp(-n * n * kStep * kStep) / n);
  }
  Value* waves = Sin(b, b.Mul(b.Unsqueeze(x, {-1}), b.Reals(rates, x->dtype())));
  Value* sum = b.Reduce("ReduceSum", b.Mul(waves, b.Reals(weights, x->dtype())), {-1}, false);
  Value* erf = Within(b, b.Mul(b.Add(sum, b.Mul(x, kStep)), 2 / std::numbers::pi), -1, 1);
  Value* is_far = b.Greater(Abs(b, x), 6);
  return b.Where(is_far, b.Emit("Sign", {x}), erf);
}

Value* Softplus(Builder& b, Value* x) {
  Value* bend = Log1p(b, Exp(b, b.Neg(Abs(b, x))));
  return b.Add(b.Where(b.Less(x, 0), 0, x), bend);
}

Value* Softsign(Builder& b, Value* x) { return b.Div(x, b.Add(Abs(b, x), 1)); }

template <Value* (*Function)(Builder&, Value*)>
Values OfOperand(const Node& node, Builder& b) {
  return Function(b, node.input(0));
}

Value* BelowZero(Builder& b, Value* x, Value* result) { return b.Where(b.Less(x, 0), result, x); }

Values Elu(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* elu = BelowZero(b, x, b.Mul(b.Sub(Exp(b, x), 1), node.Float("alpha", 1)));
  return b.Mul(elu, node.Float("gamma", 1));
}

Values Prelu(const Node& node, Builder& b) {
  Value* x = node.input(0);
  return BelowZero(b, x, b.Mul(x, node.input(1) ? Operand(node.input(1)) : Operand(node.Float("alpha", 0))));
}

Values HardSigmoid(const Node& node, Builder& b) {
  return Within(b, b.Add(b.Mul(node.input(0), node.Float("alpha", 0.2F)), node.Float("beta", 0.5F)), 0, 1);
}

constexpr auto kFunctions = std::to_array<std::pair<std::string_view, Values (*)(const Node&, Builder&)>>({
    {"Acos", OfOperand<Acos>},
    {"Acosh", OfOperand<Acosh>},
    {"Asin", OfOperand<Asin>},
    {"Asinh", OfOperand<Asinh>},
    {"Atan", OfOperand<Atan>},
    {"Atanh", OfOperand<Atanh>},
    {"Cos", OfOperand<Cos>},
    {"Cosh", OfOperand<Cosh>},
    {"Elu", Elu},
    {"Erf", OfOperand<Erf>},
    {"Gelu", GeluFormula},
    {"HardSigmoid", HardSigmoid},
    {"HardSwish", HardSwishFormula},
    {"LeakyRelu", Prelu},
    {"PRelu", Prelu},
    {"Selu", Elu},
    {"Sinh", OfOperand<Sinh>},
    {"Softplus", OfOperand<Softplus>},
    {"Softsign", OfOperand<Softsign>},
    {"Tan", OfOperand<Tan>},
});

}  // namespace

Values Float64Function(const Node& node, Builder& b) {
  const auto* row = std::ranges::find_if(kFunctions, [&](const auto& each) { return node.Is(each.first); });
  return row == kFunctions.end() ? Values() : row->second(node, b);
}

}  // namespace p2o
