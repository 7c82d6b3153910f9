#include <functional>

#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"
#include "engine/ops/network/post_operations.h"
#include "engine/ops/network/window.h"

namespace p2o {
namespace {

std::vector<int64_t> KernelOf(const Value* filter) {
  std::vector<int64_t> kernel;
  for (int64_t axis = 2; axis < filter->rank(); ++axis) kernel.push_back(filter->FixedDim(axis));
  return kernel;
}

Attributes ConvAttributes(const Op& op, const Window& window) {
  Attributes attributes = window.ToAttributes();
  attributes.emplace_back("dilations", window.dilations);
  attributes.emplace_back("group", op.Int("groups"));
  return attributes;
}

// Makes room for the one window that Paddle takes of an axis that is less than a stride too short for it.
Value* PaddedToKernel(Builder& b, Value* x, Value* filter, const Window& window) {
  Value* extents = b.Add(b.Mul(b.Sub(b.ShapeOf(filter, 2, kToEnd), 1), b.Ints(window.dilations)), 1);
  Value* lengths = b.Add(b.ShapeOf(x, 2, kToEnd), b.Add(b.Ints(window.before), b.Ints(window.after)));
  Value* extra = b.Where(b.Less(lengths, extents), b.Sub(b.Ints(window.strides), 1), 0);
  return PadSpatial(b, x, std::vector<int64_t>(window.strides.size()), extra, 0);
}

// A filter that is itself computed, as in a tracker's cross-correlation, may have free lengths.
Value* ConvWithFreeKernel(const Op& op, Builder& b, Value* x, Value* filter, Value* bias) {
  op.Choice("padding_algorithm", {"EXPLICIT", "VALID"});
  const Window window = ReadWindow(op, x, std::vector<int64_t>(filter->rank() - 2, 1));
  if (std::ranges::max(window.strides) > 1) x = PaddedToKernel(b, x, filter, window);
  Attributes attributes = ConvAttributes(op, window);
  std::erase_if(attributes, [](const Attribute& attribute) { return attribute.name == "kernel_shape"; });
  Value* y = b.Emit("Conv", {x, filter, bias}, attributes);
  // ONNX infers not even the rank.
  if (!y->type.shape) y->type.shape = b.model().symbols().FromDeclared(std::vector<int64_t>(x->rank(), -1));
  return y;
}

Value* Convolve(const Op& op, Builder& b, Value* bias) {
  Value* filter = op.Input("filter");
  return InChannelsFirst(op, b, op.Input("input"), [&](Value* x) {
    if (filter->rank() > 2 && !AsNumbers(std::span(filter->shape()).subspan(2)))
      return ConvWithFreeKernel(op, b, x, filter, bias);
    Window window = ReadWindow(op, x, KernelOf(filter));
    if (window.pads_at_run_time && !FitsAutoPad(window)) {
      const auto [before, after] = Padding(b, x, window);
      x = PadSpatial(b, x, before, after, 0);
      window.pads_at_run_time = false;
    }
    PadShortAxes(window, x);
    return b.Emit("Conv", {x, filter, bias}, ConvAttributes(op, window));
  });
}

// oneDNN's kernel adds a bias and a residual, and then applies an activation.
Values FusedConv(const Op& op, Builder& b) {
  Value* bias = op.OptionalInput("bias");
  Value* y = Convolve(op, b, bias ? b.AsVector(bias) : nullptr);
  if (op.Bool("fuse_residual_connection", false)) y = b.Add(y, op.Input("residual_data"));
  return FusedActivation(op, b, y);
}

Values Conv(const Op& op, Builder& b) {
  return UsesOneDnn(op) ? FusedConv(op, b) : Values(Convolve(op, b, nullptr));
}

// Only oneDNN's kernel adds a bias.
Values ConvTranspose(const Op& op, Builder& b) {
  Value* bias = UsesOneDnn(op) && op.IsTensor("bias") ? b.AsVector(op.Input("bias")) : nullptr;
  Value* filter = op.Input("filter");
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    Window window = ReadWindow(op, x, KernelOf(filter));
    const auto emit = [&](const std::vector<int64_t>& output_padding) {
      Attributes attributes = ConvAttributes(op, window);
      if (std::ranges::any_of(output_padding, std::identity()))
        attributes.emplace_back("output_padding", output_padding);
      return b.Emit("ConvTranspose", {x, filter, bias}, attributes);
    };
    const std::vector<int64_t> output_padding = op.Ints("output_padding");
    Value* size = op.Vector("output_size");
    const bool has_size = size->fixed_size() != 0;
    if (!has_size && !window.pads_at_run_time) return emit(output_padding);

    const auto [before, after] = Padding(b, x, window);
    Value* least = b.Sub(CoveredLengths(b, x, window), b.Add(before, after));
    if (!has_size) size = output_padding.empty() ? least : b.Add(least, b.Ints(output_padding));
    if (const auto extra = b.Sub(size, least)->AsInts()) return emit(*extra);
    // The padding is known only at run time, so the result is cut from the largest that it can be.
    std::vector<int64_t> most = window.strides;
    for (int64_t& extra : most) --extra;
    window.pads_at_run_time = false;
    window.before = window.after = std::vector<int64_t>(most.size());
    return b.Slice(emit(most), Indices(2, x->rank()), before, b.Add(before, size));
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"conv2d", Conv},
    {"conv2d_transpose", ConvTranspose},
    {"conv3d", Conv},
    {"conv3d_transpose", ConvTranspose},
    {"depthwise_conv2d", Conv},
    {"depthwise_conv2d_transpose", ConvTranspose},
    {"legacy.fused_conv", FusedConv},
});

}  // namespace

Lowerings ConvolutionLowerings() { return kLowerings; }

}  // namespace p2o
