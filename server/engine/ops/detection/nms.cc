#include <algorithm>
#include <array>
#include <utility>

#include "engine/base/mention.h"
#include "engine/ops/detection/families.h"
#include "engine/ops/detection/geometry.h"
#include "engine/ops/detection/neighbours.h"
#include "engine/ops/detection/ragged.h"
#include "engine/ops/detection/suppression.h"
#include "engine/ops/lowering_options.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// The K best boxes of each image and class.
struct Candidates {
  Value* scores;   // [images, classes, K]
  Value* sources;  // The same shape. Each is a row of `boxes`, as Paddle's Index result has it.
  Value*
      boxes;  // [rows, width], by a Reshape that names the width, which some runtimes must know as they load.
  Value* most;  // The largest K that inputs of this shape could have.

  Value* ListedScores(Builder& b) const { return AsMatrix(b, scores, 2); }
  Value* ListedBoxes(Builder& b) const { return b.Gather(boxes, AsMatrix(b, sources, 2)); }
};

// The results of each image, before any empty place. All are [images, K].
struct Detections {
  Value* labels;
  Value* scores;
  Value* sources;
  Value* is_filled;
};

// How many numbers a box may have: those of an upright one, or of a polygon's corners.
constexpr auto kUpright = std::to_array<int64_t>({4});
constexpr auto kUprightOrPolygon = std::to_array<int64_t>({4, 8, 16, 24, 32});

Value* ReadBoxes(const Op& op, std::span<const int64_t> widths) {
  Value* boxes = op.Input("bboxes");
  if (boxes->rank() != 3 ||
      (boxes->dim(2).is_number() && !std::ranges::contains(widths, boxes->dim(2).value())))
    throw MalformedGraph(Format("its boxes are {}", ToString(boxes->type)));
  return boxes;
}

// The boxes' last length, as 1-D. Where inference has lost it, the rows of the stored result tell it.
Value* WidthOf(const Op& op, Builder& b, Value* boxes) {
  const Shape table = op.DeclaredType().shape.value_or(Shape());
  const int64_t stored = table.size() == 2 && table[1].is_length() ? table[1].value() - 2 : 0;
  const bool is_told = !boxes->dim(2).is_number() && std::ranges::contains(kUprightOrPolygon, stored);
  return is_told ? b.Ints({stored}) : b.Length(boxes, 2);
}

// Which of [images, classes, K] scores take part.
Value* IsEligible(const Op& op, Builder& b, Value* scores) {
  const double threshold = op.Float("score_threshold");
  const int64_t background = op.Int("background_label");
  if (background < 0) return b.Greater(scores, threshold);
  Value* is_background = b.Equal(b.Unsqueeze(b.Iota(b.Length(scores, 1)), {1}), background);
  return b.Greater(scores, b.Where(is_background, -kNoScore, b.Scalar(threshold, scores->dtype())));
}

Ranking Shortlist(const Op& op, Builder& b, Value* scores, Value* count) {
  Ranking best = StablyLargest(b, scores, count);
  best.values = b.Where(IsEligible(op, b, best.values), best.values, kNoScore);
  return best;
}

// Boxes are [images, M, width], and scores [images, classes, M]. With `is_tight`, K depends on the data, and
// is no more than some list needs.
Candidates SharedBoxes(const Op& op, Builder& b, const ScoredBoxes& given, Value* width, bool is_tight) {
  Value* most = AtMost(b, given.scores, op.Int("nms_top_k"));
  Value* count = most;
  if (is_tight) {
    Value* eligible = CountSet(b, IsEligible(op, b, given.scores), DType::kInt64);
    count = b.Min(most, b.Max(b.Reduce("ReduceMax", eligible, {0, 1}, false), 1));
  }
  const Ranking best = Shortlist(op, b, given.scores, count);
  return {best.values, FlatPlaces(b, best.places, given.boxes),
          b.Reshape(given.boxes, b.Concat({b.Ints({-1}), width})), most};
}

Candidates BoxesOrPolygons(const Op& op, Builder& b, Value* scores, const GreedyRule& rule) {
  ScoredBoxes given{ReadBoxes(op, kUprightOrPolygon), scores};
  Value* width = WidthOf(op, b, given.boxes);
  const std::optional<double> known = width->AsReal();
  if (op.Bool("merges_neighbours", false)) {
    if (scores->dim(1).is_number() && scores->dim(1) != 1)
      throw Unsupported("it has several classes, each of which would merge the boxes that the last one left");
    if (!known) {
      throw Error(Reason::kUnsupportedUse, "the last axis of its boxes is dynamic",
                  Format("Fix it with {}.", Mention(Option::kInputShapes)));
    }
    given.boxes = b.Reshape(given.boxes, b.Concat({b.Ints({0, 0}), width}));
    given = MergeNeighbours(b, given, rule.threshold, rule.extra);
  }
  return SharedBoxes(op, b, given, width, /*is_tight=*/known > 4);
}

Value* WithSpareRow(Builder& b, Value* table, double fill) {
  return b.Concat(
      {table, b.Full(b.Concat({b.Ints({1}), b.ShapeOf(table, 1, kToEnd)}), fill, table->dtype())});
}

// Boxes are [rows, classes, 4], and scores [rows, classes]. Empty places point at a spare row.
Candidates BoxesByClass(const Op& op, Builder& b, Value* scores) {
  Value* counts = b.Unsqueeze(ReadCounts(op, b, "rois_num", scores), {1});
  Value* starts = b.Sub(b.Emit("CumSum", {counts, b.Int(0)}), counts);
  Value* spare = b.Length(scores, 0);
  Value* places = b.Iota(b.Max(b.Reduce("ReduceMax", counts, {0, 1}, false), 1));
  Value* is_filled = b.Less(places, counts);
  Value* rows = b.Where(is_filled, b.Add(starts, places), spare);
  Value* by_image = b.Transpose(b.Gather(WithSpareRow(b, scores, kNoScore), rows), {0, 2, 1});
  Value* count = AtMost(b, by_image, op.Int("nms_top_k"));
  const Ranking best = Shortlist(op, b, by_image, count);
  Value* classes = b.Length(scores, 1);
  Value* firsts = b.Mul(b.Min(b.Add(b.Unsqueeze(starts, {2}), best.places), spare), classes);
  return {best.values, b.Add(firsts, b.Unsqueeze(b.Iota(classes), {1})),
          b.Reshape(WithSpareRow(b, ReadBoxes(op, kUpright), 0), {-1, 4}), count};
}

Value* Suppress(Builder& b, const Candidates& all, const GreedyRule& rule) {
  Value* boxes = all.ListedBoxes(b);
  Value* scores = all.ListedScores(b);
  const auto upright = [&]() -> Values {
    return SuppressGreedily(b, boxes->dim(2) == 4 ? boxes : b.Reshape(boxes, {0, 0, 4}), scores, rule);
  };
  const auto polygons = [&]() -> Values { return SuppressPolygons(b, boxes, scores, rule); };
  return b.If(b.Equal(b.Length(boxes, 2), 4), upright, polygons).front();
}

// Of places among an image's candidates.
Value* LabelsOf(Builder& b, const Candidates& all, Value* places) {
  // A runtime refuses a divisor of 0, even with nothing to divide.
  return b.Div(places, b.Max(b.Length(all.sources, 2), 1));
}

// The `keep_top_k` best of each image's surviving scores, and their places among its candidates.
std::pair<Detections, Value*> KeepBest(const Op& op, Builder& b, const Candidates& all, Value* survivors) {
  Value* sources = AsMatrix(b, all.sources, 1);
  Value* scores = b.Reshape(survivors, b.ShapeOf(sources));
  const auto [best, places] = StablyLargest(b, scores, AtMost(b, scores, op.Int("keep_top_k")));
  Value* labels = LabelsOf(b, all, places);
  return {{labels, best, Pick(b, sources, places), b.Greater(best, kNoScore)}, places};
}

// Each survivor where it is, so here the empty places lie between the others.
Detections KeepAll(Builder& b, const Candidates& all, Value* survivors) {
  Value* sources = AsMatrix(b, all.sources, 1);
  Value* shape = b.ShapeOf(sources);
  Value* scores = b.Reshape(survivors, shape);
  Value* labels = b.Expand(LabelsOf(b, all, b.Iota(b.Length(sources, 1))), shape);
  return {labels, scores, sources, b.Greater(scores, kNoScore)};
}

Detections SortedBy(Builder& b, const Detections& found, Value* keys, Value* past_all_keys) {
  Value* order = RisingOrder(b, b.Where(found.is_filled, keys, past_all_keys));
  return {Pick(b, found.labels, order), Pick(b, found.scores, order), Pick(b, found.sources, order),
          found.is_filled};
}

// Puts -1, 0, 0, ... in the empty places of [images, K, width], and in more places up to `length`.
Value* Padded(Builder& b, Value* rows, Value* is_filled, Value* length) {
  Value* row = b.Cast(b.Where(b.Equal(b.Iota(b.Length(rows, 2)), 0), b.Int(-1), 0), rows->dtype());
  const auto shape = [&](Value* places) { return b.Concat({b.Length(rows, 0), places, b.Length(row, 0)}); };
  Value* missing = b.Expand(row, shape(b.Sub(length, b.Length(rows, 1))));
  Value* padded = b.Concat({b.Where(b.Unsqueeze(is_filled, {2}), rows, row), missing}, 1);
  return b.Reshape(padded, shape(length));
}

// The first multiclass_nms gives [[-1]] if no image has a box.
Value* MinusOneIfEmpty(Builder& b, Value* table) {
  Value* rows = b.Length(table, 0);
  Value* ends = b.Concat({b.Max(rows, 1), b.Where(b.Equal(rows, 0), 1, b.Length(table, 1))});
  return b.Slice(WithSpareRow(b, table, -1), {0, 1}, {0, 0}, ends);
}

// The table, the index and the counts.
Values Results(const Op& op, Builder& b, const Candidates& all, const Detections& found) {
  Value* rows = b.Concat({b.Unsqueeze(b.Cast(found.labels, found.scores->dtype()), {2}),
                          b.Unsqueeze(found.scores, {2}), b.Gather(all.boxes, found.sources)},
                         2);
  Value* index = b.Unsqueeze(b.Cast(found.sources, DType::kInt32), {2});
  Value* counts = CountSet(b, found.is_filled, DType::kInt32);
  const bool marks_no_hits = op.Bool("marks_no_hits", false);
  if (op.options().padded_nms) {
    const int64_t keep = op.Int("keep_top_k");
    Value* length = keep >= 0 ? b.Ints({keep}) : b.Mul(all.most, b.Length(all.scores, 1));
    return {Padded(b, rows, found.is_filled, length), Padded(b, index, found.is_filled, length), counts};
  }
  Value* table = WhereSet(b, rows, found.is_filled);
  return {marks_no_hits ? MinusOneIfEmpty(b, table) : table, WhereSet(b, index, found.is_filled), counts};
}

// An image's rows are ordered by class, and then by score or, for boxes by class, as they came.
Values MulticlassNms(const Op& op, Builder& b) {
  Value* scores = op.Input("scores");
  const bool shares_boxes = scores->rank() == 3;
  if (shares_boxes) op.Ignore({"rois_num"});  // The images are on an axis of their own.
  const GreedyRule rule{op.Float("nms_threshold"), op.Float("nms_eta"), op.Bool("normalized") ? 0 : 1,
                        op.Int("keep_top_k")};
  const Candidates all = shares_boxes ? BoxesOrPolygons(op, b, scores, rule) : BoxesByClass(op, b, scores);
  Value* survivors = Suppress(b, all, rule);
  if (shares_boxes && rule.enough < 0 && !op.options().padded_nms)
    return Results(op, b, all, KeepAll(b, all, survivors));
  const auto [found, places] = KeepBest(op, b, all, survivors);
  const Dim classes = all.scores->dim(1);
  const bool finds_one_class = classes == 1 || (classes == 2 && op.Int("background_label") == 0);
  if (shares_boxes && finds_one_class) return Results(op, b, all, found);
  Value* stride = shares_boxes ? b.Length(all.scores, 2) : b.Length(all.boxes, 0);
  Value* keys = shares_boxes ? places : b.Add(b.Mul(found.labels, stride), found.sources);
  return Results(op, b, all, SortedBy(b, found, keys, b.Mul(stride, b.Length(all.scores, 1))));
}

bool MatricesAreSmall(const Value* scores, int64_t top_k) {
  constexpr double kMostOverlapsInAnImage = 1 << 22;
  const auto length = [](Dim dim) { return dim.is_number() ? static_cast<double>(dim.value()) : -kNoScore; };
  const double side = std::min(length(scores->dim(2)), length(top_k < 0 ? Dim() : Dim(top_k)));
  return length(scores->dim(1)) * side * side <= kMostOverlapsInAnImage;
}

// An image's rows are ordered by decayed score.
Values MatrixNms(const Op& op, Builder& b) {
  Value* scores = op.Input("scores");
  const bool is_large = !MatricesAreSmall(scores, op.Int("nms_top_k"));
  const DecayRule rule{op.Bool("use_gaussian"), op.Float("gaussian_sigma"), op.Float("post_threshold"),
                       op.Bool("normalized") ? 0 : 1, is_large};
  const Candidates all = SharedBoxes(op, b, {ReadBoxes(op, kUpright), scores}, b.Ints({4}), is_large);
  Value* boxes = all.ListedBoxes(b);
  return Results(op, b, all, KeepBest(op, b, all, DecayScores(b, boxes, all.ListedScores(b), rule)).first);
}

// Earlier boxes win. Here a box without area overlaps nothing.
Values Nms(const Op& op, Builder& b) {
  const GreedyRule rule{.threshold = op.Float("threshold"), .has_areas = true};
  if (rule.threshold < 0) throw Unsupported("its threshold is negative");
  Value* boxes = b.Reshape(op.Input("x"), {1, -1, 4});
  Value* areas = AreaOfBoxes(b, boxes, 0);
  Value* is_flat = b.Equal(areas, 0);
  Value* scores = b.Where(is_flat, b.Scalar(kNoScore, boxes->dtype()), 0);
  Value* is_kept = b.Or(is_flat, b.Equal(SuppressGreedily(b, boxes, scores, rule), 0));
  return b.Squeeze(b.Emit("NonZero", {b.Squeeze(is_kept, {0})}), {0});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"matrix_nms", MatrixNms},
    {"multiclass_nms3", MulticlassNms},
    {"nms", Nms},
});

}  // namespace

Lowerings NmsLowerings() { return kLowerings; }

}  // namespace p2o
