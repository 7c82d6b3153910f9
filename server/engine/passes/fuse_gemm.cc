#include "engine/passes/rewriting.h"

namespace p2o {
namespace {

bool IsMatrix(const Value* x) { return x->type.shape && x->rank() == 2; }

Values Fused(const Value* product, Value* bias, const Node& sum, Builder& b) {
  const Node* matmul = SoleProducerOf(product, "MatMul");
  if (!matmul || !std::ranges::all_of(matmul->inputs(), IsMatrix) || !HaveSameType(product, sum.output()))
    return {};
  // A runtime's Gemm leaves out the bias if the inner axis is empty. Small runtimes want a row as the
  // bias.
  const Dim inner = matmul->input(1)->dim(0);
  if (!inner.is_number() || inner == 0 || !bias->type.shape || bias->rank() == 0 ||
      bias->dim(-1) != product->dim(1))
    return {};
  if (bias->rank() == 2 && bias->dim(0) != 1) return {};
  Values inputs = {matmul->input(0), matmul->input(1), bias};
  Attributes attributes;
  if (const Node* transpose = ProducerOf(inputs[1], "Transpose");
      transpose && transpose->Ints("perm") == std::vector<int64_t>{1, 0}) {
    inputs[1] = transpose->input(0);
    attributes.emplace_back("transB", 1);
  }
  b.set_origin(matmul->origin);
  return b.Emit("Gemm", inputs, attributes);
}

}  // namespace

bool FuseGemm(Model& model) {
  return Rewrite(model, [](Node& node, Builder& b) -> Values {
    const DType dtype = node.output()->dtype();
    if (!node.Is("Add") || (dtype != DType::kFloat32 && dtype != DType::kFloat16)) return {};
    const Values fused = Fused(node.input(0), node.input(1), node, b);
    return fused.empty() ? Fused(node.input(1), node.input(0), node, b) : fused;
  });
}

}  // namespace p2o
