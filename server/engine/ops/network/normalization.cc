#include "engine/ops/features.h"
#include "engine/ops/layout.h"
#include "engine/ops/network/families.h"
#include "engine/ops/network/post_operations.h"
#include "engine/ops/network/widening.h"
#include "engine/ops/reshaping.h"

namespace p2o {
namespace {

constexpr int64_t kMostPowerIterations = 100;

Value* Standardize(Builder& b, Value* x, const std::vector<int64_t>& axes, double epsilon) {
  Value* centred = b.Sub(x, b.Reduce("ReduceMean", x, axes, true));
  Value* variance = b.Reduce("ReduceMean", b.Mul(centred, centred), axes, true);
  return b.Div(centred, b.Emit("Sqrt", {b.Add(variance, epsilon)}));
}

// Applies the operands `scale` and `bias`, if present, to the channels on axis 1.
Value* ScaleAndShift(const Op& op, Builder& b, Value* x) {
  const auto per_channel = [&](std::string_view name) {
    return b.Unsqueeze(b.AsVector(b.Cast(op.Input(name), x->dtype())), Indices(1, x->rank() - 1));
  };
  if (op.IsTensor("scale")) x = b.Mul(x, per_channel("scale"));
  return op.IsTensor("bias") ? b.Add(x, per_channel("bias")) : x;
}

// The operand `name`, or else `fill` for each channel of `x`.
Value* ParameterOr(const Op& op, Builder& b, std::string_view name, int fill, Value* x) {
  return op.IsTensor(name) ? b.Cast(op.Input(name), x->dtype()) : b.Full(b.Length(x, 1), fill, x->dtype());
}

Value* PlainBatchNorm(const Op& op, Builder& b) {
  op.Ignore({"momentum", "momentum_tensor"});  // It only moves the stored statistics.
  Value* mean = op.Input("mean");
  Value* variance = op.Input("variance");
  const double epsilon = op.Float("epsilon");
  const bool is_frozen = !op.Bool("trainable_statistics", false) && op.Bool("is_test");
  const bool uses_stored = op.Bool("use_global_stats", false) || is_frozen;
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    Value* wide = b.Cast(x, mean->dtype());
    if (uses_stored) {
      const Values inputs = {wide, ParameterOr(op, b, "scale", 1, wide), ParameterOr(op, b, "bias", 0, wide),
                             mean, variance};
      return b.Cast(b.Emit("BatchNormalization", inputs, {{"epsilon", epsilon}}), x->dtype());
    }
    std::vector<int64_t> axes = Indices(0, x->rank());
    std::erase(axes, 1);
    return b.Cast(ScaleAndShift(op, b, Standardize(b, wide, axes, epsilon)), x->dtype());
  });
}

// Only oneDNN's kernel has the fused activation.
Values BatchNorm(const Op& op, Builder& b) {
  Value* y = PlainBatchNorm(op, b);
  return op.Bool("fuse_with_relu", false) && UsesOneDnn(op) ? b.Emit("Relu", {y}) : y;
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

Values RmsNorm(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* wide = Widened(b, x);
  const std::vector<int64_t> axes = Indices(-std::ssize(op.Ints("normalized_shape")), 0);
  if (axes.empty()) throw MalformedGraph("its normalized_shape is empty");
  Value* mean_square = b.Reduce("ReduceMean", b.Pow(wide, 2), axes, true);
  Value* y = b.Div(wide, b.Emit("Sqrt", {b.Add(mean_square, op.Float("epsilon"))}));
  return b.Cast(op.IsTensor("scale") ? b.Mul(y, b.Cast(op.Input("scale"), y->dtype())) : y, x->dtype());
}

// A runtime has InstanceNormalization only in float32.
bool FitsInstanceNormalization(const Value* x) { return x->rank() > 2 && x->dtype() == DType::kFloat32; }

Values InstanceNorm(const Op& op, Builder& b) {
  op.Ignore({"momentum", "data_format"});  // Paddle's Python saves these, and its kernel has neither.
  Value* x = Widened(b, op.Input("x"));
  const double epsilon = op.Float("epsilon");
  Value* y = FitsInstanceNormalization(x)
                 ? b.Emit("InstanceNormalization",
                          {x, ParameterOr(op, b, "scale", 1, x), ParameterOr(op, b, "bias", 0, x)},
                          {{"epsilon", epsilon}})
                 : ScaleAndShift(op, b, Standardize(b, x, Indices(2, x->rank()), epsilon));
  return b.Cast(y, op.Input("x")->dtype());
}

// Each group is normalised as one channel of an instance. Runtimes know this pattern.
Values GroupNorm(const Op& op, Builder& b) {
  const int64_t groups = op.Int("groups");
  const double epsilon = op.Float("epsilon");
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    if (groups <= 0 || (x->dim(1).is_number() && x->dim(1).value() % groups != 0))
      throw MalformedGraph(Format("the channels of {} do not form {} groups", ToString(x->type), groups));
    Value* y = b.Reshape(Widened(b, x), {0, groups, -1});
    // Runtimes crash on an instance without elements.
    const bool has_elements = y->dim(2).is_number() ? y->dim(2) != 0 : HoldsFeatures(x);
    y = FitsInstanceNormalization(y) && has_elements
            ? b.Emit("InstanceNormalization",
                     {y, b.Full({groups}, 1, y->dtype()), b.Full({groups}, 0, y->dtype())},
                     {{"epsilon", epsilon}})
            : Standardize(b, y, {2}, epsilon);
    return b.Cast(ScaleAndShift(op, b, b.Reshape(y, b.ShapeOf(x))), x->dtype());
  });
}

// ONNX divides alpha by the size, and Paddle does not.
Values LocalResponseNorm(const Op& op, Builder& b) {
  const int64_t size = op.Int("n");
  if (size <= 0 || size % 2 == 0) throw MalformedGraph("its n must be positive and odd");
  const double alpha = op.Float("alpha") * static_cast<double>(size);
  const double beta = op.Float("beta");
  if (alpha <= 0 || beta <= 0) throw Unsupported("its alpha and beta must be positive");
  return InChannelsFirst(op, b, op.Input("x"), [&](Value* x) {
    return b.Emit("LRN", {x}, {{"size", size}, {"alpha", alpha}, {"beta", beta}, {"bias", op.Float("k")}});
  });
}

Values DataNorm(const Op& op, Builder& b) {
  // These matter only to training, and a matrix has one layout.
  op.Ignore({"epsilon", "summary_decay_rate", "sync_stats", "data_layout"});
  Value* x = op.Input("x");
  Value* count = op.Input("batch_size");
  Value* means = b.Div(op.Input("batch_sum"), count);
  Value* scales = b.Emit("Sqrt", {b.Div(count, op.Input("batch_square_sum"))});
  Value* y = b.Mul(b.Sub(x, means), scales);
  if (op.Bool("enable_scale_and_shift")) y = b.Add(b.Mul(y, op.Input("scale_w")), op.Input("bias"));
  op.Ignore({"scale_w", "bias"});  // Otherwise the kernel leaves them out.
  if (const int64_t slot = op.Int("slot_dim"); slot > 0) {
    // A slot's first feature counts how often it was shown. One that never was stays zero.
    Value* shows = b.Gather(x, b.Mul(b.Div(b.Iota(b.Length(x, 1)), slot), slot), 1);
    y = b.Where(b.Less(b.Emit("Abs", {shows}), 1e-7), 0, y);
  }
  return {y, means, scales};
}

// Divides by the largest singular value, as power iteration estimates it.
Values SpectralNorm(const Op& op, Builder& b) {
  const int64_t iterations = op.Int("power_iters");
  if (iterations > kMostPowerIterations)
    throw Unsupported(Format("its power_iters is above {}", kMostPowerIterations));
  const double epsilon = op.Float("eps");
  const auto unit = [&](Value* x) { return b.Div(x, b.Add(b.Reduce("ReduceL2", x, {0, 1}, true), epsilon)); };
  Value* weight = op.Input("weight");
  Value* matrix = AsMatrix(b, b.MoveAxis(weight, op.Int("dim"), 0), 1);
  Value* u = b.Reshape(op.Input("u"), {-1, 1});
  Value* v = b.Reshape(op.Input("v"), {-1, 1});
  for (int64_t i = 0; i < iterations; ++i) {
    v = unit(b.Reshape(b.Emit("MatMul", {b.Reshape(u, {1, -1}), matrix}), {-1, 1}));
    u = unit(b.Emit("MatMul", {matrix, v}));
  }
  return b.Div(weight, b.Reduce("ReduceSum", b.Mul(u, b.Emit("MatMul", {matrix, v})), {0, 1}, false));
}

Values AffineChannel(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Add(b.Mul(x, PerChannel(op, b, op.Input("scale"), x)), PerChannel(op, b, op.Input("bias"), x));
}

Values LabelSmooth(const Op& op, Builder& b) {
  Value* label = op.Input("label");
  const auto epsilon = static_cast<float>(op.Float("epsilon"));
  Value* prior = op.OptionalInput("prior_dist");
  Value* spread = prior
                      ? b.Mul(b.AsVector(prior), epsilon)
                      : b.Cast(b.Div(epsilon, b.Cast(b.Length(label, -1), DType::kFloat32)), label->dtype());
  return b.Add(b.Mul(label, 1 - epsilon), spread);
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"affine_channel", AffineChannel},
    {"batch_norm", BatchNorm},
    {"group_norm", GroupNorm},
    {"instance_norm", InstanceNorm},
    {"label_smooth", LabelSmooth},
    {"layer_norm", LayerNorm},
    {"legacy.data_norm", DataNorm},
    {"lrn", LocalResponseNorm},
    {"rms_norm", RmsNorm},
    {"spectral_norm", SpectralNorm},
    {"sync_batch_norm", BatchNorm},
});

}  // namespace

Lowerings NormalizationLowerings() { return kLowerings; }

}  // namespace p2o
