// Moving elements between channels and pixels.

#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

int64_t Factor(const Op& op, std::string_view name) {
  const int64_t factor = op.Int(name);
  if (factor <= 0 || factor > INT32_MAX) throw MalformedGraph(Format("its {} is {}", name, factor));
  return factor;
}

Values PixelShuffle(const Op& op, Builder& b) {
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    return b.Emit("DepthToSpace", {x}, {{"blocksize", Factor(op, "upscale_factor")}, {"mode", "CRD"}});
  });
}

// ONNX's SpaceToDepth orders the channels in the other way.
Values PixelUnshuffle(const Op& op, Builder& b) {
  Value* factor = b.Ints({Factor(op, "downscale_factor")});
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    Value* blocks = b.Reshape(x, b.Concat({b.Ints({0, 0}), b.Div(b.Length(x, 2), factor), factor,
                                           b.Div(b.Length(x, 3), factor), factor}));
    return MergeAxes(b, b.Transpose(blocks, {0, 1, 3, 5, 2, 4}), 1, 4);
  });
}

Values ChannelShuffle(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* groups = b.Ints({Factor(op, op.Has("group") ? "group" : "groups")});
  const int64_t axis = x->Axis(IsChannelsLast(op) ? -1 : 1);
  Value* grouped = b.Reshape(x, b.Concat({b.Ints(std::vector<int64_t>(axis, 0)), groups,
                                          b.Div(b.Length(x, axis), groups), b.ShapeOf(x, axis + 1, kToEnd)}));
  return b.Reshape(b.MoveAxis(grouped, axis, axis + 1), b.ShapeOf(x));
}

// Darknet's "reorg": the elements move from depth to space, and only the shape says otherwise.
Values SpaceToDepth(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t block = Factor(op, "blocksize");
  Value* shape =
      b.Concat({b.Length(x, 0), b.Mul(b.Length(x, 1), block * block), b.Div(b.ShapeOf(x, 2, 4), block)});
  return b.Reshape(b.Emit("DepthToSpace", {x}, {{"blocksize", block}}), shape);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"channel_shuffle", ChannelShuffle},
    {"legacy.space_to_depth", SpaceToDepth},
    {"pixel_shuffle", PixelShuffle},
    {"pixel_unshuffle", PixelUnshuffle},
    {"shuffle_channel", ChannelShuffle},
});

}  // namespace

Lowerings ShufflingLowerings() { return kLowerings; }

}  // namespace p2o
