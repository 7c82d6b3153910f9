#include <functional>
#include <limits>

#include "engine/base/checked_math.h"
#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"
#include "engine/ops/network/window.h"

namespace p2o {
namespace {

// Output i covers [floor(i * length / size), ceil((i + 1) * length / size)). The windows differ in width, so
// each is gathered at the widest, with its last element repeated.
Value* AdaptAxis(Builder& b, Value* x, int64_t axis, int64_t size, bool is_max) {
  if (x->dim(axis) == size) return x;
  if (size == 1) return b.Reduce(is_max ? "ReduceMax" : "ReduceMean", x, {axis}, true);
  Value* length = b.Length(x, axis);
  Value* scaled = b.Mul(b.Unsqueeze(b.Iota(size), {1}), length);
  Value* starts = b.Div(scaled, size);
  Value* ends = b.Div(b.Add(scaled, b.Add(length, size - 1)), size);
  Value* positions = b.Add(starts, b.Iota(b.Add(b.Div(length, size), 2)));
  Value* inside = b.Less(positions, ends);
  Value* windows = b.Gather(x, b.Where(inside, positions, b.Sub(ends, 1)), axis);
  if (is_max) return b.Reduce("ReduceMax", windows, {axis + 1}, false);
  const int64_t later_axes = x->rank() - axis - 1;
  Value* sums = b.Reduce("ReduceSum", b.Where(b.Unsqueeze(inside, Indices(2, 2 + later_axes)), windows, 0),
                         {axis + 1}, false);
  Value* counts = b.Unsqueeze(b.Squeeze(b.Sub(ends, starts), {1}), Indices(1, 1 + later_axes));
  return b.Div(sums, b.Cast(counts, x->dtype()));
}

Value* GlobalPool(Builder& b, Value* x, bool is_max) {
  return b.Emit(is_max ? "GlobalMaxPool" : "GlobalAveragePool", {x});
}

Value* AdaptivePool(Builder& b, Value* x, const std::vector<int64_t>& sizes, bool is_max) {
  if (std::ssize(sizes) != x->rank() - 2 || std::ranges::any_of(sizes, [](int64_t n) { return n <= 0; })) {
    throw MalformedGraph(Format("{} cannot be pooled to {}", ToString(x->type), ToString(sizes)));
  }
  if (std::ranges::all_of(sizes, [](int64_t size) { return size == 1; })) return GlobalPool(b, x, is_max);
  std::vector<int64_t> kernel;
  for (int64_t i = 0; i < std::ssize(sizes); ++i) {
    const Dim length = x->dim(2 + i);
    if (length.is_number() && length.value() % sizes[i] == 0) kernel.push_back(length.value() / sizes[i]);
  }
  if (kernel.size() == sizes.size()) {
    return b.Emit(is_max ? "MaxPool" : "AveragePool", {x}, {{"kernel_shape", kernel}, {"strides", kernel}});
  }
  for (int64_t i = 0; i < std::ssize(sizes); ++i) x = AdaptAxis(b, x, 2 + i, sizes[i], is_max);
  return x;
}

// Gives the end of each axis the padding that its last window reaches. This stands in for ceil_mode, on which
// Paddle, ONNX and the runtimes all differ, and also covers a kernel that is larger than the input.
void CoverLastWindow(Window& window, const Value* x, bool ceil_mode) {
  for (size_t i = 0; i < window.kernel.size(); ++i) {
    const Dim length = x->dim(2 + static_cast<int64_t>(i));
    const int64_t slack = ceil_mode ? window.strides[i] - 1 : 0;
    if (!length.is_number()) {
      window.after[i] += slack;
      continue;
    }
    const int64_t room = CheckedAdd(length.value(), window.before[i] + window.after[i] - window.kernel[i]);
    const int64_t last_start = CheckedAdd(room, slack) / window.strides[i] * window.strides[i];
    window.after[i] += std::max<int64_t>(last_start - room, 0);
  }
}

// For padding that ONNX's attributes cannot say: it is made explicit, and an average is divided by the share
// of its window that counts. Without `exclusive`, Paddle counts as much padding at the end as at the start.
Value* PoolPadded(Builder& b, Value* x, const Window& window, bool is_max, bool exclusive) {
  const auto [before, after] = window.pads_at_run_time
                                   ? SamePadding(b, x, window)
                                   : std::pair(b.Ints(window.before), b.Ints(window.after));
  const Attributes attributes = {{"kernel_shape", window.kernel}, {"strides", window.strides}};
  if (is_max)
    return b.Emit("MaxPool", {PadSpatial(b, x, before, after, std::numeric_limits<float>::lowest())},
                  attributes);
  Value* ones = b.Full(b.Concat({b.Ints({1, 1}), b.ShapeOf(x, 2, kToEnd)}), 1, x->dtype());
  Value* counted = PadSpatial(b, ones, before, after, 0);
  if (!exclusive) {
    Value* counted_after = b.Min(before, after);
    counted = PadSpatial(b, PadSpatial(b, ones, before, counted_after, 1), b.Sub(before, before),
                         b.Sub(after, counted_after), 0);
  }
  return b.Div(b.Emit("AveragePool", {PadSpatial(b, x, before, after, 0)}, attributes),
               b.Emit("AveragePool", {counted}, attributes));
}

Value* WindowPool(const Op& op, Builder& b, Value* x, bool is_max) {
  Window window = ReadWindow(op, x, op.Ints("kernel_size"));
  const bool exclusive = op.Bool("exclusive");
  const bool ceil_mode = op.Bool("ceil_mode");
  if (!window.pads_at_run_time) {
    CoverLastWindow(window, x, ceil_mode);
  } else if (ceil_mode && !FitsAutoPad(window)) {
    throw Unsupported("ceil_mode with SAME padding and a stride above the kernel needs fixed lengths");
  }
  const auto all = [](const auto& left, auto compare, const auto& right) {
    return std::ranges::equal(left, right, compare);
  };
  const bool counts_as_onnx =
      is_max || exclusive ||
      (!window.pads_at_run_time && all(window.after, std::less_equal(), window.before));
  const bool fits_kernel = window.pads_at_run_time ? FitsAutoPad(window)
                                                   : all(window.before, std::less(), window.kernel) &&
                                                         all(window.after, std::less(), window.kernel);
  if (!counts_as_onnx || !fits_kernel) return PoolPadded(b, x, window, is_max, exclusive);
  Attributes attributes = window.ToAttributes();
  if (!is_max) attributes.emplace_back("count_include_pad", !exclusive);
  return b.Emit(is_max ? "MaxPool" : "AveragePool", {x}, attributes);
}

Values Pool(const Op& op, Builder& b) {
  const bool is_max = op.Choice("pooling_type", {"max", "avg"}) == "max";
  const bool is_global = op.Bool("global_pooling");
  const bool is_adaptive = op.Bool("adaptive");
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    if (!is_global && !is_adaptive) return WindowPool(op, b, x, is_max);
    // The windows follow from the sizes alone.
    op.Ignore({"kernel_size", "strides", "paddings", "padding_algorithm", "ceil_mode", "exclusive"});
    return is_global ? GlobalPool(b, x, is_max) : AdaptivePool(b, x, op.Ints("kernel_size"), is_max);
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"pool2d", Pool},
});

}  // namespace

Lowerings PoolingLowerings() { return kLowerings; }

}  // namespace p2o
