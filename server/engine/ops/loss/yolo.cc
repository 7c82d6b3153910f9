// The loss of one head of YOLOv3. Boxes are a centre and a size, as fractions of the image. As in Paddle, the
// grid's height also stands in for its width, except in finding a box's cell.

#include "engine/base/checked_math.h"
#include "engine/ops/loss/families.h"
#include "engine/ops/loss/logistic.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

struct Boxes {
  Value* centres;  // These have a last axis of 2.
  Value* sizes;
};

Value* Area(Builder& b, Value* sizes) {
  return b.Mul(b.Gather(sizes, b.Int(0), -1), b.Gather(sizes, b.Int(1), -1));
}

Value* Overlap(Builder& b, Boxes one, Boxes other) {
  const auto edge = [&](Boxes box, double side) { return b.Add(box.centres, b.Mul(box.sizes, side)); };
  Value* sides = b.Sub(b.Min(edge(one, 0.5), edge(other, 0.5)), b.Max(edge(one, -0.5), edge(other, -0.5)));
  Value* shared = Area(b, b.Max(sides, 0));
  return b.Div(shared, b.Sub(b.Add(Area(b, one.sizes), Area(b, other.sizes)), shared));
}

Value* Part(Builder& b, Value* x, int64_t first, int64_t end) { return b.Slice(x, {-1}, {first}, {end}); }
Value* Sum(Builder& b, Value* x) { return b.Reduce("ReduceSum", x, {-1}, false); }

class Head {
 public:
  Head(const Op& op, Builder& b)
      : op_(op), b_(b), x_(op.Input("x")), mask_(op.Ints("anchor_mask")), classes_(op.Int("class_num")) {
    const std::vector<double> sizes = op.Floats("anchors");
    anchor_count_ = std::ssize(sizes) / 2;
    const auto is_anchor = [&](int64_t index) { return index >= 0 && index < anchor_count_; };
    if (sizes.size() % 2 != 0 || mask_.empty() || !std::ranges::all_of(mask_, is_anchor) || classes_ <= 0)
      throw MalformedGraph("its anchors, anchor_mask and class_num do not fit together");
    height_ = b.Cast(b.Length(x_, 2), x_->dtype());
    anchors_ = b.Div(b.Reshape(b.Reals(sizes, x_->dtype()), {anchor_count_, 2}),
                     b.Mul(height_, op.Int("downsample_ratio")));
    grid_ = b.Concat({b.Length(x_, 0), b.Ints({std::ssize(mask_)}), b.ShapeOf(x_, 2, 4)});
    Value* shape = b.Concat(
        {b.Length(x_, 0), b.Ints({std::ssize(mask_), CheckedAdd(classes_, 5)}), b.ShapeOf(x_, 2, 4)});
    cells_ = b.MoveAxis(ReshapeExactly(b, x_, shape), 2, -1);
    truths_ = {Part(b, op.Input("gt_box"), 0, 2), Part(b, op.Input("gt_box"), 2, 4)};
    is_box_ = b.Not(Any(b, b.Less(truths_.sizes, 1e-6), {-1}));
  }

  Values Loss() const {
    Value* anchor = BestAnchors();
    Value* slot = b_.Where(is_box_, b_.Gather(b_.Ints(SlotsOfAnchors()), anchor), -1);
    Value* is_matched = b_.GreaterOrEqual(slot, 0);
    Value* grid_size = b_.Cast(b_.Concat({b_.Length(x_, 3), b_.Length(x_, 2)}), x_->dtype());
    Value* corner = Truncate(b_, b_.Mul(truths_.centres, grid_size));
    Value* rows = MergeAxes(b_, cells_, 1, 4);
    Value* cell = b_.Min(b_.Max(CellNumbers(slot, corner), 0), b_.Sub(b_.Length(rows, 1), 1));
    Value* scores =
        op_.IsTensor("gt_score") ? op_.Input("gt_score") : b_.Full(b_.ShapeOf(cell), 1, x_->dtype());

    Value* indices = b_.Expand(b_.Unsqueeze(cell, {2}), b_.Concat({b_.ShapeOf(cell), b_.Length(rows, 2)}));
    Value* matches = b_.Emit("GatherElements", {rows, indices}, {{"axis", 1}});
    Value* of_boxes = b_.Mul(b_.Add(PlaceLoss(matches, corner, anchor), ClassLoss(matches)), scores);

    // A cell holds the score of the last box that it is to find, or else -1 if it is excused, or else 0. The
    // boxes of other heads go to a spare cell.
    Value* excused = b_.Emit("Pad", {b_.Neg(b_.Cast(IsNearABox(), x_->dtype())), b_.Ints({0, 0, 0, 1})});
    Value* wanted = b_.Emit("ScatterElements",
                            {excused, b_.Where(is_matched, cell, b_.Length(rows, 1)), scores}, {{"axis", 1}});
    wanted = Part(b_, wanted, 0, -1);
    Value* logits = b_.Gather(rows, b_.Int(4), -1);
    Value* of_cells = b_.Where(b_.Greater(wanted, 1e-5), b_.Mul(LogisticLoss(b_, logits, 1), wanted),
                               b_.Where(b_.Greater(wanted, -0.5), b_.Emit("Softplus", {logits}), 0));
    return {b_.Add(Sum(b_, b_.Where(is_matched, of_boxes, 0)), Sum(b_, of_cells)),
            ReshapeExactly(b_, wanted, grid_), b_.Cast(slot, DType::kInt32)};
  }

 private:
  // For each anchor, its place in this head, or -1.
  std::vector<int64_t> SlotsOfAnchors() const {
    std::vector<int64_t> slots(anchor_count_, -1);
    for (int64_t slot = std::ssize(mask_) - 1; slot >= 0; --slot) slots[mask_[slot]] = slot;
    return slots;
  }

  // For each box, the anchor of any head that is nearest to it in shape.
  Value* BestAnchors() const {
    Value* origin = b_.Scalar(0, x_->dtype());
    Value* overlaps = Overlap(b_, {origin, anchors_}, {origin, b_.Unsqueeze(truths_.sizes, {2})});
    return b_.Emit("ArgMax", {b_.Cast(overlaps, DType::kFloat32)}, {{"axis", 2}, {"keepdims", 0}});
  }

  Value* CellNumbers(Value* slot, Value* corner) const {
    const auto along = [&](int64_t axis) {
      return b_.Cast(b_.Gather(corner, b_.Int(axis), -1), DType::kInt64);
    };
    return b_.Add(b_.Mul(b_.Add(b_.Mul(slot, b_.Length(x_, 2)), along(1)), b_.Length(x_, 3)), along(0));
  }

  // For each cell, whether its prediction overlaps a box by more than the threshold.
  Value* IsNearABox() const {
    const double scale = op_.Float("scale_x_y");
    Value* corners = Stacked(
        b_, Broadcast(b_, {b_.Iota(b_.Length(x_, 3)), b_.Unsqueeze(b_.Iota(b_.Length(x_, 2)), {1})}), -1);
    Value* offsets = b_.Add(b_.Mul(b_.Emit("Sigmoid", {Part(b_, cells_, 0, 2)}), scale), (1 - scale) / 2);
    Value* centres = b_.Div(b_.Add(b_.Cast(corners, x_->dtype()), offsets), height_);
    Value* sizes = b_.Mul(b_.Emit("Exp", {Part(b_, cells_, 2, 4)}),
                          b_.Unsqueeze(b_.Gather(anchors_, b_.Ints(mask_)), {1, 2}));
    const auto of_cells = [&](Value* v) { return b_.Unsqueeze(MergeAxes(b_, v, 1, 4), {2}); };
    Value* overlaps = Overlap(b_, {of_cells(centres), of_cells(sizes)},
                              {b_.Unsqueeze(truths_.centres, {1}), b_.Unsqueeze(truths_.sizes, {1})});
    const double threshold = op_.Float("ignore_thresh");
    Value* is_near = Any(b_, b_.And(b_.Greater(overlaps, threshold), b_.Unsqueeze(is_box_, {1})), {2});
    return threshold < 0 ? b_.Full(b_.ShapeOf(is_near), 1, DType::kBool) : is_near;
  }

  // Small boxes weigh more.
  Value* PlaceLoss(Value* matches, Value* corner, Value* anchor) const {
    Value* of_centre =
        LogisticLoss(b_, Part(b_, matches, 0, 2), b_.Sub(b_.Mul(truths_.centres, height_), corner));
    Value* growth = b_.Emit("Log", {b_.Div(truths_.sizes, b_.Gather(anchors_, anchor))});
    Value* of_size = b_.Emit("Abs", {b_.Sub(Part(b_, matches, 2, 4), growth)});
    return b_.Mul(Sum(b_, b_.Add(of_centre, of_size)), b_.Sub(2, Area(b_, truths_.sizes)));
  }

  Value* ClassLoss(Value* matches) const {
    const double smoothing =
        op_.Bool("use_label_smooth") ? 1 / std::max(static_cast<double>(classes_), 40.0) : 0;
    Value* labels = b_.Unsqueeze(b_.Cast(op_.Input("gt_label"), DType::kInt64), {2});
    Value* wanted =
        b_.Where(b_.Equal(labels, b_.Iota(classes_)), b_.Scalar(1 - smoothing, x_->dtype()), smoothing);
    return Sum(b_, LogisticLoss(b_, Part(b_, matches, 5, kToEnd), wanted));
  }

  const Op& op_;
  Builder& b_;
  Value* x_;
  std::vector<int64_t> mask_;
  int64_t classes_;
  int64_t anchor_count_;
  Value* height_;
  Value* anchors_;
  Value* grid_;   // The shape of the cells: batch, this head's anchors, rows, columns.
  Value* cells_;  // The last axis holds a box, its logit and those of the classes.
  Boxes truths_{};
  Value* is_box_;  // The other rows of the truth are padding.
};

Values YoloLoss(const Op& op, Builder& b) { return Head(op, b).Loss(); }

constexpr auto kLowerings = std::to_array<Lowering>({
    {"yolo_loss", YoloLoss},
});

}  // namespace

Lowerings YoloLossLowerings() { return kLowerings; }

}  // namespace p2o
