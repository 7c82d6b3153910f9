#include "engine/ops/math/families.h"

namespace p2o {
namespace {

using enum DType;

// The scores fall into bins, whose counts of positives and negatives are added to the given ones. The area
// under the ROC curve is then a sum of trapezoids.
Values Area(const Op& op, Builder& b) {
  op.Ignore({"curve"});  // The kernel has only this curve.
  // A weight of 0 marks a batch as padding, for which Paddle computes nothing.
  op.Ignore({"ins_tag_weight"});
  if (op.Int("slide_steps") != 0) throw Unsupported("a sliding window is not supported");
  Value* scores = b.Gather(op.Input("x"), b.Int(-1), 1);
  Value* bins = b.Cast(b.Mul(scores, op.Int("num_thresholds")), kInt64);
  Value* labels = op.Vector("label");
  const auto counted = [&](std::string_view name, Value* flags) {
    return b.Emit("ScatterElements", {op.Vector(name), bins, b.Cast(flags, kInt64)}, {{"reduction", "add"}});
  };
  Value* positives = counted("stat_pos", b.Greater(labels, 0));
  Value* negatives = counted("stat_neg", b.Equal(labels, 0));
  const auto total = [&](Value* x) { return b.Reduce("ReduceSum", b.Cast(x, kFloat64), {0}, false); };
  Value* below = b.Sub(b.Mul(b.Emit("CumSum", {negatives, b.Int(0)}), 2), negatives);
  Value* area =
      b.Div(total(b.Mul(positives, below)), b.Mul(b.Max(b.Mul(total(positives), total(negatives)), 1), 2));
  return {area, b.Reshape(positives, b.ShapeOf(op.Input("stat_pos"))),
          b.Reshape(negatives, b.ShapeOf(op.Input("stat_neg")))};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"auc", Area},
});

}  // namespace

Lowerings RocCurveLowerings() { return kLowerings; }

}  // namespace p2o
