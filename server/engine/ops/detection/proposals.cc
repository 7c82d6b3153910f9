#include <cmath>

#include "engine/ops/detection/families.h"
#include "engine/ops/detection/geometry.h"
#include "engine/ops/detection/ragged.h"
#include "engine/ops/detection/suppression.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// Here a limit of 0 means none.
Ranking BestProposals(Builder& b, Value* scores, int64_t limit) {
  return Largest(b, scores, AtMost(b, scores, limit > 0 ? limit : -1));
}

// The boxes of the anchors at `places`, as [images, K, 4].
Value* DecodeAnchors(const Op& op, Builder& b, Value* scores, Value* places, int extra) {
  const auto rows = [&](Value* x, Value* at) { return b.Gather(b.Reshape(x, {-1, 4}), at); };
  Value* all_deltas = b.MoveAxis(op.Input("bbox_deltas"), 1, 3);
  Value* deltas = rows(all_deltas, FlatPlaces(b, places, scores));
  deltas = b.Mul(deltas, rows(op.Input("variances"), places));
  return DecodeBoxes(b, rows(op.Input("anchors"), places), deltas, extra,
                     b.Scalar(std::log(1000.0 / 16), deltas->dtype()));
}

// Paddle also wants a box's centre in the image, which clipping has seen to.
Value* IsLargeEnough(const Op& op, Builder& b, Value* boxes, int extra) {
  const auto [low, high] = CornersOf(b, boxes);
  Value* sizes = b.Sub(high, low);
  if (op.Bool("sizes_are_scaled", false))
    sizes = b.Div(sizes, b.Unsqueeze(b.Slice(op.Input("im_shape"), {1}, {2}, {3}), {1}));
  Value* shorter = b.Add(b.Reduce("ReduceMin", sizes, {2}, false), extra);
  return b.GreaterOrEqual(shorter, std::max(op.Float("min_size"), 1.0));
}

Values GenerateProposals(const Op& op, Builder& b) {
  const int extra = op.Bool("pixel_offset") ? 1 : 0;
  const int64_t limit = op.Int("post_nms_top_n");
  const GreedyRule rule{.threshold = op.Float("nms_thresh"),
                        .eta = op.Float("eta"),
                        .extra = extra,
                        .enough = limit > 0 ? limit : -1,
                        .has_areas = true};
  Value* all_scores = AsMatrix(b, b.MoveAxis(op.Input("scores"), 1, 3), 1);
  const Ranking first = BestProposals(b, all_scores, op.Int("pre_nms_top_n"));
  Value* boxes = DecodeAnchors(op, b, all_scores, first.places, extra);
  Value* image_sizes = ImageSizes(b, b.Cast(op.Input("im_shape"), boxes->dtype()));
  boxes = ClipBoxes(b, boxes, b.Unsqueeze(image_sizes, {1}), extra);
  Value* scores = b.Where(IsLargeEnough(op, b, boxes, extra), first.values, kNoScore);
  const Ranking last = rule.threshold > 0 ? BestProposals(b, SuppressGreedily(b, boxes, scores, rule), limit)
                                          : BestProposals(b, scores, 0);
  Value* rows = FlatPlaces(b, last.places, boxes);
  boxes = b.Gather(AsMatrix(b, boxes, 2), rows);

  // Since Paddle 2, an image without proposals gets one row of zeros.
  Value* is_real = b.Greater(last.values, kNoScore);
  Value* is_row =
      op.Bool("may_find_none", false) ? is_real : b.Or(is_real, b.Equal(b.Iota(b.Length(is_real, 1)), 0));
  const auto table = [&](Value* x) { return WhereSet(b, b.Where(b.Unsqueeze(is_real, {2}), x, 0), is_row); };
  return {table(boxes), table(b.Unsqueeze(last.values, {2})), CountSet(b, is_row, DType::kInt32)};
}

// Each level takes boxes of twice the size of the one before. The first and the last take all beyond them.
Values DistributeFpnProposals(const Op& op, Builder& b) {
  Value* boxes = op.Input("fpn_rois");
  const auto levels = static_cast<int64_t>(op.ResultListSize(0));
  const double lowest = op.Float("min_level");
  if (levels == 0 || op.Float("max_level") - lowest + 1 != static_cast<double>(levels))
    throw MalformedGraph("it does not have one result for each level");
  const double reference = op.Float("refer_level");
  std::vector<double> bounds;
  for (int level = 1; level < levels; ++level) bounds.push_back(std::exp2(lowest + level - reference));
  Value* sides = b.Emit("Sqrt", {AreaOfBoxes(b, boxes, op.Bool("pixel_offset") ? 1 : 0)});
  Value* ratios = b.Unsqueeze(b.Add(b.Div(sides, op.Float("refer_scale")), 1e-6), {1});
  Value* level_of = CountSet(b, b.GreaterOrEqual(ratios, b.Reals(bounds, boxes->dtype())), DType::kInt64);

  Value* counts = ReadCounts(op, b, "rois_num", boxes);
  Value* images = ImageOfEachRow(b, counts, boxes);
  Values rows;
  Values results;
  for (int64_t level = 0; level < levels; ++level) {
    rows.push_back(b.Squeeze(b.Emit("NonZero", {b.Equal(level_of, level)}), {0}));
    results.push_back(b.Gather(boxes, rows.back()));
  }
  for (size_t level = 0; level < std::max<size_t>(op.ResultListSize(1), 1); ++level)
    results.push_back(CountByImage(b, b.Gather(images, rows.at(level)), counts));
  results.push_back(b.Unsqueeze(b.Cast(RisingOrder(b, b.Concat(rows)), DType::kInt32), {1}));
  return results;
}

// The best of the whole batch, not of each image, and then image by image.
Values CollectFpnProposals(const Op& op, Builder& b) {
  const Values tables = op.Inputs("multi_level_rois");
  Values counts = op.Inputs("multi_level_rois_num");
  const bool is_one_image = counts.empty();
  Values images;
  for (size_t level = 0; level < tables.size(); ++level) {
    if (is_one_image) counts.push_back(b.Length(tables[level], 0));
    images.push_back(ImageOfEachRow(b, b.Cast(counts.at(level), DType::kInt64), tables[level]));
  }
  // Of equal scores, Paddle's sort puts the later first.
  Value* scores = b.AsVector(b.Concat(op.Inputs("multi_level_scores")));
  Value* last = b.Sub(b.Length(scores, 0), 1);
  Value* reversed = b.Gather(scores, b.Sub(last, b.Iota(b.Length(scores, 0))));
  Value* rows = b.Sub(last, StablyLargest(b, reversed, AtMost(b, scores, op.Int("post_nms_topn"))).places);
  Value* chosen_images = b.Gather(b.Concat(images), rows);
  Value* total = b.Length(rows, 0);
  rows = b.Gather(rows, RisingOrder(b, b.Add(b.Mul(chosen_images, total), b.Iota(total))));
  return {b.Gather(b.Concat(tables), rows), CountByImage(b, chosen_images, counts.at(0))};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"collect_fpn_proposals", CollectFpnProposals},
    {"distribute_fpn_proposals", DistributeFpnProposals},
    {"generate_proposals", GenerateProposals},
});

}  // namespace

Lowerings ProposalLowerings() { return kLowerings; }

}  // namespace p2o
