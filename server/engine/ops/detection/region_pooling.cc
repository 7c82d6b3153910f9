#include "engine/ops/detection/families.h"
#include "engine/ops/detection/geometry.h"
#include "engine/ops/detection/ragged.h"

namespace p2o {
namespace {

Value* ImageOfEachBox(const Op& op, Builder& b) {
  Value* boxes = op.Input("boxes");
  return ImageOfEachRow(b, ReadCounts(op, b, "boxes_num", boxes), boxes);
}

int64_t Bins(const Op& op, std::string_view name) {
  const int64_t bins = op.Int(name);
  if (bins < 1 || bins > INT32_MAX) throw MalformedGraph(Format("its {} is {}", name, bins));
  return bins;
}

Value* RealMap(const Op& op) {
  Value* x = op.Input("x");
  if (!IsFloat(x->dtype()))
    throw Unsupported(Format("a feature map of {} is not supported", Name(x->dtype())));
  return x;
}

Values RoiAlign(const Op& op, Builder& b) {
  return b.Emit("RoiAlign", {RealMap(op), op.Input("boxes"), ImageOfEachBox(op, b)},
                {{"coordinate_transformation_mode", op.Bool("aligned") ? "half_pixel" : "output_half_pixel"},
                 {"output_height", Bins(op, "pooled_height")},
                 {"output_width", Bins(op, "pooled_width")},
                 {"sampling_ratio", std::max<int64_t>(op.Int("sampling_ratio"), 0)},
                 {"spatial_scale", op.Float("spatial_scale")}});
}

Values RoiPool(const Op& op, Builder& b) {
  Value* boxes = op.Input("boxes");
  Value* images = b.Unsqueeze(b.Cast(ImageOfEachBox(op, b), boxes->dtype()), {1});
  return b.Emit("MaxRoiPool", {RealMap(op), b.Concat({images, boxes}, 1)},
                {{"pooled_shape", {Bins(op, "pooled_height"), Bins(op, "pooled_width")}},
                 {"spatial_scale", op.Float("spatial_scale")}});
}

// The share that each position along an axis has in the mean of each bin, as [bins, length, boxes].
Value* BinShares(Builder& b, Value* start, Value* end, int64_t bins, Value* length) {
  const DType dtype = start->dtype();
  Value* bin_size = b.Div(b.Max(b.Sub(end, start), 0.1), bins);
  Value* edges = b.Add(b.Mul(b.Unsqueeze(b.Cast(b.Iota(bins + 1), dtype), {1, 2}), bin_size), start);
  Value* positions = b.Unsqueeze(b.Cast(b.Iota(length), dtype), {1});
  Value* is_past_start = b.GreaterOrEqual(positions, b.Emit("Floor", {b.Slice(edges, {0}, {0}, {bins})}));
  Value* is_before_end = b.Less(positions, b.Emit("Ceil", {b.Slice(edges, {0}, {1}, {kToEnd})}));
  Value* is_inside = b.Cast(b.And(is_past_start, is_before_end), dtype);
  return b.Div(is_inside, b.Max(b.Reduce("ReduceSum", is_inside, {1}, true), 1));
}

// Each bin is a mean over channels of its own. Every box is pooled from every image, and keeps its own.
Values PsroiPool(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t rows = Bins(op, "pooled_height");
  const int64_t columns = Bins(op, "pooled_width");
  Value* boxes = b.Add(RoundHalfAway(b, op.Input("boxes")), b.Reals({0, 0, 1, 1}, x->dtype()));
  const Values edges = b.SplitEvenly(b.Transpose(b.Mul(boxes, op.Float("spatial_scale")), {1, 0}), 0, 4);
  Value* across = BinShares(b, edges[0], edges[2], columns, b.Length(x, 3));
  Value* down = b.Unsqueeze(BinShares(b, edges[1], edges[3], rows, b.Length(x, 2)), {1});
  Value* by_bin =
      b.Reshape(x, b.Concat({b.Ints({0, Bins(op, "output_channels"), rows, columns}), b.ShapeOf(x, 2, 4)}));
  Value* means = b.Reduce("ReduceSum", b.Mul(b.Emit("MatMul", {by_bin, across}), down), {4}, false);
  Value* images = b.Unsqueeze(b.Iota(b.Length(x, 0)), {1, 2, 3, 4});
  Value* own = b.Where(b.Equal(images, ImageOfEachBox(op, b)), means, 0);
  return b.MoveAxis(b.Reduce("ReduceSum", own, {0}, false), 3, 0);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"psroi_pool", PsroiPool},
    {"roi_align", RoiAlign},
    {"roi_pool", RoiPool},
});

}  // namespace

Lowerings RegionPoolingLowerings() { return kLowerings; }

}  // namespace p2o
