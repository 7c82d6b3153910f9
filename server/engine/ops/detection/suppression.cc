#include "engine/ops/detection/suppression.h"

#include <algorithm>

#include "engine/ops/detection/geometry.h"
#include "engine/ops/detection/ragged.h"

namespace p2o {
namespace {

// ONNX puts a box's corners in order, whereas Paddle lets an inverted box overlap nothing.
Value* AsOnnxBoxes(Builder& b, Value* boxes, int extra) {
  const auto [low, high] = CornersOf(b, b.Cast(boxes, DType::kFloat32));
  if (extra == 0) return b.Concat({low, b.Max(high, low)}, -1);
  Value* is_inverted = b.Less(high, low);
  return b.Concat({low, b.Where(is_inverted, low, b.Add(high, extra))}, -1);
}

Value* SuppressWithOnnx(Builder& b, Value* boxes, Value* scores, const GreedyRule& rule) {
  constexpr DType kReal = DType::kFloat32;
  if (boxes->dtype() == DType::kFloat64) {
    b.model().Warn(b.origin(), Reason::kPrecisionReduced,
                   "overlaps are computed in float32, as ONNX's NonMaxSuppression takes no other type",
                   "Expect a different choice where an overlap is within rounding of the threshold.");
  }
  Value* one_class = b.Unsqueeze(scores, {1});
  Value* chosen =
      b.Emit("NonMaxSuppression",
             {AsOnnxBoxes(b, boxes, rule.extra), b.Cast(one_class, kReal), AtMost(b, scores, rule.enough),
              b.Reals({std::min(rule.threshold, 1.0)}, kReal), b.Reals({kNoScore}, kReal)});
  // Runtimes list the chosen boxes in different orders, so they go back to their places.
  Value* nothing = b.Full(b.ShapeOf(one_class), kNoScore, scores->dtype());
  return b.Squeeze(b.Emit("ScatterND", {nothing, chosen, b.Emit("GatherND", {one_class, chosen})}), {1});
}

// One pass for each place, over all lists at once.
Value* SuppressInLoop(Builder& b, Value* boxes, Value* scores, const GreedyRule& rule) {
  const DType dtype = scores->dtype();
  Value* is_candidate = b.Greater(scores, kNoScore);
  Value* places = b.Iota(b.Length(scores, 1));
  Value* passes = b.Reduce("ReduceMax", b.Where(is_candidate, b.Add(places, 1), 0), {0, 1}, false);
  const Values initial = {b.Full(b.ShapeOf(scores), 0, DType::kBool),
                          b.Full(b.Concat({b.Length(scores, 0), b.Ints({1})}), rule.threshold, dtype)};
  const Values last = b.Loop(passes, nullptr, initial, [&](Value* place, const Values& carried) {
    Value* is_kept = carried[0];
    Value* threshold = carried[1];
    Value* overlap = Overlap(b, b.Gather(boxes, b.AsVector(place), 1), boxes, rule.extra);
    Value* clashes = CountSet(b, b.And(is_kept, b.Not(b.LessOrEqual(overlap, threshold))), DType::kInt32);
    Value* is_clear = b.Equal(clashes, 0);
    Value* keep = b.Unsqueeze(b.And(is_clear, b.Gather(is_candidate, place, 1)), {1});
    Value* shrinks = b.And(keep, b.Greater(threshold, 0.5));
    return LoopStep{.carried = {b.Or(is_kept, b.And(keep, b.Equal(places, place))),
                                b.Where(shrinks, b.Mul(threshold, std::min(rule.eta, 1.0)), threshold)}};
  });
  return b.Where(last[0], scores, kNoScore);
}

// In the matrices, a row is a box and a column is a rival. Each comparison is false for NaN, which Paddle
// skips.
Value* DecayAtOnce(Builder& b, Value* boxes, Value* scores, const DecayRule& rule) {
  Value* places = b.Iota(b.Length(scores, 1));
  Value* is_better = b.Less(places, b.Unsqueeze(places, {1}));
  Value* rivals = b.Unsqueeze(boxes, {1});
  Value* overlap = Overlap(b, b.Unsqueeze(boxes, {2}), rivals, rule.extra);
  Value* counted = b.Where(b.And(is_better, b.Greater(overlap, 0)), overlap, 0);
  Value* rivals_worst = b.Unsqueeze(b.Reduce("ReduceMax", counted, {2}, false), {1});
  const auto weight = [&](Value* x) { return rule.is_gaussian ? b.Mul(x, x) : b.Sub(1, x); };
  Value* own = weight(overlap);
  Value* decay = rule.is_gaussian ? b.Emit("Exp", {b.Mul(b.Sub(weight(rivals_worst), own), rule.sigma)})
                                  : b.Div(own, weight(rivals_worst));
  decay = b.Where(b.And(is_better, b.Less(decay, 1)), decay, 1);
  Value* decayed = b.Mul(scores, b.Reduce("ReduceMin", decay, {2}, false));
  return b.Where(b.Greater(decayed, rule.least_score), decayed, kNoScore);
}

}  // namespace

Value* SuppressGreedily(Builder& b, Value* boxes, Value* scores, const GreedyRule& rule) {
  const bool fits_onnx = rule.threshold >= 0 && (rule.eta >= 1 || rule.threshold <= 0.5);
  return fits_onnx ? SuppressWithOnnx(b, boxes, scores, rule) : SuppressInLoop(b, boxes, scores, rule);
}

Value* DecayScores(Builder& b, Value* boxes, Value* scores, const DecayRule& rule) {
  if (!rule.list_by_list) return DecayAtOnce(b, boxes, scores, rule);
  Value* counts = b.Max(CountSet(b, b.Greater(scores, kNoScore), DType::kInt64), 1);
  const Values lists = b.Loop(b.Length(scores, 0), nullptr, {}, [&](Value* pass, const Values& /*carried*/) {
    Value* list = b.AsVector(pass);
    Value* count = b.Gather(counts, list);
    Value* own_scores = b.Gather(scores, list);
    Value* own_boxes = b.Slice(b.Gather(boxes, list), {1}, {0}, count);
    Value* decayed = DecayAtOnce(b, own_boxes, b.Slice(own_scores, {1}, {0}, count), rule);
    return LoopStep{.scanned = b.Concat({decayed, b.Slice(own_scores, {1}, count, {kToEnd})}, 1)};
  });
  return b.Squeeze(lists[0], {1});
}

}  // namespace p2o
