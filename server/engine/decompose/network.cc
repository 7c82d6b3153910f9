#include "engine/decompose/network.h"

#include <cmath>
#include <numbers>

#include "engine/ops/network/grid_positions.h"

namespace p2o {
namespace {

// The offsets from a point's first neighbour to each of them, as a matrix.
Value* Corners(Builder& b, int64_t axes, DType dtype) {
  std::vector<double> offsets;
  for (int corner = 0; corner < 1 << axes; ++corner) {
    for (int axis = 0; axis < axes; ++axis) offsets.push_back(corner >> axis & 1);
  }
  return b.Reshape(b.Reals(offsets, dtype), {-1, axes});
}

// All channels of the pixels that the last axis of `points` names. A point outside takes the nearest pixel.
Value* PixelsAt(Builder& b, Value* x, Value* points) {
  Value* lengths = GridLengths(b, x);
  // Unlike Max, this also turns NaN into a valid index.
  Value* inside = b.Min(b.Where(b.Greater(points, 0), points, 0), b.Cast(b.Sub(lengths, 1), points->dtype()));
  Values strides = b.Ints({1});
  for (int64_t axis = x->rank() - 1; axis >= 2; --axis)
    strides.push_back(b.Mul(strides.back(), b.Length(x, axis)));
  Value* image_size = strides.back();
  strides.pop_back();
  Value* within = b.Reduce("ReduceSum", b.Mul(b.Cast(inside, DType::kInt64), b.Concat(strides)), {-1}, false);
  Value* images = b.Unsqueeze(b.Mul(b.Iota(b.Length(x, 0)), image_size), Indices(1, within->rank()));
  Value* rows = b.Emit("Flatten", {b.MoveAxis(x, 1, -1)}, {{"axis", x->rank() - 1}});
  return b.Gather(rows, b.Add(within, images));
}

}  // namespace

Values HardSigmoidFormula(const Node& node, Builder& b) {
  return b.Clip(b.Add(b.Mul(node.input(0), node.Float("alpha", 0.2F)), node.Float("beta", 0.5F)), 0, 1);
}

Values HardSwishFormula(const Node& node, Builder& b) {
  Value* x = node.input(0);
  // An attribute would round the sixth to float32.
  if (x->dtype() == DType::kFloat64) return b.Mul(x, b.Div(b.Clip(b.Add(x, 3), 0, 6), 6));
  return b.Mul(x, b.Emit("HardSigmoid", {x}, {{"alpha", 1.0 / 6}, {"beta", 0.5}}));
}

// Both forms are spelled as runtimes' fusions expect them.
Values GeluFormula(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* sigmoidal =
      node.String("approximate", "none") == "tanh"
          ? b.Emit("Tanh", {b.Mul(b.Add(x, b.Mul(b.Pow(x, 3), 0.044715)), std::sqrt(2 / std::numbers::pi))})
          : b.Emit("Erf", {b.Div(x, std::numbers::sqrt2)});
  return b.Mul(b.Mul(x, b.Add(sigmoidal, 1)), 0.5);
}

Values LayerNormalizationFormula(const Node& node, Builder& b) {
  const DType dtype = node.input(0)->dtype();
  // The squares of half-precision numbers overflow.
  Value* x = b.Cast(node.input(0), dtype == DType::kFloat64 ? dtype : DType::kFloat32);
  const std::vector<int64_t> axes = Indices(x->Axis(node.Int("axis", -1)), x->rank());
  Value* centred = b.Sub(x, b.Reduce("ReduceMean", x, axes, true));
  Value* variance = b.Reduce("ReduceMean", b.Pow(centred, 2), axes, true);
  Value* normal = b.Div(centred, b.Emit("Sqrt", {b.Add(variance, node.Float("epsilon", 1e-5F))}));
  Value* scaled = b.Mul(b.Cast(normal, dtype), node.input(1));
  return node.input(2) ? b.Add(scaled, node.input(2)) : scaled;
}

// Before opset 13 these work on all axes from `axis` on, as one.
Values OnLastAxis(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const int64_t axis = x->Axis(node.Int("axis", -1));
  if (axis == x->rank() - 1 && node.Find<int64_t>("axis")) return {};
  return b.MoveAxis(b.Emit(node.op, {b.MoveAxis(x, axis, -1)}, {{"axis", x->rank() - 1}}), -1, axis);
}

Values GridSampleByGathering(const Node& node, Builder& b) {
  Value* x = node.input(0);
  const std::string mode = node.String("mode", "linear");
  if (mode == "cubic") return {};
  const std::string padding = node.String("padding_mode", "zeros");
  Value* positions = GridPositions(b, x, node.input(1), padding, node.Int("align_corners", 0) != 0);
  const int64_t axes = x->rank() - 2;
  int64_t rim = 0;
  if (padding == "zeros") {
    // Every point outside then falls on a rim of zeros.
    rim = 1;
    std::vector<int64_t> pads(x->rank(), rim);
    pads[0] = pads[1] = 0;
    x = b.Emit("Pad", {x, b.Concat({b.Ints(pads), b.Ints(pads)})});
  }
  if (mode == "nearest") return b.MoveAxis(PixelsAt(b, x, b.Add(b.Emit("Round", {positions}), rim)), -1, 1);
  positions = b.Unsqueeze(positions, {-2});
  Value* neighbours = b.Add(b.Emit("Floor", {positions}), Corners(b, axes, positions->dtype()));
  Value* weights =
      b.Reduce("ReduceProd", b.Sub(1, b.Emit("Abs", {b.Sub(positions, neighbours)})), {-1}, true);
  Value* terms = b.Mul(PixelsAt(b, x, b.Add(neighbours, rim)), b.Cast(weights, x->dtype()));
  return b.MoveAxis(b.Reduce("ReduceSum", terms, {-2}, false), -1, 1);
}

}  // namespace p2o
