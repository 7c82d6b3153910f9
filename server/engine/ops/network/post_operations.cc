#include "engine/ops/network/post_operations.h"

namespace p2o {

bool UsesOneDnn(const Op& op) { return op.Bool("use_mkldnn", false) || op.Bool("use_onednn", false); }

// The meaning of alpha and beta is oneDNN's.
Value* FusedActivation(const Op& op, Builder& b, Value* x, std::string_view name) {
  const std::string_view kind =
      op.Choice(name, {"", "relu", "relu6", "clip", "leaky_relu", "swish", "hard_swish", "hard_sigmoid",
                       "sigmoid", "tanh", "gelu", "gelu_erf", "gelu_tanh", "mish", "abs", "sqrt"});
  const double alpha = op.Float("fuse_alpha", 0);
  const double beta = op.Float("fuse_beta", 0);
  const auto hard_sigmoid = [&] { return b.Emit("HardSigmoid", {x}, {{"alpha", alpha}, {"beta", beta}}); };
  if (kind == "relu" || kind == "leaky_relu")
    return alpha == 0 ? b.Emit("Relu", {x}) : b.Emit("LeakyRelu", {x}, {{"alpha", alpha}});
  // Before oneDNN 3, alpha was relu6's upper bound, and hard_swish had no parameters.
  if (kind == "relu6" && beta == 0) return b.Clip(x, 0, alpha);
  if (kind == "relu6" || kind == "clip") return b.Clip(x, alpha, beta);
  if (kind == "hard_swish") return beta == 0 ? b.Emit("HardSwish", {x}) : b.Mul(x, hard_sigmoid());
  if (kind == "hard_sigmoid") return hard_sigmoid();
  if (kind == "swish") return b.Mul(x, b.Emit("Sigmoid", {b.Mul(x, alpha)}));
  if (kind == "mish") return b.Mul(x, b.Emit("Tanh", {b.Emit("Softplus", {x})}));
  if (kind == "sigmoid") return b.Emit("Sigmoid", {x});
  if (kind == "tanh") return b.Emit("Tanh", {x});
  if (kind == "abs") return b.Emit("Abs", {x});
  if (kind == "sqrt") return b.Emit("Sqrt", {x});
  return kind.empty() ? x : b.Emit("Gelu", {x}, {{"approximate", kind == "gelu_tanh" ? "tanh" : "none"}});
}

Value* FusedReshape(const Op& op, Builder& b, Value* x) {
  const std::vector<int64_t> axes = op.Ints("fused_unsqueeze2_axes");
  const std::vector<int64_t> shape = op.Ints("fused_reshape2_shape");
  if (!axes.empty()) return b.Unsqueeze(x, axes);
  return shape.empty() ? x : b.Reshape(x, shape);
}

Value* PostOperations(const Op& op, Builder& b, Value* x) {
  return FusedReshape(op, b, b.Mul(FusedActivation(op, b, x), op.Float("fused_output_scale", 1)));
}

}  // namespace p2o
