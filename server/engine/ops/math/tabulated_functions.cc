#include <cmath>
#include <limits>
#include <numbers>

#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

// Special functions as piecewise polynomials, which are fitted during the conversion. They are good to about
// 1e-13, and take the same few nodes in either precision.

using std::numbers::pi;

constexpr int64_t kPieces = 64;
constexpr size_t kTerms = 8;

// The coefficients, lowest power first, of the polynomial that meets `f` at Chebyshev's points in [-1/2,
// 1/2].
std::array<double, kTerms> Interpolate(const std::function<double(double)>& f) {
  std::array<double, kTerms> points{};
  std::array<double, kTerms> c{};
  for (size_t i = 0; i < kTerms; ++i) {
    points[i] = std::cos(pi * (static_cast<double>(i) + 0.5) / kTerms) / 2;
    c[i] = f(points[i]);
  }
  // Newton's divided differences, and then his form multiplied out.
  for (size_t order = 1; order < kTerms; ++order) {
    for (size_t i = kTerms - 1; i >= order; --i) c[i] = (c[i] - c[i - 1]) / (points[i] - points[i - order]);
  }
  for (size_t point = kTerms - 1; point-- > 0;) {
    for (size_t i = point; i + 1 < kTerms; ++i) c[i] -= points[point] * c[i + 1];
  }
  return c;
}

// f(t) for a smooth `f` and t in [0, 1].
Value* Tabulated(Builder& b, Value* t, double (*f)(double)) {
  std::vector<double> table;
  for (int64_t piece = 0; piece < kPieces; ++piece)
    table.append_range(
        Interpolate([&](double u) { return f((static_cast<double>(piece) + 0.5 + u) / kPieces); }));
  Value* place = b.Mul(t, kPieces);
  // NaN fails the comparison, and so has a piece too.
  Value* piece = b.Where(b.Less(place, kPieces), b.Emit("Floor", {place}), kPieces - 1);
  Value* rows = b.Constant(Tensor::FromReals(t->dtype(), {kPieces, kTerms}, table));
  Value* offset = b.Unsqueeze(b.Sub(b.Sub(place, piece), 0.5), {-1});
  Value* powers = b.Pow(offset, b.Cast(b.Iota(kTerms), t->dtype()));
  return b.Reduce("ReduceSum", b.Mul(b.Gather(rows, b.Cast(piece, DType::kInt64)), powers), {-1}, false);
}

// sqrt(-log(1 - x^2)) stays below this for every float64 inside (-1, 1).
constexpr double kErfinvReach = 6.1;

// erfinv(x) / x, where t is sqrt(-log(1 - x^2)) / kErfinvReach.
double ErfinvRatio(double t) {
  const double w = t * t * kErfinvReach * kErfinvReach;
  const double x = std::sqrt(-std::expm1(-w));
  const double complement = std::exp(-w) / (1 + x);
  double low = 0;
  double high = 2 * kErfinvReach;
  for (int i = 0; i < 80; ++i) {
    const double middle = (low + high) / 2;
    const bool is_below = x < 0.5 ? std::erf(middle) < x : std::erfc(middle) > complement;
    (is_below ? low : high) = middle;
  }
  return low / x;
}

Values Erfinv(const Op& op, Builder& b) {
  return InWideFloat(b, op.Input("x"), [&](Value* x) {
    Value* rest = b.Mul(b.Sub(1, x), b.Add(1, x));
    Value* t = b.Div(b.Emit("Sqrt", {b.Emit("Abs", {b.Emit("Log", {rest})})}), kErfinvReach);
    Value* is_at_end = b.LessOrEqual(rest, 0);
    return b.Mul(x,
                 b.Where(is_at_end, std::numeric_limits<double>::infinity(), Tabulated(b, t, ErfinvRatio)));
  });
}

// exp(-x) I(order, x). Where the factors would overflow, it is Hankel's asymptotic series.
double ScaledBessel(int order, double x) {
  if (x < 100) return std::exp(-x) * std::cyl_bessel_i(order, x);
  double term = 1;
  double sum = 1;
  for (int k = 1; k < 16; ++k) {
    term *= ((2 * k - 1) * (2 * k - 1) - 4 * order * order) / (8 * k * x);
    sum += term;
  }
  return sum / std::sqrt(2 * pi * x);
}

// t = x / (x + kBesselMiddle) maps every magnitude into [0, 1].
constexpr double kBesselMiddle = 4;

// What is left of the function without its zero at 0 and its decay.
template <int Order>
double BesselRemainder(double t) {
  const double x = kBesselMiddle * t / (1 - t);
  return ScaledBessel(Order, x) * std::sqrt(x + kBesselMiddle) / (Order == 0 ? 1 : t);
}

template <int Order, bool IsScaled>
Values Bessel(const Op& op, Builder& b) {
  return InWideFloat(b, op.Input("x"), [&](Value* x) {
    Value* magnitude = b.Emit("Abs", {x});
    Value* t = b.Div(1, b.Add(b.Div(kBesselMiddle, magnitude), 1));
    Value* y =
        b.Div(Tabulated(b, t, BesselRemainder<Order>), b.Emit("Sqrt", {b.Add(magnitude, kBesselMiddle)}));
    if (Order == 1) y = NegateWhere(b, b.Less(x, 0), b.Mul(y, t));
    return IsScaled ? y : b.Mul(y, b.Emit("Exp", {magnitude}));
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"erfinv", Erfinv},
    {"i0", Bessel<0, false>},
    {"i0e", Bessel<0, true>},
    {"i1", Bessel<1, false>},
    {"i1e", Bessel<1, true>},
});

}  // namespace

Lowerings TabulatedFunctionLowerings() { return kLowerings; }

}  // namespace p2o
