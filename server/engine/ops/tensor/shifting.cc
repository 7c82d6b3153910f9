#include "engine/ops/computed_axis.h"
#include "engine/ops/layout.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// An axis that is named twice is reversed once.
Values Flip(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  if (Value* asked = op.Vector("axis"); !asked->constant && x->rank() > 0) {
    Value* flags = AxisFlags(b, asked, x->rank());
    const auto choose = [&](int64_t flipped, int64_t kept) { return b.Where(flags, b.Int(flipped), kept); };
    return b.Slice(x, Indices(0, x->rank()), choose(-1, 0), choose(kToFront, kToEnd), choose(-1, 1));
  }
  std::vector<int64_t> axes;
  for (const int64_t axis : op.Ints("axis")) {
    if (x->rank() > 0 && !std::ranges::contains(axes, x->Axis(axis))) axes.push_back(x->Axis(axis));
  }
  const std::vector<int64_t> backward(axes.size(), -1);
  return b.Slice(x, axes, backward, std::vector<int64_t>(axes.size(), kToFront), backward);
}

Value* RollAxis(Builder& b, Value* x, int64_t axis, Value* shift) {
  // A negative bound counts from the end, so the remainder may have either sign.
  Value* length = b.Max(b.Length(x, axis), 1);
  Value* cut = b.Sub(b.Mul(b.Div(shift, length), length), shift);
  return b.Concat({b.Slice(x, {axis}, cut, {kToEnd}), b.Slice(x, {axis}, {0}, cut)}, axis);
}

// With no axes, the elements move as one vector.
Values Roll(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* shifts = op.Vector("shifts");
  const std::vector<int64_t> axes = op.Ints("axis");
  if (axes.empty()) return ReshapeExactly(b, RollAxis(b, b.AsVector(x), 0, shifts), b.ShapeOf(x));
  for (int64_t i = 0; i < std::ssize(axes); ++i)
    x = RollAxis(b, x, axes[i], b.Slice(shifts, {0}, {i}, {i + 1}));
  return x;
}

// The first share of the channels comes from the frame before, and the second from the frame after.
Values TemporalShift(const Op& op, Builder& b) {
  const int64_t frames = op.Int("seg_num");
  const double ratio = op.Float("shift_ratio");
  if (frames <= 0) throw MalformedGraph("seg_num must be positive");
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    Value* share = b.Mul(b.Cast(b.Length(x, 1), DType::kFloat32), ratio);
    Value* first = b.Cast(share, DType::kInt64);
    Value* second = b.Cast(b.Mul(share, 2), DType::kInt64);
    Value* clips = b.Reshape(x, b.Concat({b.Ints({-1, frames}), b.ShapeOf(x, 1, kToEnd)}));
    Value* padded = b.Emit("Pad", {clips, b.Ints({0, 1, 0, 0, 0, 0, 1, 0, 0, 0})});
    Value* shifted = b.Concat(
        {b.Slice(padded, {1, 2}, {0, 0}, b.Concat({b.Ints({frames}), first})),
         b.Slice(padded, {1, 2}, b.Concat({b.Ints({2}), first}), b.Concat({b.Ints({kToEnd}), second})),
         b.Slice(clips, {2}, second, {kToEnd})},
        2);
    return b.Reshape(shifted, b.Concat({b.Ints({-1}), b.ShapeOf(x, 1, kToEnd)}));
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"flip", Flip},
    {"reverse", Flip},
    {"roll", Roll},
    {"temporal_shift", TemporalShift},
});

}  // namespace

Lowerings ShiftingLowerings() { return kLowerings; }

}  // namespace p2o
