#include "engine/ops/language/narrow_floats.h"

#include <cmath>
#include <numbers>

namespace p2o {

// From a table, as a runtime's Pow need not be exact.
Value* PowerOfTwoBelow(Builder& b, Value* x, const FloatFormat& format) {
  const int low = format.lowest_exponent;
  const int high = format.highest_exponent;
  std::vector<double> powers;
  for (int exponent = low; exponent <= high; ++exponent) powers.push_back(std::ldexp(1.0, exponent));
  Value* exponents = b.Cast(b.Emit("Round", {b.Mul(b.Emit("Log", {x}), std::numbers::log2e)}), DType::kInt32);
  Value* nearest = b.Gather(b.Reals(powers, DType::kFloat32), b.Sub(b.Clip(exponents, low, high), low));
  return b.Where(b.Greater(nearest, x), b.Mul(nearest, 0.5), nearest);
}

Value* RoundedTo(Builder& b, Value* x, const FloatFormat& format) {
  Value* powers =
      PowerOfTwoBelow(b, b.Max(b.Emit("Abs", {x}), std::ldexp(1.0, format.lowest_exponent)), format);
  const double steps = std::ldexp(1.0, format.fraction_bits);
  return b.Mul(b.Div(b.Emit("Round", {b.Mul(b.Div(x, powers), steps)}), steps), powers);
}

}  // namespace p2o
