#include "engine/ops/layout.h"
#include "engine/ops/math/families.h"

namespace p2o {
namespace {

Values Relu6(const Op& op, Builder& b) { return b.Clip(op.Input("x"), 0, op.Float("threshold", 6)); }

Values LeakyRelu(const Op& op, Builder& b) {
  return b.Emit("LeakyRelu", {op.Input("x")}, {{"alpha", op.Float("negative_slope")}});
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

Values Softmax(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  op.Ignore({"data_format"});  // A hint for oneDNN.
  Value* vector = x->rank() == 0 ? b.AsVector(x) : x;
  Value* y = b.Emit("Softmax", {vector}, {{"axis", vector->Axis(op.Int("axis"))}});
  return x->rank() == 0 ? b.AsScalar(y) : y;
}

Values Dropout(const Op& op, Builder& b) {
  Value* x = op.Input("x");
  op.Ignore({"seed", "fix_seed", "seed_tensor"});  // Nothing is random at inference.
  Value* p = op.Scalar("p", DType::kFloat32);
  if (!op.Bool("is_test") && p->AsReal() != 0)
    throw Unsupported("it was saved in training mode; call eval() before exporting");
  if (op.Choice("mode", {"downgrade_in_infer", "upscale_in_train"}) == "upscale_in_train") return x;
  return b.Mul(x, b.Cast(b.Sub(1, p), x->dtype()));
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"dropout", Dropout},
    {"gelu", Gelu},
    {"hardsigmoid", HardSigmoid},
    {"hardswish", HardSwish},
    {"leaky_relu", LeakyRelu},
    {"prelu", Prelu},
    {"relu", Unary<"Relu">},
    {"relu6", Relu6},
    {"sigmoid", Unary<"Sigmoid">},
    {"silu", Swish},
    {"softmax", Softmax},
    {"swish", Swish},
});

}  // namespace

Lowerings ActivationLowerings() { return kLowerings; }

}  // namespace p2o
