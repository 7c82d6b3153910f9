#include <cmath>
#include <numbers>

#include "engine/ops/random/families.h"
#include "engine/ops/random/noise.h"

namespace p2o {
namespace {

struct Request {
  Value* shape;
  DType dtype;
};

// An in-place operator fills its `x`, and a batch_size_like one takes one length from its `input`.
Request Requested(const Op& op, Builder& b) {
  if (Value* x = op.OptionalInput("x")) return {b.ShapeOf(x), x->dtype()};
  Value* shape = op.Vector("shape");
  if (Value* input = op.OptionalInput("input")) {
    const int64_t axis = NormalizeAxis(op.Int("output_dim_idx"), shape->FixedDim(0));
    shape = b.Concat({b.Slice(shape, {0}, {0}, {axis}), b.Length(input, op.Int("input_dim_idx")),
                      b.Slice(shape, {0}, {axis + 1}, {kToEnd})});
  }
  return {shape, op.Dtype("dtype")};
}

// Overwrites `diag_num` elements, from the first on, with `diag_step` others between each two.
Value* WithDiagonal(const Op& op, Builder& b, Value* x) {
  const int64_t count = op.Int("diag_num", 0);
  const int64_t gap = op.Int("diag_step", 0);
  const double value = op.Float("diag_val", 1);
  if (count <= 0) return x;
  if (gap < 0 || gap > INT32_MAX) throw MalformedGraph("diag_step is out of range");
  Value* places = b.Reshape(b.Iota(b.Length(b.AsVector(x), 0)), b.ShapeOf(x));
  Value* is_step = b.Equal(b.Emit("Mod", {places, b.Int(gap + 1)}), 0);
  return b.Where(b.And(is_step, b.Less(b.Div(places, gap + 1), count)), value, x);
}

Values Uniform(const Op& op, Builder& b) {
  const auto [shape, dtype] = Requested(op, b);
  Value* fractions = Noise(op, b).Uniform(shape, DrawnType(dtype));
  Value* low = op.Scalar("min", fractions->dtype());
  Value* width = b.Sub(op.Scalar("max", fractions->dtype()), low);
  Value* drawn = width->AsReal() == 0 ? b.Expand(low, shape) : b.Add(b.Mul(fractions, width), low);
  return b.Cast(WithDiagonal(op, b, drawn), dtype);
}

Values Gaussian(const Op& op, Builder& b) {
  const auto [shape, dtype] = Requested(op, b);
  Value* standard = Noise(op, b).Normal(shape, DrawnType(dtype));
  return b.Cast(b.Add(b.Mul(standard, op.Float("std")), op.Float("mean")), dtype);
}

// Inverts the distribution function by bisection. Before Paddle 3 the bounds were two deviations.
Values TruncatedGaussian(const Op& op, Builder& b) {
  const auto [shape, dtype] = Requested(op, b);
  const double mean = op.Float("mean");
  const double spread = op.Float("std") * std::numbers::sqrt2;
  const double low = op.Has("a") ? (op.Float("a") - mean) / spread : -std::numbers::sqrt2;
  const double high = op.Has("b") ? (op.Float("b") - mean) / spread : std::numbers::sqrt2;
  Value* fractions = Noise(op, b).Uniform(shape, DType::kFloat32);
  Value* target = b.Add(b.Mul(fractions, std::erf(high) - std::erf(low)), std::erf(low));
  const auto halve = [&](Value* /*pass*/, const Values& carried) -> LoopStep {
    Value* further = b.Add(carried[0], carried[1]);
    return {.carried = {b.Where(b.Less(b.Emit("Erf", {further}), target), further, carried[0]),
                        b.Mul(carried[1], 0.5)}};
  };
  constexpr double kReach = 4;  // Beyond it, erf is 1 in float32.
  const Values start = {b.Full(shape, -kReach, DType::kFloat32), b.Scalar(kReach, DType::kFloat32)};
  Value* standard = b.Clip(b.Loop(b.Int(28), nullptr, start, halve)[0], low, high);
  return b.Cast(b.Add(b.Mul(standard, spread), mean), dtype);
}

Values Exponential(const Op& op, Builder& b) {
  const auto [shape, dtype] = Requested(op, b);
  return b.Cast(b.Div(Noise(op, b).Exponential(shape, DrawnType(dtype)), op.Float("lam")), dtype);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"exponential", Exponential},
    {"gaussian", Gaussian},
    {"gaussian_inplace", Gaussian},
    {"truncated_gaussian_random", TruncatedGaussian},
    {"uniform", Uniform},
    {"uniform_inplace", Uniform},
    {"uniform_random_batch_size_like", Uniform},
});

}  // namespace

Lowerings ContinuousLowerings() { return kLowerings; }

}  // namespace p2o
