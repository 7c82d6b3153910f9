// Operators that draw classes to set against the true ones.

#include "engine/ops/detection/ragged.h"
#include "engine/ops/lookup.h"
#include "engine/ops/random/families.h"
#include "engine/ops/random/noise.h"

namespace p2o {
namespace {

using enum DType;

// The classes of the labels, and then others at random until there are enough.
Values ClassCenters(const Op& op, Builder& b) {
  op.Ignore({"ring_id", "rank", "fix_seed"});  // One process has no peers, and the values differ anyway.
  if (op.Int("nranks") != 1) throw Unsupported("sampling across processes is not supported");
  Value* labels = op.Input("label");
  const Distinct present = DistinctOf(b, b.Cast(b.AsVector(labels), kInt64));
  Value* wanted = op.Vector("num_samples");
  Value* lots = Noise(op, b).Uniform(op.Vector("num_classes"), kFloat64);
  lots = b.Emit("ScatterElements", {lots, present.values, b.Full(b.ShapeOf(present.values), -1, kFloat64)});
  Value* missing = b.Max(b.Sub(wanted, b.ShapeOf(present.values)), 0);
  Value* others = b.Slice(Largest(b, lots, wanted).places, {0}, {0}, missing);
  return {b.Cast(present.groups, labels->dtype()),
          b.Cast(b.Concat({present.values, others}), labels->dtype())};
}

// Noise-contrastive estimation: the cost of telling the true classes from evenly drawn ones.
Values ContrastiveCost(const Op& op, Builder& b) {
  op.Ignore({"is_sparse", "remote_prefetch"});  // They concern the gradient.
  if (op.Int("sampler") != 0) throw Unsupported("a sampler other than the uniform one is not supported");
  Value* x = op.Input("input");
  const auto classes = static_cast<double>(op.Int("num_total_classes"));
  const int64_t samples = op.Int("num_neg_samples");
  const double chance = static_cast<double>(samples) / classes;
  const auto odds = [&](Value* ids) {
    Value* scores =
        b.Reduce("ReduceSum", b.Mul(b.Gather(op.Input("weight"), ids), b.Unsqueeze(x, {1})), {2}, false);
    if (op.IsTensor("bias")) scores = b.Add(scores, b.Gather(b.AsVector(op.Input("bias")), ids));
    return b.Mul(b.Add(b.Emit("Exp", {b.Neg(scores)}), 1), chance);
  };
  const auto cost = [&](Value* against) {
    return b.Reduce("ReduceSum", b.Emit("Log", {b.Add(against, 1)}), {1}, true);
  };
  Value* shape = b.Concat({b.Length(x, 0), b.Ints({samples})});
  Value* given = op.Vector("custom_neg_classes");
  Value* drawn = given->fixed_size() == 0
                     ? b.Cast(b.Mul(Noise(op, b).Uniform(shape, kFloat64), classes), kInt64)
                     : b.Expand(given, shape);
  op.Ignore({"seed"});  // Given classes need none.
  Value* total = b.Add(cost(odds(op.Input("label"))), cost(b.Div(1, odds(drawn))));
  return op.IsTensor("sample_weight") ? b.Mul(total, b.Reshape(op.Input("sample_weight"), {-1, 1})) : total;
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"class_center_sample", ClassCenters},
    {"nce", ContrastiveCost},
});

}  // namespace

Lowerings SampledClassLowerings() { return kLowerings; }

}  // namespace p2o
