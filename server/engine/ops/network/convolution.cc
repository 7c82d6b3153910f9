#include "engine/base/checked_math.h"
#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"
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

Values Conv(const Op& op, Builder& b) {
  Value* filter = op.Input("filter");
  return InChannelsFirst(op, b, op.Input("input"), [&](Value* x) {
    Window window = ReadWindow(op, x, KernelOf(filter));
    if (window.pads_at_run_time && !FitsAutoPad(window)) {
      const auto [before, after] = SamePadding(b, x, window);
      x = PadSpatial(b, x, before, after, 0);
      window.pads_at_run_time = false;
    }
    return b.Emit("Conv", {x, filter}, ConvAttributes(op, window));
  });
}

// What must be added at the end of each axis to reach `size`.
std::vector<int64_t> OutputPadding(const Value* x, const Window& window, const std::vector<int64_t>& size) {
  std::vector<int64_t> padding;
  for (size_t i = 0; i < window.kernel.size(); ++i) {
    const int64_t spread = CheckedMul(x->FixedDim(2 + static_cast<int64_t>(i)) - 1, window.strides[i]);
    const int64_t extent =
        window.dilations[i] * (window.kernel[i] - 1) + 1 - window.before[i] - window.after[i];
    padding.push_back(CheckedAdd(size.at(i), -CheckedAdd(spread, extent)));
  }
  return padding;
}

Values ConvTranspose(const Op& op, Builder& b) {
  Value* filter = op.Input("filter");
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    const Window window = ReadWindow(op, x, KernelOf(filter));
    if (window.pads_at_run_time) throw Unsupported("SAME padding with a stride needs fixed lengths");
    std::vector<int64_t> padding = op.Ints("output_padding");
    if (const auto size = op.Ints("output_size"); !size.empty()) padding = OutputPadding(x, window, size);
    Attributes attributes = ConvAttributes(op, window);
    if (!padding.empty()) attributes.emplace_back("output_padding", padding);
    return b.Emit("ConvTranspose", {x, filter}, attributes);
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"conv2d", Conv},
    {"conv2d_transpose", ConvTranspose},
    {"depthwise_conv2d", Conv},
});

}  // namespace

Lowerings ConvolutionLowerings() { return kLowerings; }

}  // namespace p2o
