#include <functional>
#include <limits>

#include "engine/base/checked_math.h"
#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"
#include "engine/ops/network/pool_window.h"
#include "engine/ops/network/spans.h"
#include "engine/ops/network/widening.h"

namespace p2o {
namespace {

Value* GlobalPool(Builder& b, Value* x, bool is_max) {
  // A runtime pools globally only in float32.
  if (x->dtype() == DType::kFloat64)
    return b.Reduce(is_max ? "ReduceMax" : "ReduceMean", x, Indices(2, x->rank()), true);
  return b.Emit(is_max ? "GlobalMaxPool" : "GlobalAveragePool", {x});
}

Value* AdaptiveAverage(Builder& b, Value* x, Value* size) {
  const int64_t axes = x->rank() - 2;
  if (const auto counts = size->AsInts()) {
    RequireWithin(*counts, "the size", axes, 1);
    if (std::ranges::count(*counts, 1) == axes) return GlobalPool(b, x, false);
    if (const auto kernel = EvenKernel(x, *counts))
      return b.Emit("AveragePool", {x}, {{"kernel_shape", *kernel}, {"strides", *kernel}});
  }
  for (int64_t axis = 2; axis < x->rank(); ++axis) {
    Value* count = b.Gather(size, b.Ints({axis - 2}));
    if (count->elements && count->elements->front() == x->dim(axis)) continue;
    x = count->AsReal() == 1 ? b.Reduce("ReduceMean", x, {axis}, true)
                             : PoolSpans(b, x, axis, AdaptiveSpans(b, b.Length(x, axis), count), false);
  }
  return x;
}

// Paddle's kernel does not adapt a maximum. It takes the size both as the kernel and as the number of
// windows.
Value* UnadaptedMax(const Op& op, Builder& b, Value* x) {
  const std::vector<int64_t> size = op.Ints("kernel_size");
  const std::vector<int64_t> strides = op.Ints("strides");
  RequireWithin(size, "the size", x->rank() - 2, 1);
  RequireWithin(strides, "strides", size.size(), 1);
  const std::vector<int64_t> zeros(size.size());
  Value* reach = b.Add(b.Mul(b.Sub(b.Ints(size), 1), b.Ints(strides)), b.Ints(size));
  Value* covered =
      b.Slice(PadSpatial(b, x, zeros, reach, kEmptyMaximum), Indices(2, x->rank()), zeros, reach);
  return b.Emit("MaxPool", {covered}, {{"kernel_shape", size}, {"strides", strides}});
}

// Paddle still takes one window of a padded axis that falls short of the kernel by less than a stride.
bool MayFallShort(const Value* x, const Window& window) {
  return std::ranges::any_of(Indices(0, std::ssize(window.kernel)), [&](int64_t i) {
    return !x->dim(2 + i).is_number() && window.Overhang(i, x->dim(2 + i)) > 0;
  });
}

// In the next three, the padding is explicit, and so may be whatever ONNX's attributes cannot say.
Value* MaxPadded(Builder& b, Value* x, const Window& window) {
  const auto [before, after] = Padding(b, x, window);
  return b.Emit("MaxPool", {PadSpatial(b, x, before, after, kEmptyMaximum)},
                {{"kernel_shape", window.kernel}, {"strides", window.strides}});
}

// The product stands between Pad and the pool, which a runtime would fuse into a node that it then
// rejects.
Value* SumPadded(Builder& b, Value* x, const Window& window) {
  auto [before, after] = Padding(b, x, window);
  if (MayFallShort(x, window))
    after = b.Max(after, b.Sub(b.Ints(window.kernel), b.Add(b.ShapeOf(x, 2, kToEnd), before)));
  const int64_t area = CheckedProduct(window.kernel);
  Value* scaled = b.Mul(PadSpatial(b, x, before, after, 0), area);
  if (area == 1)
    return b.Slice(scaled, Indices(2, x->rank()), std::vector<int64_t>(window.kernel.size(), 0),
                   std::vector<int64_t>(window.kernel.size(), kToEnd), window.strides);
  return b.Emit("AveragePool", {scaled}, {{"kernel_shape", window.kernel}, {"strides", window.strides}});
}

// Without `exclusive`, Paddle counts as much padding at the end as at the start. A window beyond the end has
// a count of zero or less, and so gives NaN or zero.
Value* AveragePadded(Builder& b, Value* x, const Window& window, bool exclusive) {
  Value* sums = SumPadded(b, Widened(b, x), window);
  Value* before = Padding(b, x, window).first;
  Value* counts = b.Int(1);
  for (int64_t axis = 2; axis < x->rank(); ++axis) {
    Value* padding = b.Gather(before, b.Ints({axis - 2}));
    Value* starts = b.Sub(b.Mul(b.Iota(b.Length(sums, axis)), window.strides[axis - 2]), padding);
    Value* limit = exclusive ? b.Length(x, axis) : b.Add(b.Length(x, axis), padding);
    Value* widths =
        b.Sub(b.Min(b.Add(starts, window.kernel[axis - 2]), limit), exclusive ? b.Max(starts, 0) : starts);
    counts = b.Mul(counts, b.Unsqueeze(widths, Indices(1, x->rank() - axis)));
  }
  return b.Cast(b.Div(sums, b.Cast(counts, sums->dtype())), x->dtype());
}

// Without `exclusive`, Paddle 1 divides by the kernel's area, wherever the window lies.
Value* AverageOfWholeWindow(Builder& b, Value* x, const Window& window) {
  if (!FitsPoolAttributes(window))
    return b.Cast(b.Div(SumPadded(b, Widened(b, x), window), CheckedProduct(window.kernel)), x->dtype());
  Attributes attributes = window.ToAttributes();
  attributes.emplace_back("count_include_pad", 1);
  return b.Emit("AveragePool", {x}, attributes);
}

Value* WindowPool(const Op& op, Builder& b, Value* x, bool is_max) {
  const Window window = ReadPoolWindow(op, x);
  if (op.Bool("counts_whole_window", false) && !op.Bool("exclusive") && !is_max)
    return AverageOfWholeWindow(b, x, window);
  const bool has_no_padding = !window.pads_at_run_time && std::ranges::max(window.before) == 0;
  const bool exclusive = op.Bool("exclusive") || has_no_padding;
  const bool counts_as_onnx = is_max || exclusive ||
                              (!window.pads_at_run_time && !MayFallShort(x, window) &&
                               std::ranges::equal(window.after, window.before, std::less_equal()));
  if (!counts_as_onnx || !FitsPoolAttributes(window))
    return is_max ? MaxPadded(b, x, window) : AveragePadded(b, x, window, exclusive);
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
    op.Ignore({"kernel_size", "strides", "paddings", "padding_algorithm", "ceil_mode", "exclusive",
               "counts_whole_window"});
    // Both flags together make the result as large as the input.
    if (is_global && is_adaptive) {
      if (is_max) throw Unsupported("it is both global and adaptive");
      return x;
    }
    if (is_global) return GlobalPool(b, x, is_max);
    return is_max ? UnadaptedMax(op, b, x) : AdaptiveAverage(b, x, op.Vector("kernel_size"));
  });
}

// Unlike ONNX's LpPool, this takes no absolute values.
Values LpPool(const Op& op, Builder& b) {
  op.Choice("pooling_type", {"lp"});
  op.Ignore({"exclusive"});  // Nothing is counted.
  if (op.Bool("global_pooling") || op.Bool("adaptive")) throw Unsupported("it cannot be global or adaptive");
  const double power = op.Float("norm_type");
  if (power == 0) throw MalformedGraph("its norm_type is 0");
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    if (power == std::numeric_limits<double>::infinity()) return WindowPool(op, b, x, true);
    Value* sums = SumPadded(b, b.Pow(Widened(b, x), power), ReadPoolWindow(op, x));
    return b.Cast(b.Pow(sums, 1 / power), x->dtype());
  });
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"lp_pool2d", LpPool},
    {"pool2d", Pool},
    {"pool3d", Pool},
});

}  // namespace

Lowerings PoolingLowerings() { return kLowerings; }

}  // namespace p2o
