// Maxima with their positions, and the way back. A position counts the elements of one channel, row by row.

#include "engine/ops/network/families.h"
#include "engine/ops/network/pool_window.h"
#include "engine/ops/network/spans.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

Values WithInt32Indices(Builder& b, const Values& results) {
  return {results.at(0), b.Cast(results.at(1), DType::kInt32)};
}

Values MaxPool(const Op& op, Builder& b, Value* x, const Attributes& attributes) {
  if (!op.IsResultUsed(1)) return b.Emit("MaxPool", {x}, attributes);
  const Values results = b.EmitMany("MaxPool", {x}, attributes, 2);
  // ONNX's positions count through all images and channels.
  Value* area = b.Reduce("ReduceProd", b.ShapeOf(x, 2, kToEnd), {0}, true);
  return WithInt32Indices(b, {results[0], b.Emit("Mod", {results[1], area})});
}

Values MaxOfUnevenWindows(const Op& op, Builder& b, Value* x, const std::vector<Spans>& spans) {
  if (op.IsResultUsed(1)) return WithInt32Indices(b, MaxOfSpans(b, x, SpatialIndices(b, x), spans));
  for (int64_t axis = 2; axis < x->rank(); ++axis) x = PoolSpans(b, x, axis, spans.at(axis - 2), true);
  return x;
}

Values AdaptiveMax(const Op& op, Builder& b, Value* x, const std::vector<int64_t>& size) {
  RequireWithin(size, "the size", x->rank() - 2, 1);
  if (!op.IsResultUsed(1) && std::ranges::count(size, 1) == std::ssize(size))
    return b.Reduce("ReduceMax", x, Indices(2, x->rank()), true);
  if (const auto kernel = EvenKernel(x, size))
    return MaxPool(op, b, x, {{"kernel_shape", *kernel}, {"strides", *kernel}});
  std::vector<Spans> spans;
  for (int64_t axis = 2; axis < x->rank(); ++axis)
    spans.push_back(AdaptiveSpans(b, b.Length(x, axis), b.Int(size[axis - 2])));
  return MaxOfUnevenWindows(op, b, x, spans);
}

// A window that holds only padding has the position -1.
Values MaxOfPadded(Builder& b, Value* x, Window window) {
  std::vector<Spans> spans;
  for (int64_t axis = 2; axis < x->rank(); ++axis) {
    const int64_t kernel = window.kernel[axis - 2];
    Value* starts = b.Unsqueeze(WindowStarts(b, x, window, axis - 2), {1});
    spans.push_back({starts, b.Add(starts, kernel), b.Int(kernel)});
    window.after[axis - 2] += window.Overhang(axis - 2, x->dim(axis));
  }
  Value* padded = PadSpatial(b, x, window.before, window.after, kEmptyMaximum);
  Value* indices = PadSpatial(b, SpatialIndices(b, x), window.before, window.after, -1);
  return WithInt32Indices(b, MaxOfSpans(b, padded, indices, spans));
}

Values MaxPoolWithIndex(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  if (x->rank() < 3) throw MalformedGraph(Format("{} cannot be pooled", ToString(x->type)));
  const bool is_global = op.Bool("global_pooling");
  if (op.Bool("adaptive") || is_global) {
    op.Ignore(
        {"kernel_size", "strides", "paddings", "ceil_mode"});  // The windows follow from the sizes alone.
    // Both flags together make the result as large as the input.
    if (is_global && op.Bool("adaptive"))
      return WithInt32Indices(b, {x, b.Expand(SpatialIndices(b, x), b.ShapeOf(x))});
    return AdaptiveMax(op, b, x, is_global ? std::vector<int64_t>(x->rank() - 2, 1) : op.Ints("kernel_size"));
  }
  const Window window = ReadPoolWindow(op, x);
  return FitsPoolAttributes(window) ? MaxPool(op, b, x, window.ToAttributes()) : MaxOfPadded(b, x, window);
}

// Paddle's pseudo-random windows, in its own single-precision steps. A kernel of 0 makes them disjoint.
Spans FractionalSpans(Builder& b, Value* length, int64_t count, int64_t kernel, double random) {
  const auto real = [&](Value* integer) { return b.Cast(integer, DType::kFloat32); };
  const auto whole = [&](Value* number) { return b.Cast(number, DType::kInt64); };
  if (kernel > 0 && count == 1)
    return {b.Reshape(b.Int(0), {1, 1}), b.Reshape(b.Int(kernel), {1, 1}), b.Int(kernel)};
  Value* step = b.Div(real(b.Sub(length, kernel)), kernel > 0 ? count - 1 : count);
  Value* base = b.Div(length, count);
  Value* shift = b.Scalar(random, DType::kFloat32);
  if (kernel == 0) {
    shift = b.Mul(shift, b.Min(b.Sub(b.Div(real(b.Add(base, 2)), step), 1),
                               b.Sub(b.Div(real(b.Sub(b.Add(length, 1), base)), step), count - 1)));
  }
  const auto edge = [&](Value* index) {
    return b.Sub(whole(b.Mul(b.Add(real(index), shift), step)), whole(b.Mul(shift, step)));
  };
  Value* windows = b.Unsqueeze(b.Iota(count), {1});
  Value* starts = edge(windows);
  Value* ends = kernel > 0 ? b.Add(starts, kernel) : edge(b.Add(windows, 1));
  return {starts, b.Min(ends, length), kernel > 0 ? b.Int(kernel) : b.Add(base, 2)};
}

Values FractionalMaxPool(const Op& op, Builder& b) {
  op.Ignore({"return_mask"});  // The kernel always gives it.
  Value* x = op.Input("x");
  const double random = op.Float("random_u");
  if (random == 0) throw Unsupported("it draws new windows in each run, unless it is given a random_u");
  const std::vector<int64_t> size = op.Ints("output_size");
  const std::vector<int64_t> kernel = op.Ints("kernel_size");
  RequireWithin(size, "output_size", x->rank() - 2, 1);
  RequireWithin(kernel, "kernel_size", size.size(), 0);
  std::vector<Spans> spans;
  for (int64_t axis = 2; axis < x->rank(); ++axis)
    spans.push_back(FractionalSpans(b, b.Length(x, axis), size[axis - 2], kernel[axis - 2], random));
  return MaxOfUnevenWindows(op, b, x, spans);
}

Values Unpool(const Op& op, Builder& b) {
  op.Choice("unpooling_type", {"max"});
  op.Choice("data_format", {"NCHW", "NCDHW"});
  Value* x = op.Input("x");
  Value* size = op.Vector("output_size");
  const std::vector<int64_t> listed = size->AsInts().value_or(std::vector<int64_t>{1});
  if (std::ranges::all_of(listed, [](int64_t length) { return length == 0; })) {
    const Window window = ReadWindow(op, x, op.Ints("ksize"));
    size = b.Sub(CoveredLengths(b, x, window), b.Add(b.Ints(window.before), b.Ints(window.after)));
  } else if (std::ranges::min(listed) <= 0) {
    throw Unsupported("it was saved with free lengths and no output_size");
  }
  op.Ignore({"ksize", "strides", "padding", "paddings"});  // They only give the default size.
  Value* images = b.ShapeOf(x, 0, 2);
  Value* zeros = b.Full(b.Concat({images, b.Reduce("ReduceProd", size, {0}, true)}), 0, x->dtype());
  Value* filled = b.Emit(
      "ScatterElements",
      {zeros, MergeAxes(b, op.Input("indices"), 2, x->rank()), MergeAxes(b, x, 2, x->rank())}, {{"axis", 2}});
  return b.Reshape(filled, b.Concat({images, size}));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fractional_max_pool2d", FractionalMaxPool},
    {"fractional_max_pool3d", FractionalMaxPool},
    {"max_pool2d_with_index", MaxPoolWithIndex},
    {"max_pool3d_with_index", MaxPoolWithIndex},
    {"unpool", Unpool},
    {"unpool3d", Unpool},
});

}  // namespace

Lowerings IndexedPoolingLowerings() { return kLowerings; }

}  // namespace p2o
