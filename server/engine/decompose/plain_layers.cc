#include "engine/decompose/plain_layers.h"

#include <algorithm>

#include "engine/ops/network/resampling.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

// Resizes `image` as the node does these two axes of its own operand. A negative axis stays as it is.
Value* ResizeImage(const Node& node, Builder& b, Value* image, int64_t down, int64_t across) {
  const bool has_sizes = node.input(3) != nullptr;
  Value* given = node.input(has_sizes ? 3 : 2);
  Values parts;
  for (const int64_t axis : {int64_t{-1}, int64_t{-1}, down, across}) {
    if (axis >= 0) {
      parts.push_back(b.Slice(given, {0}, {axis}, {axis + 1}));
    } else {
      parts.push_back(has_sizes ? b.Length(image, std::ssize(parts)) : b.Reals({1}, DType::kFloat32));
    }
  }
  Values inputs(has_sizes ? 4 : 3);
  inputs.front() = image;
  inputs.back() = b.Concat(parts);
  return b.Emit("Resize", inputs, node.attributes);
}

bool AreAll(const std::vector<int64_t>& numbers, int64_t number) {
  return std::ranges::count(numbers, number) == std::ssize(numbers);
}

bool IsPointwise(const Node& convolution) {
  const auto is_one = [](Dim length) { return length == 1; };
  return std::ranges::all_of(std::span(convolution.input(1)->shape()).subspan(2), is_one) &&
         convolution.Int("group", 1) == 1 && AreAll(convolution.Ints("strides"), 1) &&
         AreAll(convolution.Ints("pads"), 0);
}

}  // namespace

Values ResizeAsImages(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (x->rank() == 3) return b.Squeeze(ResizeImage(node, b, b.Unsqueeze(x, {2}), -1, 2), {2});
  if (x->rank() != 5) return {};
  Value* batch = b.Ints({0});
  Value* layers = b.Mul(b.Length(x, 1), b.Length(x, 2));
  Value* planes = ResizeImage(node, b, b.Reshape(x, b.Concat({batch, layers, b.ShapeOf(x, 3, 5)})), 3, 4);
  Value* area = b.Mul(b.Length(planes, 2), b.Length(planes, 3));
  Value* stack = ResizeImage(node, b, b.Reshape(planes, b.Concat({batch, b.ShapeOf(x, 1, 3), area})), 2, -1);
  return b.Reshape(stack, b.Concat({b.Ints({0, 0, 0}), b.ShapeOf(planes, 2, 4)}));
}

Values LinearResizeByGathering(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (node.String("mode", "nearest") != "linear" || x->dtype() != DType::kFloat32) return {};
  const std::string places = node.String("coordinate_transformation_mode", "half_pixel");
  Resampling how{.filter = Resampling::Filter::kLinear,
                 .align_corners = places == "align_corners",
                 .half_pixel = places.ends_with("half_pixel"),
                 .lone_output_has_no_step = places == "pytorch_half_pixel"};
  if (node.input(3)) {
    how.size = b.Slice(node.input(3), {0}, {2}, {kToEnd});
  } else {
    how.factors = b.Slice(node.input(2), {0}, {2}, {kToEnd});
    how.size = b.Cast(b.Mul(b.Cast(b.ShapeOf(x, 2, kToEnd), DType::kFloat32), how.factors), DType::kInt64);
  }
  return ResampleByGather(b, x, how);
}

Values PointwiseConvolutionAsProduct(const Node& node, Builder& b) {
  if (!IsPointwise(node)) return {};
  Value* x = node.input(0);
  Value* weights = b.Squeeze(node.input(1), Indices(2, x->rank()));
  Value* product = b.Emit("MatMul", {weights, MergeAxes(b, x, 2, x->rank())});
  if (node.input(2)) product = b.Add(product, b.Unsqueeze(node.input(2), {1}));
  return b.Reshape(product, b.Concat({b.Ints({0, 0}), b.ShapeOf(x, 2, kToEnd)}));
}

Values ProductOfMatrices(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* y = node.input(1);
  std::vector<int64_t> added;
  if (x->rank() == 1) {
    x = b.Unsqueeze(x, {0});
    added.push_back(-2);
  }
  if (y->rank() == 1) {
    y = b.Unsqueeze(y, {1});
    added.push_back(-1);
  }
  return b.Squeeze(b.Emit("MatMul", {x, y}), added);
}

Values PReluAcrossChannels(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* slope = node.input(1);
  if (!slope->constant || slope->fixed_size() == 1) return {};
  const int64_t channels = x->type.shape ? slope->rank() - x->rank() + 1 : -1;
  if (channels >= 0 && channels < slope->rank() && slope->dim(channels) == *slope->fixed_size()) return {};
  return b.Where(b.Less(x, 0), b.Mul(x, slope), x);
}

Values BatchNormalizationFormula(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const auto operand = [&](size_t slot) {
    return b.Unsqueeze(b.Cast(node.input(slot), x->dtype()), Indices(1, x->rank() - 1));
  };
  Value* deviation = b.Emit("Sqrt", {b.Add(operand(4), node.Float("epsilon", 1e-5F))});
  Value* factor = b.Div(operand(1), deviation);
  Value* scaled = b.Mul(b.Sub(x, operand(3)), factor);
  return b.Add(scaled, operand(2));
}

Values NormalizeShifted(const Node& node, Builder& b) {
  Value* x = node.input(0);
  if (!x->type.shape || node.outputs().size() != 1) return {};
  const std::vector<int64_t> axes =
      Indices(node.Is("LayerNormalization") ? x->Axis(node.Int("axis", -1)) : 2, x->rank());
  Values inputs = node.inputs();
  inputs[0] =
      b.Sub(x, b.Slice(x, axes, std::vector<int64_t>(axes.size(), 0), std::vector<int64_t>(axes.size(), 1)));
  return b.Emit(node.op, inputs, node.attributes);
}

}  // namespace p2o
