#include "engine/decompose/deformable_convolution.h"

#include <array>

#include "engine/ops/reshaping.h"

// A "plane" is the channels of one image that share their offsets.

namespace p2o {
namespace {

// Where the taps fall along one axis of the padded input. All are [planes, taps, output H, output W].
struct Taps {
  Value* before;                 // The whole position at or before each.
  std::array<Value*, 2> shares;  // Of that position, and of the next.
};

// A tap outside the input is moved to the zeros around it: one before, and two after.
constexpr int64_t kBorder = 3;

Taps PlaceTaps(const Node& node, Builder& b, Value* offsets, int64_t axis) {
  const DType dtype = offsets->dtype();
  Value* filter = node.input(1);
  Value* taps = b.Iota(b.Mul(b.Length(filter, 2), b.Length(filter, 3)));
  Value* in_kernel =
      axis == 0 ? b.Div(taps, b.Length(filter, 3)) : b.Emit("Mod", {taps, b.Length(filter, 3)});
  Value* from_window = b.Sub(b.Mul(in_kernel, node.Ints("dilations").at(axis)), node.Ints("pads").at(axis));
  Value* windows = b.Mul(b.Iota(b.Length(offsets, 2 + axis)), node.Ints("strides").at(axis));
  windows = b.Unsqueeze(windows, {1 - axis});
  Value* regular = b.Cast(b.Add(b.Unsqueeze(from_window, {1, 2}), windows), dtype);
  Value* moved = b.Add(b.Slice(offsets, {1}, {axis}, {kToEnd}, {2}), regular);
  Value* position = b.Clip(moved, -1, b.Length(node.input(0), 2 + axis));
  Value* whole = b.Emit("Floor", {position});
  Value* fraction = b.Sub(position, whole);
  return {b.Add(b.Cast(whole, DType::kInt64), 1), {b.Sub(1, fraction), fraction}};
}

// [N, groups * C, H, W] as [N * groups, C, H, W].
Value* AsPlanes(Builder& b, Value* x, int64_t groups) {
  if (groups == 1) return x;
  return b.Reshape(x, b.Concat({b.Ints({-1}), b.Div(b.Length(x, 1), groups), b.ShapeOf(x, 2, 4)}));
}

// Gives [planes, taps, output H, output W, channels]. With channels last, each lookup copies one run of
// memory.
Value* SampleTaps(const Node& node, Builder& b, int64_t groups) {
  Value* planes = AsPlanes(b, node.input(0), groups);
  Value* offsets = AsPlanes(b, node.input(2), groups);
  Taps down = PlaceTaps(node, b, offsets, 0);
  const Taps across = PlaceTaps(node, b, offsets, 1);
  if (Value* mask = node.input(4)) {
    mask = AsPlanes(b, mask, groups);
    for (Value*& share : down.shares) share = b.Mul(share, mask);
  }
  Value* padded =
      b.Emit("Pad", {b.MoveAxis(planes, 1, 3), b.Ints({0, 1, 1, 0, 0, kBorder - 1, kBorder - 1, 0})});
  Value* pixels = AsMatrix(b, padded, 3);
  Value* height = b.Add(b.Length(planes, 2), kBorder);
  Value* width = b.Add(b.Length(planes, 3), kBorder);
  Value* first_rows = b.Unsqueeze(b.Mul(b.Iota(b.Length(planes, 0)), height), {1, 2, 3});
  Value* corner = b.Add(b.Mul(b.Add(down.before, first_rows), width), across.before);
  Value* sum = nullptr;
  for (const int row : {0, 1}) {
    for (const int column : {0, 1}) {
      Value* neighbours = b.Gather(pixels, b.Add(corner, b.Add(b.Mul(width, row), column)));
      Value* part = b.Mul(neighbours, b.Unsqueeze(b.Mul(down.shares.at(row), across.shares.at(column)), {4}));
      sum = sum ? b.Add(sum, part) : part;
    }
  }
  return sum;
}

}  // namespace

Values DeformConvByGathering(const Node& node, Builder& b) {
  const int64_t groups = node.Int("group", 1);
  Value* filter = b.Unsqueeze(AsMatrix(b, node.input(1), 1), {2, 3});
  Value* samples = b.MoveAxis(SampleTaps(node, b, node.Int("offset_group", 1)), 4, 1);
  Value* columns =
      b.Reshape(samples, b.Concat({b.Length(node.input(0), 0), b.Mul(b.Length(filter, 1), groups),
                                   b.ShapeOf(node.input(2), 2, 4)}));
  Value* y = b.Emit("Conv", {columns, filter, node.input(3)}, {{"group", groups}, {"kernel_shape", {1, 1}}});
  y->type = node.output()->type;
  return y;
}

}  // namespace p2o
