#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"

namespace p2o {
namespace {

Value* NormalizeByBatch(Builder& b, Value* x, double epsilon) {
  std::vector<int64_t> axes = Indices(0, x->rank());
  std::erase(axes, 1);
  Value* centred = b.Sub(x, b.Reduce("ReduceMean", x, axes, true));
  Value* variance = b.Reduce("ReduceMean", b.Mul(centred, centred), axes, true);
  return b.Div(centred, b.Emit("Sqrt", {b.Add(variance, epsilon)}));
}

Values BatchNorm(const Op& op, Builder& b) {
  op.Ignore({"momentum", "momentum_tensor"});  // It only moves the stored statistics.
  Value* mean = op.Input("mean");
  Value* variance = op.Input("variance");
  const auto or_else = [&](std::string_view name, int fill) {
    return op.IsTensor(name) ? op.Input(name) : b.Full(b.ShapeOf(mean), fill, mean->dtype());
  };
  Value* scale = or_else("scale", 1);
  Value* bias = or_else("bias", 0);
  const double epsilon = op.Float("epsilon");
  const bool is_frozen = !op.Bool("trainable_statistics") && op.Bool("is_test");
  const bool uses_stored = op.Bool("use_global_stats") || is_frozen;
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    Value* wide = b.Cast(x, mean->dtype());
    if (uses_stored)
      return b.Cast(b.Emit("BatchNormalization", {wide, scale, bias, mean, variance}, {{"epsilon", epsilon}}),
                    x->dtype());
    const std::vector<int64_t> spatial = Indices(1, x->rank() - 1);
    Value* y = b.Add(b.Mul(NormalizeByBatch(b, wide, epsilon), b.Unsqueeze(scale, spatial)),
                     b.Unsqueeze(bias, spatial));
    return b.Cast(y, x->dtype());
  });
}

// Paddle stores the scale and the bias flat.
Values LayerNorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t axis = x->Axis(op.Int("begin_norm_axis"));
  Value* shape = b.ShapeOf(x, axis, kToEnd);
  const auto parameter = [&](std::string_view name) -> Value* {
    if (!op.IsTensor(name)) return nullptr;
    Value* flat = b.Cast(op.Input(name), x->dtype());
    return axis + 1 == x->rank() ? b.AsVector(flat) : b.Reshape(flat, shape);
  };
  Value* scale = op.IsTensor("scale") ? parameter("scale") : b.Full(shape, 1, x->dtype());
  return b.Emit("LayerNormalization", {x, scale, parameter("bias")},
                {{"axis", axis - x->rank()}, {"epsilon", op.Float("epsilon")}});
}

Values AffineChannel(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Add(b.Mul(x, PerChannel(op, b, op.Input("scale"), x)), PerChannel(op, b, op.Input("bias"), x));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"affine_channel", AffineChannel},
    {"batch_norm", BatchNorm},
    {"layer_norm", LayerNorm},
});

}  // namespace

Lowerings NormalizationLowerings() { return kLowerings; }

}  // namespace p2o
