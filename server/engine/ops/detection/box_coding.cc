#include "engine/ops/detection/families.h"
#include "engine/ops/detection/geometry.h"
#include "engine/ops/detection/ragged.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// Every target against every prior. Paddle puts only the priors' centres in the middle of their last pixel.
Value* EncodeBoxes(Builder& b, Value* priors, Value* targets, int extra) {
  const auto [prior_low, prior_high] = CornersOf(b, priors);
  const auto [low, high] = CornersOf(b, b.Unsqueeze(targets, {1}));
  Value* prior_size = b.Add(b.Sub(prior_high, prior_low), extra);
  Value* prior_centre = b.Add(prior_low, b.Mul(prior_size, 0.5));
  Value* shift = b.Div(b.Sub(b.Mul(b.Add(low, high), 0.5), prior_centre), prior_size);
  Value* growth = b.Div(b.Add(b.Sub(high, low), extra), prior_size);
  return b.Concat({shift, b.Emit("Log", {b.Emit("Abs", {growth})})}, -1);
}

Values BoxCoder(const Op& op, Builder& b) {
  Value* priors = op.Input("prior_box");
  Value* targets = op.Input("target_box");
  const int extra = op.Bool("box_normalized") ? 0 : 1;
  const bool has_prior_for_each_row = op.Int("axis") != 0;
  const std::vector<double> listed = op.Floats("variance");
  Value* variances = op.OptionalInput("prior_box_var");
  if (!variances) variances = b.Reals(listed.empty() ? std::vector{1.0} : listed, targets->dtype());
  if (op.Choice("code_type", {"encode_center_size", "decode_center_size"}) == "encode_center_size")
    return b.Div(EncodeBoxes(b, priors, targets, extra), variances);
  if (has_prior_for_each_row) {
    priors = b.Unsqueeze(priors, {1});
    if (variances->rank() == 2) variances = b.Unsqueeze(variances, {1});
  }
  return DecodeBoxes(b, priors, b.Mul(targets, variances), extra);
}

// A row of im_info is the height, the width and the scale of a resized image. Boxes are in the original one.
Values BoxClip(const Op& op, Builder& b) {
  Value* boxes = op.Input("input");
  Value* info = op.Input("im_info");
  Value* resized = ImageSizes(b, info);
  Value* sizes = RoundHalfAway(b, b.Div(resized, b.Slice(info, {1}, {2}, {3})));
  sizes = b.Gather(sizes, ImageOfEachRow(b, ReadCounts(op, b, "rois_num", boxes), boxes));
  return ClipBoxes(b, boxes, b.Unsqueeze(sizes, Indices(1, boxes->rank() - 1)), 1);
}

Values IouSimilarity(const Op& op, Builder& b) {
  const int extra = op.Bool("box_normalized") ? 0 : 1;
  const auto size = [&](const Corners& box) { return b.Add(b.Sub(box.high, box.low), extra); };
  const Corners x = CornersOf(b, b.Unsqueeze(op.Input("x"), {1}));
  const Corners y = CornersOf(b, op.Input("y"));
  Value* shared = AreaOfSizes(b, b.Max(size({b.Max(x.low, y.low), b.Min(x.high, y.high)}), 0));
  Value* x_area = AreaOfSizes(b, size(x));
  return b.Div(shared, b.Add(b.Sub(b.Add(x_area, AreaOfSizes(b, size(y))), shared), 1e-10));
}

// [N, anchors * fields, H, W] as [N, anchors, H, W, fields].
Value* ByAnchor(Builder& b, Value* x, int64_t anchors, int64_t fields) {
  return b.MoveAxis(b.Reshape(x, b.Concat({b.Ints({0, anchors, fields}), b.ShapeOf(x, 2, 4)})), 2, 4);
}

Value* YoloCorners(const Op& op, Builder& b, Value* offsets, Value* log_sizes) {
  Value* x = op.Input("x");
  const DType dtype = x->dtype();
  const double scale = op.Float("scale_x_y");
  Value* image = b.Unsqueeze(ImageSizes(b, b.Cast(op.Input("img_size"), dtype)), {1, 2, 3});
  Value* cells = op.Bool("height_is_width", false) ? b.Cast(b.Length(x, 2), dtype) : MapSize(b, x, dtype);
  Value* cell = b.Div(image, cells);
  Value* origins = b.Sub(CellPositions(b, x, dtype), (scale - 1) / 2);
  Value* centre = b.Mul(b.Add(b.Mul(b.Emit("Sigmoid", {offsets}), scale), origins), cell);
  Value* anchors = b.Reshape(op.Vector("anchors", dtype), {-1, 1, 1, 2});
  Value* anchor_reach = b.Mul(b.Div(anchors, 2 * op.Float("downsample_ratio")), cell);
  Value* reach = b.Mul(b.Emit("Exp", {log_sizes}), anchor_reach);
  Value* low = b.Sub(centre, reach);
  Value* high = b.Add(centre, reach);
  if (!op.Bool("clip_bbox")) return b.Concat({low, high}, -1);
  return b.Concat({b.Max(low, 0), b.Min(high, b.Sub(image, 1))}, -1);
}

// Each anchor has an offset, a size, a confidence and the classes. With iou_aware, one more channel for each
// anchor comes before all of those.
Values YoloBox(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t anchors = std::ssize(op.Ints("anchors")) / 2;
  const int64_t classes = op.Int("class_num");
  if (anchors < 1 || classes < 1 || classes > INT32_MAX)
    throw MalformedGraph("it has no anchors or no classes");
  const bool is_iou_aware = op.Bool("iou_aware");
  const double iou_share = op.Float("iou_aware_factor");
  Value* head = is_iou_aware ? b.Slice(x, {1}, {anchors}, {kToEnd}) : x;
  const Values fields = b.Split(ByAnchor(b, head, anchors, 5 + classes), 4, {2, 2, 1, classes});
  Value* confidence = b.Emit("Sigmoid", {fields[2]});
  if (is_iou_aware) {
    Value* iou = b.Pow(b.Emit("Sigmoid", {b.Unsqueeze(b.Slice(x, {1}, {0}, {anchors}), {4})}), iou_share);
    confidence = b.Mul(b.Pow(confidence, 1 - iou_share), iou);
  }
  Value* is_unsure = b.Less(confidence, op.Float("conf_thresh"));
  Value* boxes = b.Where(is_unsure, 0, YoloCorners(op, b, fields[0], fields[1]));
  Value* class_scores = b.Emit("Sigmoid", {fields[3]});
  Value* scores = b.Mul(class_scores, b.Where(is_unsure, 0, confidence));
  return {MergeAxes(b, boxes, 1, 4), MergeAxes(b, scores, 1, 4)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"box_clip", BoxClip},
    {"box_coder", BoxCoder},
    {"legacy.iou_similarity", IouSimilarity},
    {"yolo_box", YoloBox},
});

}  // namespace

Lowerings BoxCodingLowerings() { return kLowerings; }

}  // namespace p2o
