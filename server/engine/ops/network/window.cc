#include "engine/ops/network/window.h"

#include <algorithm>
#include <functional>

#include "engine/graph/windows.h"

namespace p2o {
namespace {

// SAME gives ceil(length / stride) outputs, and puts an odd element of padding at the end.
void PadSame(Window& window, const Value* x) {
  for (size_t i = 0; i < window.kernel.size(); ++i) {
    const Dim length = x->dim(2 + static_cast<int64_t>(i));
    const int64_t stride = window.strides[i];
    window.pads_at_run_time |= !length.is_number() && stride > 1 && window.kernel[i] > 1;
    const int64_t last_step =
        length.is_number() ? (length.value() % stride + stride - 1) % stride + 1 : stride;
    const int64_t total = std::max<int64_t>(window.kernel[i] - last_step, 0);
    window.before[i] = total / 2;
    window.after[i] = total - total / 2;
  }
  if (!window.pads_at_run_time) return;
  std::ranges::fill(window.before, 0);
  std::ranges::fill(window.after, 0);
}

}  // namespace

Attributes Window::ToAttributes() const {
  std::vector<int64_t> pads = before;
  pads.append_range(after);
  return {{"kernel_shape", kernel},
          {"strides", strides},
          pads_at_run_time ? Attribute("auto_pad", "SAME_UPPER") : Attribute("pads", pads)};
}

std::vector<int64_t> Window::Extents() const {
  std::vector<int64_t> extents = kernel;
  for (size_t i = 0; i < extents.size(); ++i) extents[i] = (kernel[i] - 1) * dilations[i] + 1;
  return extents;
}

int64_t Window::Overhang(size_t axis, Dim length) const {
  if (pads_at_run_time) return 0;
  const WindowAxis geometry{Extents()[axis], strides[axis], before[axis] + after[axis]};
  return length.is_number() ? geometry.Overhang(length.value()) : geometry.Overhang();
}

void RequireWithin(const std::vector<int64_t>& list, std::string_view name, size_t count, int64_t least) {
  if (list.size() != count ||
      std::ranges::any_of(list, [&](int64_t n) { return n < least || n > INT32_MAX; })) {
    throw MalformedGraph(Format("{} = {} does not fit {} spatial axes", name, ToString(list), count));
  }
}

Window ReadWindow(const Op& op, const Value* x, std::vector<int64_t> kernel) {
  const auto axes = static_cast<size_t>(std::max<int64_t>(x->rank() - 2, 1));
  Window window{std::move(kernel), op.Ints("strides"), op.Ints("dilations"), std::vector<int64_t>(axes),
                std::vector<int64_t>(axes)};
  const std::string_view algorithm = op.Choice("padding_algorithm", {"EXPLICIT", "SAME", "VALID"});
  // Paddle drops the dilation under SAME.
  if (window.dilations.empty() || algorithm == "SAME") window.dilations.assign(axes, 1);
  RequireWithin(window.kernel, "the kernel", axes, 1);
  RequireWithin(window.strides, "strides", axes, 1);
  RequireWithin(window.dilations, "dilations", axes, 1);
  const std::vector<int64_t> paddings = op.Ints("paddings");
  if (algorithm == "SAME") PadSame(window, x);
  if (algorithm != "EXPLICIT") return window;
  // One amount for each axis, or a pair.
  const size_t width = paddings.size() == axes ? 1 : 2;
  RequireWithin(paddings, "paddings", width * axes, 0);
  for (size_t i = 0; i < axes; ++i) {
    window.before[i] = paddings[width * i];
    window.after[i] = paddings[width * i + width - 1];
  }
  return window;
}

Value* PadSpatial(Builder& b, Value* x, const IntList& before, const IntList& after, double fill) {
  Value* none = b.Ints({0, 0});
  return b.Emit("Pad",
                {x, b.Concat({none, b.Ints(before), none, b.Ints(after)}), b.Scalar(fill, x->dtype())});
}

std::pair<Value*, Value*> Padding(Builder& b, Value* x, const Window& window) {
  if (!window.pads_at_run_time) return {b.Ints(window.before), b.Ints(window.after)};
  Value* strides = b.Ints(window.strides);
  Value* last_step = b.Add(b.Emit("Mod", {b.Sub(b.ShapeOf(x, 2, kToEnd), 1), strides}), 1);
  Value* total = b.Max(b.Sub(b.Ints(window.kernel), last_step), 0);
  Value* before = b.Div(total, 2);
  return {before, b.Sub(total, before)};
}

void PadShortAxes(Window& window, const Value* x) {
  for (size_t i = 0; i < window.kernel.size(); ++i) {
    const Dim length = x->dim(2 + static_cast<int64_t>(i));
    if (length.is_number()) window.after[i] += window.Overhang(i, length);
  }
}

Value* WindowStarts(Builder& b, Value* x, const Window& window, int64_t axis) {
  const int64_t margin = window.before[axis] + window.after[axis] - window.Extents()[axis];
  Value* count = b.Add(b.Div(b.Add(b.Length(x, 2 + axis), margin), window.strides[axis]), 1);
  return b.Mul(b.Iota(count), window.strides[axis]);
}

Value* CoveredLengths(Builder& b, Value* x, const Window& window) {
  return b.Add(b.Mul(b.Sub(b.ShapeOf(x, 2, kToEnd), 1), b.Ints(window.strides)), b.Ints(window.Extents()));
}

bool FitsAutoPad(const Window& window) {
  return std::ranges::equal(window.kernel, window.strides, std::greater_equal());
}

}  // namespace p2o
