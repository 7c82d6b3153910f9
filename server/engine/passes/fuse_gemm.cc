#include "engine/passes/pattern.h"
#include "engine/passes/rewriting.h"

namespace p2o {
namespace {

bool IsMatrix(const Value* x) {
  return x->type.shape && x->rank() == 2 && (x->dtype() == DType::kFloat32 || x->dtype() == DType::kFloat16);
}

bool IsRow(const Value* x) { return x->type.shape && (x->rank() == 1 || (x->rank() == 2 && x->dim(0) == 1)); }

}  // namespace

bool FuseGemm(Model& model) {
  const Pattern x = Pattern().Where(IsMatrix);
  const Pattern weight;
  const Pattern transposed = Call("Transpose", {weight});
  const Pattern right = (transposed | weight).Where(IsMatrix);
  const Pattern product = Call("MatMul", {x, right}).Sole();
  const Pattern bias = Pattern().Where(IsRow);  // Small runtimes take no other.
  const auto gemm = [&](const Match& m) -> Patch {
    // Some runtimes leave out the bias if the inner axis is empty.
    const Dim inner = m[right]->dim(0);
    if (!inner.is_number() || inner == 0 || m[bias]->dim(-1) != m[product]->dim(1)) return {};
    if (m[transposed] && m[right]->producer()->Ints("perm") != std::vector<int64_t>{1, 0}) return {};
    return [&](Builder& b) {
      b.set_origin(m[product]->producer()->origin);
      return b.Emit("Gemm", {m[x], m[weight], m[bias]},
                    m[transposed] ? Attributes{{"transB", 1}} : Attributes());
    };
  };
  return Fuse(model, {{product + bias, gemm}});
}

}  // namespace p2o
