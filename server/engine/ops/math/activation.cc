#include "engine/ops/layout.h"
#include "engine/ops/math/elementary.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

Values Relu6(const Op& op, Builder& b) { return b.Clip(op.Input("x"), 0, op.Float("threshold", 6)); }

Values LeakyRelu(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const double slope = op.Float("negative_slope");
  if (op.Bool("takes_larger", false) && slope > 1) return b.Max(x, b.Mul(x, slope));
  // ONNX's attribute would round the slope.
  if (x->dtype() == DType::kFloat64) return b.Where(b.Less(x, 0), b.Mul(x, slope), x);
  return b.Emit("LeakyRelu", {x}, {{"alpha", slope}});
}

Values Prelu(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  Value* alpha = op.Input("alpha");
  const std::string_view mode = op.Choice("mode", {"all", "channel", "element"});
  if (mode == "channel") return b.Emit("PRelu", {x, PerChannel(op, b, alpha, x)});
  op.Ignore({"data_format"});  // It only says where the channels are.
  if (mode == "element") return b.Emit("PRelu", {x, b.Reshape(alpha, b.ShapeOf(x, 1, kToEnd))});
  return b.Emit("PRelu", {x, x->rank() == 0 ? b.AsScalar(alpha) : b.AsVector(alpha)});
}

// Paddle's hard_sigmoid is clip(slope * x + offset, 0, 1), which is ONNX's definition too.
Values HardSigmoid(const Op& op, Builder& b) {
  return b.Emit("HardSigmoid", {op.Input("x")}, {{"alpha", op.Float("slope")}, {"beta", op.Float("offset")}});
}

Values HardSwish(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const double offset = op.Float("offset", 3);
  const double threshold = op.Float("threshold", 6);
  const double scale = op.Float("scale", 6);
  if (offset == 3 && threshold == 6 && scale == 6) return b.Emit("HardSwish", {x});
  return b.Div(b.Mul(x, b.Clip(b.Add(x, offset), 0, threshold)), scale);
}

Values Swish(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Mul(x, b.Emit("Sigmoid", {b.Mul(x, op.Float("beta", 1))}));
}

Values Gelu(const Op& op, Builder& b) {
  return b.Emit("Gelu", {op.Input("x")}, {{"approximate", op.Bool("approximate") ? "tanh" : "none"}});
}

Values HardTanh(const Op& op, Builder& b) {
  return b.Clip(op.Input("x"), op.Float("t_min"), op.Float("t_max"));
}

Values Elu(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const double alpha = op.Float("alpha");
  if (!op.Bool("adds_both_sides", false) || alpha >= 0) return b.Emit("Elu", {x}, {{"alpha", alpha}});
  Value* curve = b.Min(b.Mul(b.Sub(b.Emit("Exp", {x}), 1), alpha), 0);
  return b.Add(b.Emit("Relu", {x}), curve);
}

// ONNX's Celu is younger and takes fewer types than Elu.
Values Celu(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const double alpha = op.Float("alpha");
  if (alpha > 0) return b.Mul(b.Emit("Elu", {b.Div(x, alpha)}), alpha);
  return b.Where(b.Less(x, 0), b.Mul(b.Sub(b.Emit("Exp", {b.Div(x, alpha)}), 1), alpha), x);
}

Values Selu(const Op& op, Builder& b) {
  return b.Emit("Selu", {op.Input("x")}, {{"alpha", op.Float("alpha")}, {"gamma", op.Float("scale")}});
}

// From here on softplus(x) is x to the type's precision, so a higher threshold changes nothing.
double LinearFrom(const Value* x) { return x->dtype() == DType::kFloat64 ? 40 : 20; }

Value* SoftplusUpTo(Builder& b, Value* x, double threshold) {
  Value* smooth = b.Emit("Softplus", {x});
  return threshold >= LinearFrom(x) ? smooth : b.Where(b.Greater(x, threshold), x, smooth);
}

Values Softplus(const Op& op, Builder& b) {
  const double beta = op.Float("beta");
  return b.Div(SoftplusUpTo(b, b.Mul(op.Input("x"), beta), op.Float("threshold")), beta);
}

Values SoftRelu(const Op& op, Builder& b) {
  const double threshold = op.Float("threshold");
  return b.Emit("Softplus", {b.Clip(op.Input("x"), -threshold, threshold)});
}

Values Mish(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  double threshold = op.Float("lambda");
  const bool cuts_both_ends = op.Bool("cuts_both_ends", false);
  if (cuts_both_ends && threshold <= 0) threshold = LinearFrom(x);
  Value* softplus = SoftplusUpTo(b, x, threshold);
  if (cuts_both_ends && threshold < LinearFrom(x)) {
    Value* tail = b.Emit("Exp", {x});
    softplus = b.Where(b.Less(x, -threshold), tail, softplus);
  }
  return b.Mul(x, b.Emit("Tanh", {softplus}));
}

Values LogSigmoid(const Op& op, Builder& b) { return b.Neg(b.Emit("Softplus", {b.Neg(op.Input("x"))})); }

Values ScaledTanh(const Op& op, Builder& b) {
  return b.Mul(b.Emit("Tanh", {b.Mul(AsFloat(b, op.Input("x")), op.Float("scale_a"))}), op.Float("scale_b"));
}

Values TanhShrink(const Op& op, Builder& b) { return b.Sub(op.Input("x"), b.Emit("Tanh", {op.Input("x")})); }

Values HardShrink(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const char* comparison = op.Bool("keeps_threshold", true) ? "Less" : "LessOrEqual";
  const double threshold = op.Float("threshold");
  Value* size = b.Emit("Abs", {x});
  // Below 0, the two sides overlap.
  if (op.Bool("adds_both_sides", false) && threshold < 0)
    return b.Where(b.Less(size, -threshold), b.Add(x, x), x);
  return b.Where(b.Binary(comparison, size, threshold), 0, x);
}

Values SoftShrink(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const double threshold = op.Float("threshold");
  if (threshold < 0) throw Unsupported("its threshold is negative");
  return b.Sub(x, b.Clip(x, -threshold, threshold));
}

Values ThresholdedRelu(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  return b.Where(b.LessOrEqual(x, op.Float("threshold")), op.Float("value", 0), x);
}

Values SwiGlu(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const Values halves = op.Has("y") ? Values{x, op.Input("y")} : b.SplitEvenly(x, -1, 2);
  return b.Mul(b.Mul(halves[0], b.Emit("Sigmoid", {halves[0]})), halves[1]);
}

// The largest of each run of `groups` channels.
Values Maxout(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  const int64_t axis = x->Axis(op.Int("axis"));
  const int64_t groups = op.Int("groups");
  if (groups <= 0) throw MalformedGraph("its number of groups is not positive");
  Value* shape = b.Concat({b.ShapeOf(x, 0, axis), b.Div(b.Length(x, axis), groups), b.Ints({groups}),
                           b.ShapeOf(x, axis + 1, kToEnd)});
  return b.Reduce("ReduceMax", b.Reshape(x, shape), {axis + 1}, false);
}

Error SavedInTraining() { return Unsupported("it was saved in training mode; call eval() before exporting"); }

Values RandomizedRelu(const Op& op, Builder& b) {
  if (!op.Bool("is_test")) throw SavedInTraining();
  Value* x = op.Input("x");
  const double slope = (op.Float("lower") + op.Float("upper")) / 2;
  return {b.Emit("LeakyRelu", {x}, {{"alpha", slope}}),
          op.IsResultUsed(1) ? b.Where(b.Less(x, 0), b.Scalar(slope, x->dtype()), 1) : nullptr};
}

Values Dropout(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  op.Ignore({"seed", "fix_seed", "seed_tensor"});  // Nothing is random at inference.
  Value* p = op.Scalar("p", DType::kFloat32);
  if (!op.Bool("is_test") && p->AsReal() != 0) throw SavedInTraining();
  if (op.Choice("mode", {"downgrade_in_infer", "upscale_in_train"}) == "upscale_in_train") return x;
  return b.Mul(x, b.Cast(b.Sub(1, p), x->dtype()));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"celu", Celu},
    {"dropout", Dropout},
    {"elu", Elu},
    {"gelu", Gelu},
    {"hardshrink", HardShrink},
    {"hardsigmoid", HardSigmoid},
    {"hardswish", HardSwish},
    {"hardtanh", HardTanh},
    {"leaky_relu", LeakyRelu},
    {"logsigmoid", LogSigmoid},
    {"maxout", Maxout},
    {"mish", Mish},
    {"prelu", Prelu},
    {"relu", Unary<"Relu">},
    {"relu6", Relu6},
    {"rrelu", RandomizedRelu},
    {"selu", Selu},
    {"silu", Swish},
    {"soft_relu", SoftRelu},
    {"softplus", Softplus},
    {"softshrink", SoftShrink},
    {"softsign", Unary<"Softsign">},
    {"stanh", ScaledTanh},
    {"swiglu", SwiGlu},
    {"swish", Swish},
    {"tanh_shrink", TanhShrink},
    {"thresholded_relu", ThresholdedRelu},
});

}  // namespace

Lowerings ActivationLowerings() { return kLowerings; }

}  // namespace p2o
