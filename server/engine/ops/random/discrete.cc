// These draw in float64. Among float32's 2^24 values, ties and uneven shares would show.

#include "engine/ops/random/families.h"
#include "engine/ops/random/noise.h"

namespace p2o {
namespace {

using enum DType;

Value* Integers(const Op& op, Builder& b, Value* shape, int64_t low, int64_t high) {
  if (low >= high) throw MalformedGraph("its range is empty");
  const double width = static_cast<double>(high) - static_cast<double>(low);
  return b.Add(b.Cast(b.Mul(Noise(op, b).Uniform(shape, kFloat64), width), kInt64), low);
}

Values RandomInteger(const Op& op, Builder& b) {
  return b.Cast(Integers(op, b, op.Vector("shape"), op.Int("low"), op.Int("high")), op.Dtype("dtype"));
}

Values FillWithIntegers(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Cast(Integers(op, b, b.ShapeOf(x), op.Int("from"), op.Int("to")), x->dtype());
}

Value* PlacesOfLargest(Builder& b, Value* keys, Value* count) {
  return b.EmitMany("TopK", {keys, count}, {{"axis", keys->rank() - 1}}, 2)[1];
}

Values Permutation(const Op& op, Builder& b) {
  Value* count = op.Vector("n");
  return b.Cast(PlacesOfLargest(b, Noise(op, b).Uniform(count, kFloat64), count), op.Dtype("dtype"));
}

Values Bernoulli(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const DType drawn = DrawnType(x->dtype());
  return b.Cast(b.Less(Noise(op, b).Uniform(b.ShapeOf(x), drawn), b.Cast(x, drawn)), x->dtype());
}

// For each level, how many of the running totals along the last axis lie at or below it, by bisection. The
// last total never counts.
Value* CategoriesAt(Builder& b, Value* totals, Value* levels) {
  Value* count = b.AsScalar(b.Length(totals, -1));
  const auto halve = [&](Value* /*pass*/, const Values& carried) -> LoopStep {
    Value* step = b.Div(b.Add(carried[1], 1), 2);
    Value* further = b.Min(b.Add(carried[0], step), b.Sub(count, 1));
    Value* passed = b.Emit("GatherElements", {totals, b.Sub(further, 1)}, {{"axis", totals->rank() - 1}});
    return {.condition = b.Greater(step, 1),
            .carried = {b.Where(b.Less(levels, passed), carried[0], further), step}};
  };
  return b.Loop(nullptr, b.Greater(count, 1), {b.Full(b.ShapeOf(levels), 0, kInt64), count}, halve)[0];
}

Value* RunningTotals(Builder& b, Value* weights) {
  return b.Emit("CumSum", {weights, b.Int(weights->rank() - 1)});
}

Values Multinomial(const Op& op, Builder& b) {
  const Noise noise(op, b);
  Value* weights = b.Cast(op.Input("x"), kFloat64);
  Value* count = op.Vector("num_samples");
  // Without replacement the categories race, each at the rate of its weight. One sample is the same either
  // way.
  if (!op.Bool("replacement") || count->AsReal() == 1)
    return PlacesOfLargest(b, b.Div(weights, noise.Exponential(b.ShapeOf(weights), kFloat64)), count);
  Value* fractions = noise.Uniform(b.Concat({b.ShapeOf(weights, 0, -1), count}), kFloat64);
  return CategoriesAt(b, RunningTotals(b, weights),
                      b.Mul(fractions, b.Reduce("ReduceSum", weights, {-1}, true)));
}

// One category for each row of probabilities, which are not normalised.
Values SamplingId(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* fractions = Noise(op, b).Uniform(b.Concat({b.Length(x, 0), b.Ints({1})}), kFloat64);
  Value* levels = b.Add(b.Mul(fractions, op.Float("max") - op.Float("min")), op.Float("min"));
  return b.Squeeze(CategoriesAt(b, RunningTotals(b, b.Cast(x, kFloat64)), levels), {1});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"bernoulli", Bernoulli},
    {"legacy.sampling_id", SamplingId},
    {"multinomial", Multinomial},
    {"randint", RandomInteger},
    {"random", FillWithIntegers},
    {"randperm", Permutation},
});

}  // namespace

Lowerings DiscreteLowerings() { return kLowerings; }

}  // namespace p2o
