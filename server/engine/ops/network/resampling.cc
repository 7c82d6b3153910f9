#include "engine/ops/network/resampling.h"

#include "engine/ops/network/widening.h"

namespace p2o {
namespace {

using enum Resampling::Filter;

// The distance between neighbouring outputs on each axis, in inputs and in single precision.
Value* Steps(Builder& b, Value* x, const Resampling& how) {
  Value* lengths = b.ShapeOf(x, 2, kToEnd);
  Value* from = b.Cast(lengths, DType::kFloat32);
  Value* to = b.Cast(how.size, DType::kFloat32);
  if (how.align_corners) return b.Where(b.Greater(to, 1), b.Div(b.Sub(from, 1), b.Sub(to, 1)), 0);
  Value* steps = b.Div(from, to);
  if (how.factors) {
    // Paddle copies a tensor whose size stays the same, whatever the factors.
    Value* stays = nullptr;
    for (Value* same : b.SplitEvenly(b.Equal(lengths, how.size), 0, x->rank() - 2))
      stays = stays ? b.And(stays, same) : same;
    steps = b.Where(stays, 1, b.Cast(b.Div(1, b.Cast(how.factors, DType::kFloat64)), DType::kFloat32));
  }
  return how.half_pixel && how.lone_output_has_no_step ? b.Where(b.Greater(to, 1), steps, 0) : steps;
}

// The weight of an input at this distance from a sample.
Value* Weigh(Builder& b, Value* distance, const Resampling& how) {
  if (how.filter == kLinear) return b.Emit("Relu", {b.Sub(1, distance)});
  const double a = how.antialias ? -0.5 : -0.75;
  Value* near = b.Add(b.Mul(b.Sub(b.Mul(distance, a + 2), a + 3), b.Mul(distance, distance)), 1);
  Value* rest = b.Emit("Relu", {b.Sub(2, distance)});
  Value* far = b.Mul(b.Mul(b.Sub(distance, 1), a), b.Mul(rest, rest));
  return b.Where(b.Less(distance, 1), near, far);
}

Value* Interpolate(Builder& b, Value* x, int64_t axis, Value* positions, Value* step, const Resampling& how) {
  const int radius = how.filter == kLinear ? 1 : 2;
  // Against aliasing, the filter widens with the step.
  Value* width = how.antialias ? b.Max(step, 1) : b.Scalar(1, DType::kFloat32);
  Value* reach = b.Cast(b.Emit("Ceil", {b.Mul(width, radius)}), DType::kInt64);
  Value* offsets = b.Cast(b.Sub(b.Iota(b.Mul(reach, 2)), b.Sub(reach, 1)), DType::kFloat32);
  positions = b.Unsqueeze(positions, {1});
  Value* taps = b.Add(b.Emit("Floor", {positions}), offsets);
  Value* weights = Weigh(b, b.Div(b.Emit("Abs", {b.Sub(taps, positions)}), width), how);
  Value* inside = b.Clip(taps, 0, b.Sub(b.Length(x, axis), 1));
  if (how.antialias) {
    weights = b.Where(b.Equal(inside, taps), weights, 0);
    weights = b.Div(weights, b.Reduce("ReduceSum", weights, {1}, true));
  }
  weights = b.Unsqueeze(b.Cast(weights, x->dtype()), Indices(2, 1 + x->rank() - axis));
  return b.Reduce("ReduceSum", b.Mul(b.Gather(x, b.Cast(inside, DType::kInt64), axis), weights), {axis + 1},
                  false);
}

Value* Pick(Builder& b, Value* x, int64_t axis, Value* positions, bool rounds) {
  // Adding a half in single precision would also round up the number just below a half.
  Value* indices = rounds ? b.Div(b.Add(b.Cast(b.Mul(positions, 2), DType::kInt64), 1), 2)
                          : b.Cast(positions, DType::kInt64);
  return b.Gather(x, indices, axis);
}

}  // namespace

Value* ResampleByGather(Builder& b, Value* x, const Resampling& how) {
  Value* steps = Steps(b, x, how);
  Value* y = how.filter == kNearest ? x : Widened(b, x);
  for (int64_t axis = x->rank() - 1; axis >= 2; --axis) {
    Value* step = b.Gather(steps, b.Int(axis - 2));
    if (step->AsReal() == 1 && how.size->elements && how.size->elements->at(axis - 2) == x->dim(axis))
      continue;
    Value* outputs = b.Cast(b.Iota(b.Gather(how.size, b.Int(axis - 2))), DType::kFloat32);
    Value* positions = how.half_pixel ? b.Sub(b.Mul(b.Add(outputs, 0.5), step), 0.5) : b.Mul(outputs, step);
    y = how.filter == kNearest ? Pick(b, y, axis, positions, how.align_corners)
                               : Interpolate(b, y, axis, positions, step, how);
  }
  return b.Cast(y, x->dtype());
}

}  // namespace p2o
