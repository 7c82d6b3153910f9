#include <array>
#include <cmath>
#include <numbers>

#include "engine/targets/decompose/decompositions.h"

namespace p2o {
namespace {

Values HardSwish(const Node& node, Builder& b) {
  Value* x = node.input(0);
  return b.Mul(x, b.Emit("HardSigmoid", {x}, {{"alpha", 1.0 / 6}, {"beta", 0.5}}));
}

// Both forms are spelled as ONNX Runtime's fusions expect them.
Values Gelu(const Node& node, Builder& b) {
  Value* x = node.input(0);
  Value* sigmoidal =
      node.String("approximate", "none") == "tanh"
          ? b.Emit("Tanh", {b.Mul(b.Add(x, b.Mul(b.Pow(x, 3), 0.044715)), std::sqrt(2 / std::numbers::pi))})
          : b.Emit("Erf", {b.Div(x, std::numbers::sqrt2)});
  return b.Mul(b.Mul(x, b.Add(sigmoidal, 1)), 0.5);
}

Values LayerNormalization(const Node& node, Builder& b) {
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

constexpr auto kDecompositions = std::to_array<Decomposition>({
    {"Gelu", 20, Gelu},
    {"HardSwish", 14, HardSwish},
    {"Hardmax", 13, OnLastAxis},
    {"LayerNormalization", 17, LayerNormalization},
    {"LogSoftmax", 13, OnLastAxis},
    {"Softmax", 13, OnLastAxis},
});

}  // namespace

Decompositions NetworkDecompositions() { return kDecompositions; }

}  // namespace p2o
