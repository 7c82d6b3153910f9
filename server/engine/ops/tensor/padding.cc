#include "engine/ops/layout.h"
#include "engine/ops/tensor/families.h"

namespace p2o {
namespace {

// `pads` is ONNX's list: the amounts before each axis, then those after. A negative amount crops.
Value* PadWithValue(const Op& op, Builder& b, Value* x, Value* pads) {
  Value* fill = op.Scalar("pad_value", x->dtype());
  return b.Emit("Pad", {x, pads, fill->AsReal() == 0 ? nullptr : fill});
}

Value* PadInMode(const Op& op, Builder& b, Value* x, Value* pads) {
  const std::string_view mode = op.Choice("mode", {"constant", "reflect", "replicate", "edge", "circular"});
  if (mode == "constant") return PadWithValue(op, b, x, pads);
  op.Ignore({"pad_value"});  // These modes repeat elements.
  const char* name = mode == "reflect" ? "reflect" : mode == "circular" ? "wrap" : "edge";
  // Paddle may repeat elements that it crops, so cropping comes last.
  Value* padded = b.Emit("Pad", {x, b.Max(pads, 0)}, {{"mode", name}});
  Value* crops = b.Min(pads, 0);
  return crops->AsInts() == std::vector<int64_t>(2 * x->rank(), 0) ? padded : b.Emit("Pad", {padded, crops});
}

// ONNX's list, from one that has the amounts before and after each spatial axis at `first[i]` and the next.
Value* SpatialPads(const Op& op, Builder& b, const std::vector<int64_t>& first) {
  const int64_t zero = 2 * std::ssize(first);
  const bool is_last = IsChannelsLast(op);
  std::vector<int64_t> order;
  for (const int64_t side : {0, 1}) {
    order.insert(order.end(), is_last ? 1 : 2, zero);
    for (const int64_t position : first) order.push_back(position + side);
    if (is_last) order.push_back(zero);
  }
  return b.Gather(b.Concat({op.Vector("paddings"), b.Ints({0})}), b.Ints(order));
}

// Paddle lists top, bottom, left and right.
Values Pad2d(const Op& op, Builder& b) { return PadInMode(op, b, op.Input("x"), SpatialPads(op, b, {0, 2})); }

// Paddle lists left, right, top, bottom, front and back.
Values Pad3d(const Op& op, Builder& b) {
  return PadInMode(op, b, op.Input("x"), SpatialPads(op, b, {4, 2, 0}));
}

// Paddle lists the amounts before and after each axis.
Values Pad(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* pairs = b.Reshape(op.Vector("paddings"), {x->rank(), 2});
  return PadWithValue(op, b, x, b.AsVector(b.Transpose(pairs, {1, 0})));
}

// Pads the end of each axis of y, up to the shape of x.
Values PadLike(const Op& op, Builder& b) {
  Value* y = op.Input("y");
  Value* missing = b.Sub(b.ShapeOf(op.Input("x")), b.ShapeOf(y));
  return PadWithValue(op, b, y, b.Concat({b.Ints(std::vector<int64_t>(y->rank(), 0)), missing}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"legacy.pad2d", Pad2d},
    {"legacy.pad_constant_like", PadLike},
    {"pad3d", Pad3d},
    {"pad", Pad},
});

}  // namespace

Lowerings PaddingLowerings() { return kLowerings; }

}  // namespace p2o
