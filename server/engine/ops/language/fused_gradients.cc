#include "engine/ops/language/families.h"
#include "engine/ops/language/steps.h"
#include "engine/ops/network/widening.h"

// Steps of a backward pass that are public functions.

namespace p2o {
namespace {

Values AddEmbeddingGradient(const Op& op, Builder& b) {
  Value* table = InputOfRank(op, "main_grad_", 2);
  Value* rows =
      b.Reshape(b.Cast(op.Input("out_grad"), table->dtype()), b.Concat({b.Ints({-1}), b.Length(table, 1)}));
  Value* tokens = b.Unsqueeze(b.AsVector(b.Cast(op.Input("token_indices"), DType::kInt64)), {1});
  return b.Emit("ScatterElements", {table, b.Expand(tokens, b.ShapeOf(rows)), rows},
                {{"axis", 0}, {"reduction", "add"}});
}

Values CrossEntropyGradient(const Op& op, Builder& b) {
  constexpr int64_t kIgnoredLabel = -100;
  Value* softmax = Widened(b, op.Input("softmax"));
  Value* shape = b.Concat({b.ShapeOf(softmax, 0, -1), b.Ints({1})});
  Value* labels = b.Reshape(b.Cast(op.Input("label"), DType::kInt64), shape);
  Value* errors = b.Sub(softmax, b.Cast(b.Equal(labels, b.Iota(b.Length(softmax, -1))), softmax->dtype()));
  Value* gradient = b.Mul(errors, b.Reshape(b.Cast(op.Input("loss_grad"), softmax->dtype()), shape));
  return b.Cast(b.Where(b.Equal(labels, kIgnoredLabel), 0, gradient), DType::kBfloat16);
}

// Of swiglu(o1) * probs: the gradients of both, and the product itself.
Values WeightedSwiGluGradient(const Op& op, Builder& b) {
  const DType dtype = op.Input("o1")->dtype();
  const Values halves = b.SplitEvenly(b.Cast(op.Input("o1"), DType::kFloat32), -1, 2);
  Value* upstream = b.Cast(op.Input("do2_s"), DType::kFloat32);
  Value* weights = b.Reshape(op.Input("unzipped_probs"), b.Concat({b.ShapeOf(upstream, 0, -1), b.Ints({1})}));
  Value* sigmoid = b.Emit("Sigmoid", {halves[0]});
  Value* silu = b.Mul(halves[0], sigmoid);
  Value* slope = b.Mul(sigmoid, b.Sub(b.Add(halves[0], 1), silu));
  Value* y = b.Mul(silu, halves[1]);
  Value* weighted = b.Mul(upstream, weights);
  return {b.Cast(b.Concat({b.Mul(b.Mul(weighted, halves[1]), slope), b.Mul(weighted, silu)}, -1), dtype),
          b.Reduce("ReduceSum", b.Mul(upstream, y), {-1}, true), b.Cast(b.Mul(y, weights), dtype)};
}

constexpr auto kLowerings = std::to_array<Lowering>({
    {"cross_entropy_with_softmax_bwd_w_downcast", CrossEntropyGradient},
    {"embedding_grad_add_to", AddEmbeddingGradient},
    {"fused_swiglu_weighted_bwd", WeightedSwiGluGradient},
});

}  // namespace

Lowerings FusedGradientLowerings() { return kLowerings; }

}  // namespace p2o
