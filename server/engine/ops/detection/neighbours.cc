#include "engine/ops/detection/neighbours.h"

#include "engine/ops/detection/geometry.h"
#include "engine/ops/detection/polygons.h"
#include "engine/ops/detection/ragged.h"

namespace p2o {
namespace {

// Of each row of `first` with the same row of `second`.
Value* OverlapOfRows(Builder& b, Value* first, Value* second, int extra) {
  if (first->dim(1) == 4) {
    const Edges edges = EdgesOf(b, first, extra);
    return Overlap(b, edges, EdgesOf(b, second, extra), extra);
  }
  const Polygons both = PolygonsOf(b, b.Concat({first, second}));
  Value* count = b.Length(first, 0);
  Value* rows = b.Iota(count);
  return OverlapOfPairs(b, both, rows, b.Add(rows, count));
}

}  // namespace

ScoredBoxes MergeNeighbours(Builder& b, const ScoredBoxes& all, double threshold, int extra) {
  Value* scores = b.Unsqueeze(b.Squeeze(all.scores, {1}), {2});
  Value* count = b.AsScalar(b.Length(scores, 1));
  Value* last = b.Sub(count, 1);
  const auto at = [&](Value* place) -> Values {
    return {b.Gather(all.boxes, place, 1), b.Gather(scores, place, 1)};
  };
  // Each pass gives out the run so far, which counts only if the next box does not join it.
  const Values runs = b.Loop(count, nullptr, at(b.Int(0)), [&](Value* pass, const Values& run) {
    const Values next = at(b.Min(b.Add(pass, 1), last));
    Value* overlaps = b.Unsqueeze(b.Greater(OverlapOfRows(b, next[0], run[0], extra), threshold), {1});
    Value* joins = b.And(overlaps, b.Less(pass, last));
    Value* total = b.Add(next[1], run[1]);
    Value* weighted = b.Mul(next[0], next[1]);
    Value* mean = b.Div(b.Add(weighted, b.Mul(run[0], run[1])), total);
    return LoopStep{.carried = {b.Where(joins, mean, next[0]), b.Where(joins, total, next[1])},
                    .scanned = {run[0], b.Where(joins, kNoScore, run[1])}};
  });
  return {b.Transpose(runs[2], {1, 0, 2}), b.Transpose(runs[3], {1, 2, 0})};
}

}  // namespace p2o
