#include <cmath>
#include <limits>
#include <numbers>

#include "engine/ops/math/broadcast.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

// The gamma function's relatives, in float64. Each moves its argument up by a recurrence until an asymptotic
// series is exact, and reflects a negative one.

using std::numbers::pi;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int64_t kShift = 10;
// The Bernoulli numbers B2, B4, ...
constexpr std::array kBernoulli = {1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6};

// The sum of term(x + k) for k from 0 to count - 1.
Value* SumOfSteps(Builder& b, Value* x, int64_t count, const std::function<Value*(Value*)>& term) {
  Value* points = b.Add(b.Unsqueeze(x, {-1}), b.Cast(b.Iota(count), x->dtype()));
  return b.Reduce("ReduceSum", term(points), {-1}, false);
}

// The sum of B(n) * factor(n) / z^n for n = 2, 4, ...
Value* BernoulliSeries(Builder& b, Value* z, const std::function<double(double)>& factor) {
  Value* inverse_square = b.Emit("Reciprocal", {b.Mul(z, z)});
  Operand sum = 0;
  for (size_t k = kBernoulli.size(); k > 0; --k)
    sum = b.Mul(inverse_square,
                b.Add(sum, b.Scalar(kBernoulli[k - 1] * factor(2 * static_cast<double>(k)), z->dtype())));
  return sum.value;
}

Value* Fraction(Builder& b, Value* x) { return b.Sub(x, b.Emit("Floor", {x})); }
Value* SinPi(Builder& b, Value* x) { return b.Emit("Sin", {b.Mul(x, pi)}); }
Value* Log(Builder& b, Value* x) { return b.Emit("Log", {x}); }

Value* LogGammaOfPositive(Builder& b, Value* x) {
  Value* z = b.Add(x, kShift);
  Value* series = b.Mul(z, BernoulliSeries(b, z, [](double n) { return 1 / (n * (n - 1)); }));
  Value* stirling = b.Add(b.Sub(b.Mul(b.Sub(z, 0.5), Log(b, z)), z), b.Add(series, std::log(2 * pi) / 2));
  return b.Sub(stirling, SumOfSteps(b, x, kShift, [&](Value* point) { return Log(b, point); }));
}

Values LogGamma(const Op& op, Builder& b) {
  return InFloat64(b, op.Input("x"), [&](Value* x) {
    Value* magnitude = b.Emit("Abs", {x});
    Value* direct = LogGammaOfPositive(b, magnitude);
    Value* sine = b.Emit("Abs", {SinPi(b, Fraction(b, magnitude))});
    Value* reflected = b.Sub(b.Sub(Log(b, b.Div(pi, sine)), Log(b, magnitude)), direct);
    return b.Where(IsInfinite(b, x), kInfinity, b.Where(b.Less(x, 0), reflected, direct));
  });
}

Values Digamma(const Op& op, Builder& b) {
  const char* has_no_value = op.Bool("is_infinite_at_zero", true) ? "Less" : "LessOrEqual";
  return InFloat64(b, op.Input("x"), [&](Value* x) {
    Value* is_negative = b.Less(x, 0);
    Value* positive = b.Where(is_negative, b.Sub(1, x), x);
    Value* z = b.Add(positive, kShift);
    Value* series = b.Add(b.Div(0.5, z), BernoulliSeries(b, z, [](double n) { return 1 / n; }));
    // The first step stands apart, so that the pole at zero gets its sign from the zero.
    Value* steps = b.Add(b.Div(1, positive), SumOfSteps(b, b.Add(positive, 1), kShift - 1,
                                                        [&](Value* point) { return b.Div(1, point); }));
    Value* direct = b.Sub(b.Sub(Log(b, z), series), steps);
    // From the nearest integer, as 1 minus a tiny number would round.
    Value* fraction = b.Sub(x, b.Emit("Floor", {b.Add(x, 0.5)}));
    Value* cotangent = b.Div(SinPi(b, b.Sub(0.5, fraction)), SinPi(b, fraction));
    Value* is_pole = b.And(b.Binary(has_no_value, x, 0), b.Equal(fraction, 0));
    return b.Where(is_pole, std::numeric_limits<double>::quiet_NaN(),
                   b.Where(is_negative, b.Sub(direct, b.Mul(cotangent, pi)), direct));
  });
}

// first * (first + 1) * ..., with `count` factors.
double RisingFactorial(double first, double count) {
  return count < 1 ? 1 : first * RisingFactorial(first + 1, count - 1);
}

// Hurwitz's zeta function of a positive x: the sum of (x + k)^-s over all k from 0.
Value* Zeta(Builder& b, int64_t order, Value* x) {
  const auto s = static_cast<double>(order);
  const int64_t shift = 2 * kShift + order;
  Value* z = b.Add(x, shift);
  Value* series =
      BernoulliSeries(b, z, [&](double n) { return RisingFactorial(s, n - 1) / std::tgamma(n + 1); });
  Value* tail = b.Mul(b.Pow(z, 1 - s), b.Add(b.Add(series, b.Div(0.5, z)), 1 / (s - 1)));
  return b.Add(SumOfSteps(b, x, shift, [&](Value* point) { return b.Pow(point, -s); }), tail);
}

Values Polygamma(const Op& op, Builder& b) {
  constexpr int64_t kLargestFactorial = 170;
  const int64_t n = op.Int("n");
  if (n < 1 || n > kLargestFactorial) throw Unsupported(Format("n = {} is not supported", n));
  const double sign = n % 2 == 1 ? 1 : -1;
  return InFloat64(b, op.Input("x"), [&](Value* x) {
    Value* is_negative = b.Less(x, 0);
    Value* fraction = Fraction(b, x);
    Value* above_zero = Zeta(b, n + 1, b.Where(is_negative, fraction, x));
    // The terms below zero, mirrored.
    Value* to_next = b.Sub(b.Add(b.Emit("Floor", {x}), 1), x);
    Value* below_zero = b.Sub(Zeta(b, n + 1, to_next), Zeta(b, n + 1, b.Sub(1, x)));
    Value* zeta = b.Add(above_zero, b.Where(is_negative, b.Mul(below_zero, sign), 0));
    return b.Mul(zeta, sign * std::tgamma(static_cast<double>(n + 1)));
  });
}

// The series for the lower incomplete gamma function at `near`, and the continued fraction for the upper one
// at `far`, each without the factor x^a e^-x. Both take about 9 sqrt(a) steps.
std::pair<Value*, Value*> IncompleteGammaSums(Builder& b, Value* a, Value* near, Value* far) {
  constexpr int64_t kMostSteps = 1 << 20;
  constexpr double kPrecision = 1e-15;
  Value* first_term = b.Expand(b.Div(1, a), b.ShapeOf(near));
  Value* offset = b.Sub(b.Add(far, 1), a);
  Value* first_ratio = b.Div(1, offset);
  const Values initial = {first_term, first_term, first_ratio, first_ratio, b.Mul(offset, kInfinity)};
  const Values last = b.Loop(b.Int(kMostSteps), nullptr, initial, [&](Value* pass, const Values& state) {
    Value* k = b.Cast(b.Add(pass, 1), a->dtype());
    Value* term = b.Div(b.Mul(state[1], near), b.Add(a, k));
    Value* sum = b.Add(state[0], term);
    // Lentz's method carries the ratios of successive denominators and numerators.
    Value* top = b.Mul(k, b.Sub(a, k));
    Value* bottom = b.Add(offset, b.Add(k, k));
    Value* denominators = b.Div(1, b.Add(b.Mul(top, state[3]), bottom));
    Value* numerators = b.Add(b.Div(top, state[4]), bottom);
    Value* change = b.Mul(denominators, numerators);
    Value* is_moving = b.Or(b.Greater(b.Div(term, sum), kPrecision),
                            b.Greater(b.Emit("Abs", {b.Sub(change, 1)}), kPrecision));
    return LoopStep{.condition = Any(b, is_moving, Indices(0, is_moving->rank())),
                    .carried = {sum, term, b.Mul(state[2], change), denominators, numerators}};
  });
  return {last[0], last[2]};
}

// The regularised upper incomplete gamma function Q(a, x).
Values UpperGamma(const Op& op, Builder& b) {
  const auto [first, second] = BroadcastOperands(op, b);
  Value* x = b.Cast(second, DType::kFloat64);
  return InFloat64(b, first, [&](Value* a) {
    Value* border = b.Add(a, 1);
    const auto [lower, upper] = IncompleteGammaSums(b, a, b.Min(x, border), b.Max(x, border));
    Value* factor = b.Emit("Exp", {b.Sub(b.Sub(b.Mul(a, Log(b, x)), x), LogGammaOfPositive(b, a))});
    Value* q = b.Where(b.Less(x, border), b.Sub(1, b.Mul(factor, lower)), b.Mul(factor, upper));
    return b.Where(b.Or(b.LessOrEqual(a, 0), b.LessOrEqual(x, 0)), 1, q);
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"digamma", Digamma},
    {"gammaincc", UpperGamma},
    {"gammaln", LogGamma},
    {"lgamma", LogGamma},
    {"polygamma", Polygamma},
});

}  // namespace

Lowerings GammaFunctionLowerings() { return kLowerings; }

}  // namespace p2o
