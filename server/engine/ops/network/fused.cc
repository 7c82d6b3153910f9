// What Paddle Inference's passes for the CPU make of several operators. The fused convolutions, products and
// sequence operators are beside their plain forms.

#include "engine/ops/math/broadcast.h"
#include "engine/ops/network/families.h"
#include "engine/ops/network/post_operations.h"

namespace p2o {
namespace {

Value* Product(Builder& b, Value* x, Value* y) { return b.Emit("MatMul", {x, y}); }

template <OnnxOp Onnx>
Values FusedArithmetic(const Op& op, Builder& b) {
  const auto [x, y] = BroadcastOperands(op, b);
  return PostOperations(op, b, b.Binary(Onnx.name(), x, y));
}

Values FusedSoftplus(const Op& op, Builder& b) {
  op.Ignore({"threshold"});  // oneDNN's formula has none.
  const double beta = op.Float("beta");
  return FusedActivation(op, b, b.Div(b.Emit("Softplus", {b.Mul(op.Input("x"), beta)}), beta));
}

Values FusedTranspose(const Op& op, Builder& b) {
  op.Ignore({"data_format"});  // The axes say it all.
  Value* x = b.Squeeze(op.Input("x"), op.Ints("fused_squeeze2_axes"));
  if (op.Choice("output_data_type", {"", "fp32"}) == "fp32") x = b.Cast(x, DType::kFloat32);
  return FusedReshape(op, b, b.Transpose(x, op.Ints("perm")));
}

// Every layer's result.
Values DenseLayers(const Op& op, Builder& b) {
  const Values weights = op.Inputs("w");
  const Values biases = op.Inputs("bias");
  if (weights.size() != op.result_count()) throw MalformedGraph("its weights do not fit its results");
  Value* x = op.Input("x");
  Values results;
  for (size_t i = 0; i < weights.size(); ++i) {
    x = b.Emit("Relu", {b.Add(Product(b, x, weights[i]), b.AsVector(biases.at(i)))});
    results.push_back(x);
  }
  return results;
}

// The pairwise term of a factorization machine.
Values SquaredProducts(const Op& op, Builder& b) {
  const auto squared = [&](Value* x) { return b.Mul(x, x); };
  Value* x = op.Input("x");
  Value* y = op.Input("y");
  Values results = {squared(x), squared(y), squared(Product(b, x, y))};
  results.push_back(b.Mul(b.Sub(results[2], Product(b, results[0], results[1])), op.Float("scalar")));
  return results;
}

// x is [batch, steps, 3, heads, size], with the queries, keys and values on axis 2.
Values PackedAttention(const Op& op, Builder& b) {
  op.Ignore({"head_number"});  // The shape has it.
  const auto part = [&](int64_t index, std::vector<int64_t> order) {
    return b.Transpose(b.Gather(op.Input("x"), b.Int(index), 2), std::move(order));
  };
  Value* queries = part(0, {0, 2, 1, 3});
  Value* scores = b.Mul(Product(b, queries, part(1, {0, 2, 3, 1})), op.Float("alpha"));
  Value* weights = b.Emit("Softmax", {scores}, {{"axis", 3}});
  return b.Transpose(Product(b, weights, part(2, {0, 2, 1, 3})), {0, 2, 1, 3});
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"fusion_repeated_fc_relu", DenseLayers},
    {"fusion_squared_mat_sub", SquaredProducts},
    {"legacy.fused_add", FusedArithmetic<"Add">},
    {"legacy.fused_divide", FusedArithmetic<"Div">},
    {"legacy.fused_multiply", FusedArithmetic<"Mul">},
    {"legacy.fused_softplus", FusedSoftplus},
    {"legacy.fused_subtract", FusedArithmetic<"Sub">},
    {"legacy.fused_transpose", FusedTranspose},
    {"self_dp_attention", PackedAttention},
});

}  // namespace

Lowerings FusedLowerings() { return kLowerings; }

}  // namespace p2o
