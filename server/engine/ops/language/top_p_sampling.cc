#include "engine/ops/language/families.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/random/noise.h"

namespace p2o {
namespace {

Value* CountInRows(Builder& b, Value* flags) {
  return b.Reduce("ReduceSum", b.Cast(flags, DType::kInt64), {1}, true);
}

// Draws a point below some limit, and takes the token at which the falling probabilities add up to it. With
// "truncated" the limit is p, so the token that crosses p has only its share below p. Otherwise it counts
// whole.
Values TopPSampling(const Op& op, Builder& b) {
  op.Ignore({"topp_seed", "random_seed"});  // No seed gives Paddle's values.
  Value* x = InputOfRank(op, "x", 2);
  const auto per_row = [&](std::string_view name) {
    return b.Unsqueeze(b.AsVector(b.Cast(op.Input(name), DType::kFloat32)), {1});
  };
  const Values sorted = b.EmitMany("TopK", {b.Cast(x, DType::kFloat32), b.Length(x, 1)}, {{"axis", 1}}, 2);
  Value* sums = b.Emit("CumSum", {sorted[0], b.Int(1)});
  Value* last = b.Sub(b.Length(x, 1), 1);
  if (op.IsTensor("threshold"))
    last = b.Max(b.Sub(CountInRows(b, b.GreaterOrEqual(sorted[0], per_row("threshold"))), 1), 0);
  const auto reaching = [&](Value* point) { return CountInRows(b, b.Less(sums, point)); };
  const auto pick = [&](Value* rows, Value* places) {
    return b.Emit("GatherElements", {rows, places}, {{"axis", 1}});
  };
  const bool is_truncated = !op.Has("mode") || op.String("mode") == "truncated";
  Value* limit = is_truncated ? per_row("ps") : pick(sums, b.Min(reaching(per_row("ps")), last));
  Value* shares = Noise(op, b, -1).Uniform(b.Concat({b.Length(x, 0), b.Ints({1})}), DType::kFloat32);
  Value* places = reaching(b.Mul(shares, limit));
  // A point beyond the sum of all gives the likeliest token.
  places = b.Min(b.Mul(places, b.Cast(b.Less(places, b.Length(x, 1)), DType::kInt64)), last);
  const auto best = [&](Value* rows) { return b.Slice(rows, {1}, {0}, {op.Int("k", 0)}); };
  return {b.Cast(pick(sorted[0], places), x->dtype()), pick(sorted[1], places),
          b.Cast(best(sorted[0]), x->dtype()), best(sorted[1])};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"top_p_sampling", TopPSampling},
});

}  // namespace

Lowerings TopPSamplingLowerings() { return kLowerings; }

}  // namespace p2o
