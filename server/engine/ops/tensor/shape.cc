#include "engine/ops/computed_axis.h"
#include "engine/ops/deciding_inputs.h"
#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/empty_reshape.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

template <DType Result>
Values ShapeOf(const Op& op, Builder& b) {
  return b.Cast(b.ShapeOf(op.Input("input")), Result);
}

Values Numel(const Op& op, Builder& b) { return b.Emit("Size", {op.Input("x")}); }

Values IsEmpty(const Op& op, Builder& b) { return b.Equal(b.Emit("Size", {op.Input("x")}), 0); }

Values Reshape(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* shape = op.Vector("shape");
  return op.Bool("zero_always_copies", false) ? ReshapeWithCopyingZeros(b, x, shape)
                                              : ReshapeWithLiteralZeros(b, x, shape);
}

Values Flatten(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t start = op.Int("start_axis");
  const int64_t stop = op.Int("stop_axis");
  if (x->rank() == 0) return b.AsVector(x);
  if (x->Axis(start) > x->Axis(stop)) throw MalformedGraph("start_axis lies after stop_axis");
  return MergeAxes(b, x, x->Axis(start), x->Axis(stop) + 1);
}

Values FlattenToMatrix(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* matrix = AsMatrix(b, x, op.Int("axis"));
  return x->rank() == 0 ? b.AsVector(x) : matrix;
}

// Paddle declares that every one of the axes goes. The first Reshape fails in a run where one does not.
Value* SqueezeComputedAxes(const Op& op, Builder& b, Value* x, Value* axes) {
  const int64_t rank = x->rank() - axes->FixedDim(0);
  if (rank < 0) throw MalformedGraph(Format("{} has fewer axes than are to be squeezed", ToString(x->type)));
  op.Warn(
      Reason::kRankAssumed,
      Format(
          "the axes to squeeze depend on {}; if one is repeated or its length is not 1, Paddle goes on with "
          "another rank, and this model fails",
          DecidingInputs(b.model()).OfElements(axes)),
      "Give only different axes of length 1.");
  if (rank == 0) return b.Emit("Reshape", {x, b.Ints({})});
  Value* stays = b.Not(b.And(AxisFlags(b, axes, x->rank()), b.Equal(b.ShapeOf(x), 1)));
  return ReshapeExactly(b, x, b.Gather(b.ShapeOf(x), b.Reshape(b.Emit("NonZero", {stays}), {rank})));
}

// An axis whose length is not 1 stays. A free one must be 1, because a rank cannot depend on the run.
Values Squeeze(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  if (Value* axes = op.Vector("axis"); !axes->constant) return SqueezeComputedAxes(op, b, x, axes);
  const std::vector<int64_t> asked = op.Ints("axis");
  if (asked.empty() && !x->fixed_shape()) return b.Emit("Squeeze", {x});
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < x->rank(); ++axis) {
    const bool is_asked =
        asked.empty() || std::ranges::contains(asked, axis) || std::ranges::contains(asked, axis - x->rank());
    if (is_asked && (x->dim(axis) == 1 || x->dim(axis).is_symbol())) axes.push_back(axis);
  }
  return b.Squeeze(x, axes);
}

Value* UnsqueezeComputedAxes(Builder& b, Value* x, Value* axes) {
  for (int64_t i = 0; i < axes->FixedDim(0); ++i) {
    const auto insert = [&](int64_t axis) -> Values { return b.Unsqueeze(x, {axis}); };
    x = OnComputedAxis(b, b.Gather(axes, b.Int(i)), x->rank() + 1, [](int64_t) { return true; }, insert)[0];
  }
  return x;
}

// Paddle inserts the axes one after another, so a later one may shift an earlier one.
Values Unsqueeze(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  if (Value* asked = op.Vector("axis"); !asked->constant) return UnsqueezeComputedAxes(b, x, asked);
  std::vector<int64_t> axes;
  for (const int64_t asked : op.Ints("axis")) {
    const int64_t axis = NormalizeAxis(asked, x->rank() + std::ssize(axes) + 1);
    for (int64_t& earlier : axes) earlier += earlier >= axis ? 1 : 0;
    axes.push_back(axis);
  }
  return b.Unsqueeze(x, axes);
}

Values Transpose(const Op& op, Builder& b) {
  op.Choice("data_format", {"AnyLayout", "NCHW"});  // For another, Paddle first moves the channels.
  return b.Transpose(op.Input("x"), op.Ints("perm"));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"flatten", Flatten},
    {"is_empty", IsEmpty},
    {"legacy.flatten", FlattenToMatrix},
    {"numel", Numel},
    {"reshape", Reshape},
    {"shape64", ShapeOf<DType::kInt64>},
    {"shape", ShapeOf<DType::kInt32>},
    {"squeeze", Squeeze},
    {"transpose", Transpose},
    {"unsqueeze", Unsqueeze},
});

}  // namespace

Lowerings ShapeLowerings() { return kLowerings; }

}  // namespace p2o
