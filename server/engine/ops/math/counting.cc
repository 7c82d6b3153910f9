#include "engine/ops/math/broadcast.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"
#include "engine/ops/math/lines.h"

namespace p2o {
namespace {

// A bisection for all values at once. Paddle puts whatever is not finite at the end, even minus infinity.
Values SearchSorted(const Op& op, Builder& b) {
  const DType dtype = CommonType(op.Input("sorted_sequence")->dtype(), op.Input("values")->dtype());
  Value* sequence = b.Cast(op.Input("sorted_sequence"), dtype);
  Value* values = b.Cast(op.Input("values"), dtype);
  const char* precedes = op.Bool("right") ? "LessOrEqual" : "Less";
  Value* length = b.AsScalar(b.Length(sequence, -1));
  const auto bisect = [&](Value* /*step*/, const Values& bounds) -> Values {
    // Where the bounds have met, this is the place before them, and they stay.
    Value* middle = b.Max(b.Div(b.Sub(b.Add(bounds[0], bounds[1]), 1), 2), 0);
    Value* found = sequence->rank() == 1 ? b.Gather(sequence, middle)
                                         : b.Emit("GatherElements", {sequence, middle}, {{"axis", -1}});
    Value* is_before = b.Binary(precedes, found, values);
    return {b.Where(is_before, b.Add(middle, 1), bounds[0]), b.Where(is_before, bounds[1], middle)};
  };
  Value* shape = b.ShapeOf(values);
  const Values bounds = {b.Full(shape, 0, DType::kInt64), b.Full(shape, length, DType::kInt64)};
  Value* places = ForDoublingSteps(b, b.Add(length, 1), bounds, bisect).front();
  if (IsFloat(dtype)) places = b.Where(b.Or(IsNan(b, values), IsInfinite(b, values)), length, places);
  return b.Cast(places, op.Bool("out_int32") ? DType::kInt32 : DType::kInt64);
}

// The sum of the weights in each of `count` bins.
Value* Tally(Builder& b, Value* bins, Value* weights, Value* count) {
  return b.Emit("ScatterElements", {b.Full(count, 0, weights->dtype()), bins, weights},
                {{"reduction", "add"}});
}

Values Bincount(const Op& op, Builder& b) {
  Value* bins = b.Cast(b.AsVector(op.Input("x")), DType::kInt64);
  Value* weights = op.OptionalInput("weights");
  if (!weights) {
    weights = b.Full(b.ShapeOf(bins), 1, DType::kInt64);
  } else if (weights->dtype() != DType::kFloat32) {
    weights = b.Cast(weights, DType::kFloat64);
  }
  Value* needed = b.Concat({b.Add(bins, 1), b.AsVector(op.Scalar("minlength", DType::kInt64))});
  return Tally(b, bins, b.AsVector(weights), b.Reduce("ReduceMax", needed, {0}, true));
}

// Equal bounds mean those of the data, widened by 1 if they are equal too.
std::pair<Value*, Value*> HistogramRange(const Op& op, Builder& b, Value* x) {
  Value* low = op.Scalar("min", x->dtype());
  Value* high = op.Scalar("max", x->dtype());
  if (low->AsReal() != high->AsReal()) return {low, high};
  low = b.Reduce("ReduceMin", x, {0}, false);
  high = b.Reduce("ReduceMax", x, {0}, false);
  Value* margin = b.Cast(b.Equal(low, high), x->dtype());
  return {b.Sub(low, margin), b.Add(high, margin)};
}

Values Histogram(const Op& op, Builder& b) {
  Value* x = b.AsVector(op.Input("input"));
  if (IsInteger(x->dtype())) x = b.Cast(x, DType::kInt64);
  const int64_t count = op.Int("bins");
  if (count < 1) throw MalformedGraph("it has no bins");
  const auto [low, high] = HistogramRange(op, b, x);
  Value* range = b.Sub(high, low);
  Value* is_inside = b.And(b.GreaterOrEqual(x, low), b.LessOrEqual(x, high));
  Value* place = b.Div(b.Mul(b.Sub(b.Where(is_inside, x, low), low), count), range);
  Value* bins = b.Min(b.Cast(place, DType::kInt64), count - 1);
  Value* weights = op.Has("weight") ? b.Where(is_inside, b.AsVector(op.Input("weight")), 0)
                                    : b.Cast(is_inside, DType::kInt64);
  Value* tally = Tally(b, bins, weights, b.Ints({count}));
  const bool is_density = op.Bool("density", false);
  if (is_density || op.Has("weight")) tally = b.Cast(tally, DType::kFloat32);
  if (!is_density) return tally;
  Value* width = b.Div(b.Cast(range, DType::kFloat32), count);
  Value* density = b.Div(tally, b.Mul(b.Reduce("ReduceSum", tally, {0}, false), width));
  // Paddle divides by a total of 0 only if all the elements lie outside the range.
  return x->fixed_size() > 0 ? density : b.Where(b.Equal(b.Emit("Size", {x}), 0), 0, density);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"bincount", Bincount},
    {"histogram", Histogram},
    {"searchsorted", SearchSorted},
});

}  // namespace

Lowerings CountingLowerings() { return kLowerings; }

}  // namespace p2o
