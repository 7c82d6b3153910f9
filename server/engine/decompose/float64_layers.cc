#include "engine/decompose/float64_layers.h"

#include <limits>

#include "engine/base/checked_math.h"
#include "engine/decompose/detection.h"
#include "engine/graph/windows.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// An attribute that has an element for each spatial axis, or for each end of one.
std::vector<int64_t> Spatial(const Node& node, std::string_view name, int64_t fallback, int64_t each = 1) {
  std::vector<int64_t> numbers = node.Ints(name);
  numbers.resize(each * (node.input(0)->rank() - 2), fallback);
  return numbers;
}

// How many positions the kernel reaches over, on each axis.
Value* Spans(const Node& node, Builder& b, Value* kernel) {
  return b.Add(b.Mul(b.Sub(kernel, 1), b.Ints(Spatial(node, "dilations", 1))), 1);
}

Value* PadEnds(Builder& b, Value* x, Value* before, Value* after) {
  return b.Emit("Pad", {x, b.Concat({b.Ints({0, 0}), before, b.Ints({0, 0}), after})});
}

Value* Padded(const Node& node, Builder& b, Value* x, Value* kernel) {
  const std::string mode = node.String("auto_pad", "NOTSET");
  if (!mode.starts_with("SAME")) {
    const Values ends = b.SplitEvenly(b.Ints(Spatial(node, "pads", 0, 2)), 0, 2);
    return PadEnds(b, x, ends[0], ends[1]);
  }
  Value* lengths = b.ShapeOf(x, 2, kToEnd);
  Value* strides = b.Ints(Spatial(node, "strides", 1));
  Value* last_start = b.Mul(b.Div(b.Sub(lengths, 1), strides), strides);
  Value* total = b.Max(b.Sub(b.Add(last_start, Spans(node, b, kernel)), lengths), 0);
  Value* before = b.Div(b.Add(total, mode == "SAME_LOWER" ? 1 : 0), 2);
  return PadEnds(b, x, before, b.Sub(total, before));
}

// Gives [N, C, kernel..., windows...].
Value* Windows(const Node& node, Builder& b, Value* x, Value* kernel) {
  x = Padded(node, b, x, kernel);
  const int64_t axes = x->rank() - 2;
  const std::vector<int64_t> strides = Spatial(node, "strides", 1);
  const std::vector<int64_t> dilations = Spatial(node, "dilations", 1);
  Value* counts = b.Add(b.Div(b.Sub(b.ShapeOf(x, 2, kToEnd), Spans(node, b, kernel)), b.Ints(strides)), 1);
  // The one window of a short input reaches past its end, by less than a stride.
  if (MayOverhang(node)) x = PadEnds(b, x, b.Ints(std::vector<int64_t>(axes)), b.Sub(b.Ints(strides), 1));
  for (int64_t i = 0; i < axes; ++i) {
    Value* starts = b.Mul(b.Iota(b.Gather(counts, b.Int(i))), strides[i]);
    Value* taps = b.Unsqueeze(b.Mul(b.Iota(b.Gather(kernel, b.Int(i))), dilations[i]), {1});
    x = b.MoveAxis(b.Gather(x, b.Add(taps, starts), 2 + 2 * i), 2 + 2 * i, 2 + i);
  }
  return x;
}

Value* Conv(const Node& node, Builder& b) {
  Value* filter = node.input(1);
  const int64_t axes = filter->rank() - 2;
  const int64_t groups = node.Int("group", 1);
  Value* windows = Windows(node, b, node.input(0), b.ShapeOf(filter, 2, kToEnd));
  Value* lengths = b.ShapeOf(windows, 2 + axes, kToEnd);
  Value* terms = b.Reduce("ReduceProd", b.ShapeOf(filter, 1, kToEnd), {0}, true);
  Value* columns =
      b.Reshape(windows, b.Concat({b.Ints({0, groups}), terms, b.Reduce("ReduceProd", lengths, {0}, true)}));
  Value* rows = b.Reshape(filter, b.Concat({b.Ints({1, groups, -1}), terms}));
  Value* sums = b.Emit("MatMul", {rows, columns});
  Value* y = b.Reshape(sums, b.Concat({b.Ints({0}), b.Length(filter, 0), lengths}));
  return node.input(2) ? b.Add(y, b.Unsqueeze(node.input(2), Indices(1, 1 + axes))) : y;
}

// A convolution with the mirrored filter, of an input whose elements are a stride apart.
Value* ConvTranspose(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* filter = node.input(1);
  const std::vector<int64_t> strides = Spatial(node, "strides", 1);
  const int64_t groups = node.Int("group", 1);
  for (int64_t axis = 2; axis < x->rank(); ++axis) {
    std::vector<int64_t> pads(2 * (x->rank() + 1));
    pads[x->rank() + 1 + axis + 1] = strides[axis - 2] - 1;
    x = MergeAxes(b, b.Emit("Pad", {b.Unsqueeze(x, {axis + 1}), b.Ints(pads)}), axis, axis + 2);
    filter = b.Slice(filter, {axis}, {-1}, {kToFront}, {-1});
  }
  Value* reach = b.Sub(Spans(node, b, b.ShapeOf(filter, 2, kToEnd)), 1);
  const Values trims = b.SplitEvenly(b.Ints(Spatial(node, "pads", 0, 2)), 0, 2);
  Value* spare = b.Sub(b.Add(b.Ints(Spatial(node, "output_padding", 0)), 1), b.Ints(strides));
  Value* before = b.Sub(reach, trims[0]);
  x = PadEnds(b, x, before, b.Add(b.Sub(reach, trims[1]), spare));
  filter = b.Reshape(filter, b.Concat({b.Ints({groups, -1}), b.ShapeOf(filter, 1, kToEnd)}));
  filter = MergeAxes(b, b.MoveAxis(filter, 1, 2), 0, 2);
  return b.Emit("Conv", {x, filter, node.input(2)},
                {{"dilations", Spatial(node, "dilations", 1)}, {"group", groups}});
}

Value* AveragePool(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const std::vector<int64_t> kernel = node.Ints("kernel_shape");
  const auto sums = [&](Value* terms) {
    return b.Reduce("ReduceSum", Windows(node, b, terms, b.Ints(kernel)), Indices(2, x->rank()), false);
  };
  if (node.Int("count_include_pad", 0) != 0) return b.Div(sums(x), CheckedProduct(kernel));
  Value* counts = sums(b.Full(b.Concat({b.Ints({1, 1}), b.ShapeOf(x, 2, kToEnd)}), 1, x->dtype()));
  return b.Div(sums(x), counts);
}

Value* Lrn(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const int64_t size = node.Int("size", 1);
  std::vector<int64_t> pads(2 * x->rank());
  pads[1] = (size - 1) / 2;
  pads[x->rank() + 1] = size / 2;
  Value* channels = b.Unsqueeze(b.Iota(b.Length(x, 1)), {1});
  Value* squares = b.Emit("Pad", {b.Mul(x, x), b.Ints(pads)});
  Value* means = b.Reduce("ReduceMean", b.Gather(squares, b.Add(channels, b.Iota(size)), 1), {2}, false);
  Value* base = b.Add(b.Mul(means, node.Float("alpha", 1e-4F)), node.Float("bias", 1));
  return b.Div(x, b.Pow(base, node.Float("beta", 0.75F)));
}

Value* Resize(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const auto resize = [&](Value* image) {
    Values inputs = node.inputs();
    inputs[0] = image;
    return b.Emit("Resize", inputs, node.attributes);
  };
  if (node.String("mode", "nearest") == "nearest") {
    Value* places = b.Cast(b.Iota(b.Emit("Size", {x})), DType::kInt32);
    Value* sources = resize(b.Reshape(places, b.ShapeOf(x)));
    return b.Gather(b.AsVector(x), sources);
  }
  // The weights are float32 in any case. Each image is brought into that type's range, and back.
  b.model().Warn(node.origin, Reason::kPrecisionReduced,
                 "Resize is computed in float32, for want of a float64 kernel",
                 "Expect float32's rounding errors in its results.");
  Value* sizes = b.Emit("Abs", {x});
  Value* finite = b.Where(b.Less(sizes, std::numeric_limits<double>::infinity()), sizes, 0);
  Value* unit = b.Add(b.Reduce("ReduceMax", finite, Indices(2, x->rank()), true), 1e-300);
  return b.Mul(b.Cast(resize(b.Cast(b.Div(x, unit), DType::kFloat32)), x->dtype()), unit);
}

}  // namespace

Values Float64Layer(const Node& node, Builder& b) {
  if (node.Is("AveragePool") && node.Int("ceil_mode", 0) == 0) return AveragePool(node, b);
  if (node.Is("Conv")) return Conv(node, b);
  if (node.Is("ConvTranspose") && node.String("auto_pad", "NOTSET") == "NOTSET")
    return ConvTranspose(node, b);
  if (node.Is("LRN")) return Lrn(node, b);
  if (node.Is("MaxRoiPool")) return MaxRoiPoolInLoop(node, b);
  return node.Is("Resize") ? Resize(node, b) : Values();
}

}  // namespace p2o
