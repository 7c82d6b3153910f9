#include "engine/precision/quantization/rounding.h"

#include <algorithm>
#include <cmath>

namespace p2o {
namespace {

// Paddle guards its division by a range this small with an epsilon.
constexpr float kTinyRange = 1e-30F;
constexpr float kEpsilon = 1e-6F;

// Adding a half would also carry the float just below one half up to 1.
Value* RoundHalfAway(Builder& b, Value* x) {
  Value* magnitude = b.Emit("Floor", {b.Add(b.Emit("Abs", {x}), std::nextafter(0.5F, 0.0F))});
  return b.Mul(magnitude, b.Emit("Sign", {x}));
}

Value* Integers(Builder& b, Value* x, const Grid& grid, Value* range) {
  Value* divisor = range->AsReal() > kTinyRange
                       ? range
                       : b.Where(b.Greater(range, kTinyRange), range, b.Add(range, kEpsilon));
  Value* multiplier = b.Mul(b.Div(1, divisor), grid.levels);
  if (grid.is_symmetric) return RoundHalfAway(b, b.Mul(b.Min(b.Max(x, b.Neg(range)), range), multiplier));
  return b.Clip(b.Emit("Round", {b.Mul(x, multiplier)}), -grid.levels - 1, grid.levels);
}

}  // namespace

float Multiplier(const Grid& grid, float range) {
  return grid.levels * (1 / (range <= kTinyRange ? range + kEpsilon : range));
}

float OnnxScale(const Grid& grid, float range) {
  const double exact = 1.0 / Multiplier(grid, range);
  const auto nearest = static_cast<float>(exact);
  // A scale that is a hair too small takes each tie just past the middle, away from zero.
  return grid.is_symmetric && nearest >= exact ? std::nextafter(nearest, 0.0F) : nearest;
}

Value* ByArithmetic(const Node& composite, Builder& b) {
  const Composite kind = *CompositeOf(&composite);
  const Grid grid = GridOf(composite);
  Value* x = b.Cast(composite.input(0), DType::kFloat32);
  Value* range = AlongAxis(b, grid.range, x, grid.axis);
  if (kind != Composite::kDequantize) x = Integers(b, x, grid, range);
  return kind == Composite::kQuantize ? x : b.Mul(x, b.Div(range, grid.levels));
}

}  // namespace p2o
