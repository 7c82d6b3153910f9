// A pass for each kept polygon would spend its time starting nodes, and all pairs at once would be millions.
// So a round takes the best open candidates, settles them among themselves, and lets the winners drop the
// rest. Only polygons whose bounding boxes meet, and whose areas are alike, are compared.
//
// Vectors are indexed with Pick, as ONNX Runtime takes ten times as long to Gather single numbers.

#include "engine/decompose/polygon_suppression.h"

#include <algorithm>

#include "engine/decompose/suppression.h"
#include "engine/ops/detection/polygons.h"
#include "engine/ops/detection/ragged.h"
#include "engine/ops/detection/suppression.h"

namespace p2o {
namespace {

constexpr DType kReal = DType::kFloat32;

Value* PlacesSet(Builder& b, Value* flags) { return b.Squeeze(b.Emit("NonZero", {flags}), {0}); }

Value* Total(Builder& b, Value* x) { return b.Reduce("ReduceSum", x, Indices(0, x->rank()), false); }

class Rounds {
 public:
  Rounds(Builder& b, const Polygons& all, const GreedyRule& rule) : b_(b), all_(all), rule_(rule) {
    for (int64_t axis = 0; axis < 2; ++axis) {
      low_.push_back(b.Gather(all.low, b.Int(axis), 1));
      high_.push_back(b.Gather(all.high, b.Int(axis), 1));
    }
    // An overlap is at most the smaller area over the larger, so this third pair of bounds must meet too.
    Value* areas = b.Gather(all.measures, b.Int(0), 1);
    Value* may_cross = b.Squeeze(all.may_cross, {1});
    low_.push_back(b.Where(may_cross, kNoScore, b.Mul(areas, 0.99 * rule.threshold)));
    high_.push_back(b.Where(may_cross, -kNoScore, areas));
  }

  // Whether each polygon is kept. In the state, an open one has 1, a dropped one 0, and a kept one -1.
  Value* Run() {
    // A round's memory grows with the square of an outline's pieces.
    constexpr int64_t kMostLeaders = 128;
    constexpr int64_t kMostPairsOfPieces = 4096;
    Value* pieces = b_.Length(all_.outlines, 2);
    Value* size = b_.Min(b_.Add(b_.Div(kMostPairsOfPieces, b_.Mul(pieces, pieces)), 1), kMostLeaders);
    Value* count = b_.Length(all_.low, 0);
    const Values last = b_.Loop(count, nullptr, b_.Full(count, 1, kReal), [&](Value*, const Values& carried) {
      Value* state = Round(carried[0], size);
      Value* goes_on = b_.Greater(b_.Reduce("ReduceMax", state, {0}, false), 0);
      if (rule_.enough >= 0)
        goes_on = b_.And(goes_on, b_.Less(CountSet(b_, b_.Less(state, 0), kReal), rule_.enough));
      return LoopStep{.condition = goes_on, .carried = state};
    });
    return b_.Less(last[0], 0);
  }

 private:
  Value* Round(Value* state, Value* size) {
    Value* open = PlacesSet(b_, b_.Greater(state, 0));
    Value* leaders = b_.Slice(open, {0}, {0}, size);
    Value* rest = b_.Slice(open, {0}, size, {kToEnd});
    Value* wins = Settle(leaders);
    Value* winners = Pick(b_, leaders, PlacesSet(b_, b_.Greater(wins, 0)));
    Value* clashes = Clashes(winners, rest, BoundsMeet(winners, rest));
    Value* losers = Pick(b_, rest, b_.Gather(clashes, b_.Int(1)));
    state = b_.Emit("ScatterElements", {state, leaders, b_.Neg(wins)});
    return b_.Emit("ScatterElements", {state, losers, b_.Full(b_.ShapeOf(losers), 0, kReal)});
  }

  // 1 for each leader that clashes with no better winner. Each pass is right for at least one more.
  Value* Settle(Value* leaders) {
    Value* count = b_.Length(leaders, 0);
    Value* is_better = b_.Less(b_.Unsqueeze(leaders, {1}), leaders);
    Value* clashes = Clashes(leaders, leaders, b_.And(is_better, BoundsMeet(leaders, leaders)));
    Value* beats =
        b_.Emit("ScatterND", {b_.Full(b_.Concat({count, count}), 0, kReal), b_.Transpose(clashes, {1, 0}),
                              b_.Full(b_.Length(clashes, 1), 1, kReal)});
    Value* all_win = b_.Full(b_.Concat({b_.Ints({1}), count}), 1, kReal);
    const Values last = b_.Loop(count, nullptr, all_win, [&](Value*, const Values& wins) {
      Value* next = b_.Cast(b_.Less(b_.Emit("MatMul", {wins[0], beats}), 0.5), kReal);
      Value* changes = Total(b_, b_.Emit("Abs", {b_.Sub(next, wins[0])}));
      return LoopStep{.condition = b_.Greater(changes, 0), .carried = next};
    });
    return b_.Squeeze(last[0], {0});
  }

  // A matrix of `rows` by `columns`, which list polygons.
  Value* BoundsMeet(Value* rows, Value* columns) {
    Value* meet = nullptr;
    for (size_t axis = 0; axis < low_.size(); ++axis) {
      Value* low = b_.Unsqueeze(Pick(b_, low_[axis], rows), {1});
      Value* high = b_.Unsqueeze(Pick(b_, high_[axis], rows), {1});
      Value* starts_before = b_.Less(low, Pick(b_, high_[axis], columns));
      Value* on_axis = b_.And(starts_before, b_.Greater(high, Pick(b_, low_[axis], columns)));
      meet = meet ? b_.And(meet, on_axis) : on_axis;
    }
    return meet;
  }

  // As [2, pairs], the places among `suspects` where the overlap passes the threshold.
  Value* Clashes(Value* rows, Value* columns, Value* suspects) {
    Value* pairs = b_.Emit("NonZero", {suspects});
    Value* first = Pick(b_, rows, b_.Gather(pairs, b_.Int(0)));
    Value* overlap = OverlapOfPairs(b_, all_, first, Pick(b_, columns, b_.Gather(pairs, b_.Int(1))));
    return b_.Gather(pairs, PlacesSet(b_, b_.Greater(overlap, rule_.threshold)), 1);
  }

  Builder& b_;
  Polygons all_;
  GreedyRule rule_;
  Values low_;
  Values high_;
};

// Every one of the list's polygons is a candidate.
Value* SuppressList(Builder& b, Value* corners, Value* scores, const GreedyRule& rule) {
  const Polygons all = PolygonsOf(b, corners);
  // Rounds need a threshold that stays, and that polygons apart do not pass.
  if (!rule.adapts() && rule.threshold >= 0) return b.Where(Rounds(b, all, rule).Run(), scores, kNoScore);
  Value* everyone = b.Iota(b.Length(scores, 0));
  const auto overlap = [&](Value* place) {
    return b.Unsqueeze(OverlapOfPairs(b, all, b.AsVector(place), everyone), {0});
  };
  return b.Squeeze(SuppressInTurn(b, b.Unsqueeze(scores, {0}), rule, overlap), {0});
}

}  // namespace

Values PolygonNmsInRounds(const Node& node, Builder& b) {
  GreedyRule rule = GreedyRuleOf(node);
  // Equal polygons would pass 1 by a rounding error far more often than they do in Paddle.
  if (rule.threshold >= 1) rule.threshold = std::max(rule.threshold, 1.0001);
  return b.Loop(b.Length(node.input(1), 0), nullptr, {}, [&](Value* list, const Values& /*carried*/) {
    Value* scores = b.Gather(node.input(1), list);
    Value* places = PlacesSet(b, b.Greater(scores, kNoScore));
    const auto suppress = [&]() -> Values {
      Value* corners = b.Gather(b.Gather(node.input(0), list), places);
      return b.Emit("ScatterElements",
                    {scores, places, SuppressList(b, corners, Pick(b, scores, places), rule)});
    };
    return LoopStep{
        .scanned = b.If(b.Greater(b.Length(places, 0), 1), suppress, [&]() -> Values { return scores; })};
  });
}

}  // namespace p2o
