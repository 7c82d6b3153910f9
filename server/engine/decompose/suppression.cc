#include "engine/decompose/suppression.h"

#include <algorithm>

#include "engine/ops/detection/geometry.h"
#include "engine/ops/detection/ragged.h"
#include "engine/ops/detection/suppression.h"

namespace p2o {
namespace {

constexpr DType kReal = DType::kFloat32;

// K, K - 1, ..., 1 for the candidates, and 0 elsewhere. Runtimes differ on ties and on negative scores.
Value* Ranks(Builder& b, Value* is_candidate) {
  Value* falling = b.Emit("Range", {b.AsScalar(b.Length(is_candidate, 1)), b.Int(0), b.Int(-1)});
  return b.Mul(b.Cast(is_candidate, kReal), b.Cast(falling, kReal));
}

// Each pass keeps the best open box of each list, and drops those that it overlaps. A kept box has its rank
// negated, and a dropped one has 0.
Value* KeepByRank(Builder& b, Value* scores, Value* ranks, const GreedyRule& rule,
                  const OverlapWith& overlap_with) {
  Value* places = b.Iota(b.Length(ranks, 1));
  Value* passes = b.Reduce("ReduceMax", CountSet(b, b.Greater(ranks, 0), kReal), {0}, false);
  if (rule.enough >= 0) passes = b.Min(passes, rule.enough);
  Values initial = ranks;
  const bool adapts = rule.adapts();
  if (adapts) {
    initial.push_back(b.Full(b.ShapeOf(ranks), 0, scores->dtype()));
    initial.push_back(b.Scalar(rule.threshold, scores->dtype()));
  }
  const Values last = b.Loop(b.Max(passes, 0), nullptr, initial, [&](Value* /*pass*/, Values state) {
    Value* place = b.Emit("ArgMax", {state[0]}, {{"axis", 1}});
    Value* overlap = overlap_with(place);
    if (adapts) {
      // A lower threshold also applies to the boxes that were kept earlier.
      overlap = state[1] = b.Where(b.LessOrEqual(overlap, state[1]), state[1], overlap);
      state[2] = b.Where(b.Greater(state[2], 0.5), b.Mul(state[2], rule.eta), state[2]);
    }
    Value* fits = b.LessOrEqual(overlap, adapts ? Operand(state[2]) : Operand(rule.threshold));
    Value* others = b.Where(fits, state[0], b.Min(state[0], 0));
    state[0] = b.Where(b.Equal(places, place), b.Neg(b.Emit("Abs", {state[0]})), others);
    return LoopStep{.carried = state};
  });
  return b.Where(b.Less(last[0], 0), scores, kNoScore);
}

Value* SuppressInLoop(Builder& b, Value* boxes, Value* scores, Value* ranks, const GreedyRule& rule) {
  const Edges all = EdgesOf(b, boxes, rule.extra);
  return KeepByRank(b, scores, ranks, rule, [&](Value* place) {
    Edges best = all;
    for (Value*& edge : best) edge = Pick(b, edge, place);
    return Overlap(b, best, all, rule.extra);
  });
}

Value* SuppressWithOnnx(Builder& b, Value* boxes, Value* scores, Value* ranks, const GreedyRule& rule) {
  if (rule.threshold >= 1) return scores;
  // Some runtimes also drop a box whose overlap equals the threshold, and at 0 that would be every box.
  const double threshold = std::max(rule.threshold, 1e-30);
  if (rule.extra != 0) boxes = b.Add(boxes, b.Reals({0, 0, 1, 1}, kReal));
  Value* chosen = b.Emit("NonMaxSuppression", {boxes, b.Unsqueeze(ranks, {1}), AtMost(b, scores, rule.enough),
                                               b.Reals({threshold}, kReal), b.Reals({0}, kReal)});
  // Runtimes list the chosen boxes in different orders, so they go back to their places.
  Value* one_class = b.Unsqueeze(scores, {1});
  Value* nothing = b.Full(b.ShapeOf(one_class), kNoScore, scores->dtype());
  return b.Squeeze(b.Emit("ScatterND", {nothing, chosen, b.Emit("GatherND", {one_class, chosen})}), {1});
}

// The operator takes only float32, and one threshold.
bool FitsOnnx(const Value* boxes, const GreedyRule& rule) {
  return boxes->dtype() == kReal && rule.threshold >= 0 && !rule.adapts();
}

// ONNX puts an inverted box's corners in order, and lets a flat box overlap nothing, where Paddle divides 0
// by 0 and drops it. Where coordinates count pixels, Paddle sees no overlap across a gap of less than one.
// That matters only if the two boxes' widths add up to less than 1 / threshold - 1.
double LeastSafeSize(const GreedyRule& rule) {
  constexpr double kAlmostFlat = 1e-7;  // An area below its square may count as 0.
  return rule.extra == 0 ? kAlmostFlat : std::max(1 / std::max(rule.threshold, kAlmostFlat) - 1, 0.0) / 2;
}

// As [2, lists, K], 1 for each width and height of a candidate that is not safe, and otherwise 0.
Value* Doubts(Builder& b, Value* boxes, Value* is_candidate, const GreedyRule& rule) {
  // The coordinates go first, because a last axis of 2 makes each step slow.
  const Values corners = b.Split(b.Transpose(boxes, {2, 0, 1}), 0, {2, 2});
  return b.Cast(b.And(b.Less(b.Sub(corners[1], corners[0]), LeastSafeSize(rule)), is_candidate), kReal);
}

// In the matrices, a row is a box and a column is a rival. Each comparison is false for NaN, which Paddle
// skips.
Value* DecayAtOnce(Builder& b, Value* boxes, Value* scores, const DecayRule& rule) {
  Value* places = b.Iota(b.Length(scores, 1));
  Value* is_better = b.Less(places, b.Unsqueeze(places, {1}));
  Edges rows = EdgesOf(b, boxes, rule.extra);
  Edges rivals = rows;
  for (Value*& edge : rows) edge = b.Unsqueeze(edge, {2});
  for (Value*& edge : rivals) edge = b.Unsqueeze(edge, {1});
  Value* overlap = Overlap(b, rows, rivals, rule.extra);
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

Values GreedyNmsWithSecondLook(const Node& node, Builder& b) {
  Value* boxes = node.input(0);
  Value* scores = node.input(1);
  const GreedyRule rule = GreedyRuleOf(node);
  if (!FitsOnnx(boxes, rule)) return GreedyNmsInLoop(node, b);
  Value* is_candidate = b.Greater(scores, kNoScore);
  Value* ranks = Ranks(b, is_candidate);
  Value* kept = SuppressWithOnnx(b, boxes, scores, ranks, rule);
  if (rule.has_areas && rule.extra == 0) return kept;

  Value* doubts = Doubts(b, boxes, is_candidate, rule);
  const auto look_again = [&]() -> Values {
    if (scores->dim(0) == 1) return SuppressInLoop(b, boxes, scores, ranks, rule);
    Value* flags = b.Reduce("ReduceMax", doubts, {0, 2}, false);
    Value* lists = Largest(b, flags, b.Cast(b.Reduce("ReduceSum", flags, {0}, true), DType::kInt64)).places;
    Value* rows =
        SuppressInLoop(b, b.Gather(boxes, lists), b.Gather(scores, lists), b.Gather(ranks, lists), rule);
    return b.Emit("ScatterND", {kept, b.Unsqueeze(lists, {1}), rows});
  };
  Value* count = b.Reduce("ReduceSum", doubts, {0, 1, 2}, false);
  return b.If(b.Greater(count, 0), look_again, [&]() -> Values { return kept; });
}

Values GreedyNmsWithoutSecondLook(const Node& node, Builder& b) {
  Value* scores = node.input(1);
  const GreedyRule rule = GreedyRuleOf(node);
  if (!FitsOnnx(node.input(0), rule)) return GreedyNmsInLoop(node, b);
  // An inverted box loses its area, as in Paddle.
  const auto [low, high] = CornersOf(b, node.input(0));
  Value* boxes = b.Concat({low, b.Max(high, b.Sub(low, rule.extra))}, -1);
  return SuppressWithOnnx(b, boxes, scores, Ranks(b, b.Greater(scores, kNoScore)), rule);
}

Values GreedyNmsInLoop(const Node& node, Builder& b) {
  Value* scores = node.input(1);
  return SuppressInLoop(b, node.input(0), scores, Ranks(b, b.Greater(scores, kNoScore)), GreedyRuleOf(node));
}

Value* SuppressInTurn(Builder& b, Value* scores, const GreedyRule& rule, const OverlapWith& overlap_with) {
  return KeepByRank(b, scores, Ranks(b, b.Greater(scores, kNoScore)), rule, overlap_with);
}

Values MatrixNmsInLittleMemory(const Node& node, Builder& b) {
  const DecayRule rule = DecayRuleOf(node);
  if (!rule.is_large) return MatrixNmsAtOnce(node, b);
  Value* boxes = node.input(0);
  Value* scores = node.input(1);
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

Values MatrixNmsAtOnce(const Node& node, Builder& b) {
  return DecayAtOnce(b, node.input(0), node.input(1), DecayRuleOf(node));
}

}  // namespace p2o
