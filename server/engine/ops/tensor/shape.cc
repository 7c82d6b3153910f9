#include <utility>

#include "engine/ops/reshaping.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

template <DType Result>
Values ShapeOf(const Op& op, Builder& b) {
  return b.Cast(b.ShapeOf(op.Input("input")), Result);
}

Values Reshape(const Op& op, Builder& b) { return b.Reshape(op.Input("x"), op.Vector("shape")); }

Values Flatten(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t start = op.Int("start_axis");
  const int64_t stop = op.Int("stop_axis");
  if (x->rank() == 0) return b.AsVector(x);
  if (x->Axis(start) > x->Axis(stop)) throw MalformedGraph("start_axis lies after stop_axis");
  return MergeAxes(b, x, x->Axis(start), x->Axis(stop) + 1);
}

Values FlattenToMatrix(const Op& op, Builder& b) { return AsMatrix(b, op.Input("x"), op.Int("axis")); }

// An axis whose length is not 1 stays.
Values Squeeze(const Op& op, Builder& b) {
  Value* x = op.Input("x");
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

// Paddle inserts the axes one after another, so a later one may shift an earlier one.
Values Unsqueeze(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  std::vector<int64_t> axes;
  for (const int64_t asked : op.Ints("axis")) {
    const int64_t axis = NormalizeAxis(asked, x->rank() + std::ssize(axes) + 1);
    for (int64_t& earlier : axes) earlier += earlier >= axis ? 1 : 0;
    axes.push_back(axis);
  }
  return b.Unsqueeze(x, axes);
}

Values Transpose(const Op& op, Builder& b) {
  op.Ignore({"data_format"});  // A hint for oneDNN.
  return b.Transpose(op.Input("x"), op.Ints("perm"));
}

Values Concat(const Op& op, Builder& b) { return b.Concat(op.Inputs("x"), op.Int("axis")); }

Values Stack(const Op& op, Builder& b) {
  const int64_t axis = op.Int("axis");
  Values parts = op.Inputs("x");
  for (Value*& part : parts) part = b.Unsqueeze(part, {axis});
  return b.Concat(parts, axis);
}

Values Split(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t axis = op.Int("axis");
  Value* sections = op.Vector("sections");
  if (const int64_t parts = op.Int("num", 0); parts > 0) {
    if (std::cmp_not_equal(parts, op.result_count()))
      throw MalformedGraph("num differs from the number of results");
    return b.SplitEvenly(x, axis, parts);
  }
  // One section may be -1, for what the others leave.
  Value* is_rest = b.Less(sections, 0);
  if (is_rest->AsInts() != std::vector<int64_t>(sections->FixedDim(0), 0)) {
    Value* taken = b.Int(1);
    for (Value* section : b.SplitEvenly(sections, 0, sections->FixedDim(0))) taken = b.Add(taken, section);
    sections = b.Where(is_rest, b.Sub(b.Length(x, axis), taken), sections);
  }
  return b.Split(x, axis, sections);
}

// Paddle keeps a length with -1, and ONNX with 1.
Values Expand(const Op& op, Builder& b) {
  Value* shape = op.Vector("shape");
  return b.Expand(op.Input("x"), b.Where(b.Less(shape, 0), 1, shape));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"concat", Concat},
    {"expand", Expand},
    {"flatten", Flatten},
    {"legacy.flatten", FlattenToMatrix},
    {"reshape", Reshape},
    {"shape", ShapeOf<DType::kInt32>},
    {"shape64", ShapeOf<DType::kInt64>},
    {"split", Split},
    {"split_with_num", Split},
    {"squeeze", Squeeze},
    {"stack", Stack},
    {"transpose", Transpose},
    {"unsqueeze", Unsqueeze},
});

}  // namespace

Lowerings ShapeLowerings() { return kLowerings; }

}  // namespace p2o
