#include "engine/ops/spectral/complex_parts.h"

namespace p2o {
namespace {

// The part that `z` was joined from, or null. Through this, a chain of complex operators never packs its
// values.
Value* JoinedPart(const Value* z, size_t index) {
  const int64_t last = z->rank() - 1;
  const Node* join = z->producer();
  if (!join || !join->Is("Concat") || join->inputs().size() != 2 || join->Int("axis", 0) != last)
    return nullptr;
  const Node* widen = join->input(index)->producer();
  if (!widen || !widen->Is("Unsqueeze") || widen->input(1)->AsInts() != std::vector{last}) return nullptr;
  return widen->input(0);
}

}  // namespace

ComplexParts SplitComplex(Builder& b, Value* z) {
  const auto part = [&](int index) {
    Value* joined = JoinedPart(z, index);
    return joined ? joined : b.Gather(z, b.Int(index), -1);
  };
  return {part(0), part(1)};
}

Value* JoinComplex(Builder& b, const ComplexParts& parts) {
  return b.Concat({b.Unsqueeze(parts.real, {-1}), b.Unsqueeze(parts.imag, {-1})}, -1);
}

Value* Conjugate(Builder& b, Value* z) { return b.Mul(z, b.Reals({1, -1}, z->dtype())); }

DType PartType(DType dtype) {
  if (!IsComplex(dtype)) return dtype;
  return dtype == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
}

Type InRealForm(Type type) {
  if (IsComplex(type.dtype) && type.shape) type.shape->emplace_back(2);
  type.dtype = PartType(type.dtype);
  return type;
}

}  // namespace p2o
