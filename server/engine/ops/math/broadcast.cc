#include "engine/ops/math/broadcast.h"

namespace p2o {

DType CommonType(DType a, DType b) {
  if (a == b || b == DType::kBool) return a;
  if (a == DType::kBool) return b;
  if (IsFloat(a) != IsFloat(b)) return IsFloat(a) ? a : b;
  if (ByteSize(a) != ByteSize(b)) return ByteSize(a) > ByteSize(b) ? a : b;
  return IsFloat(a) ? DType::kFloat32 : DType::kInt16;
}

std::pair<Value*, Value*> BroadcastOperands(const Op& op, Builder& b) {
  const DType dtype = CommonType(op.Input("x")->dtype(), op.Input("y")->dtype());
  Value* x = b.Cast(op.Input("x"), dtype);
  Value* y = b.Cast(op.Input("y"), dtype);
  // Some kernels swap the operands in order to broadcast, and forget to swap their roles.
  if (op.Bool("higher_rank_goes_first", false) && x->rank() < y->rank()) std::swap(x, y);
  const int64_t axis = op.Int("axis", -1);
  if (axis == -1 || x->rank() == y->rank()) return {x, y};
  const Value* higher = x->rank() > y->rank() ? x : y;
  Value*& lower = x->rank() > y->rank() ? y : x;
  if (axis < 0) throw Unsupported(Format("axis = {} is not supported", axis));
  const int64_t rank = higher->rank() - higher->Axis(axis);
  // Paddle drops trailing axes of length 1 that do not fit.
  lower = lower->rank() > rank ? b.Squeeze(lower, Indices(rank, lower->rank()))
                               : b.Unsqueeze(lower, Indices(lower->rank(), rank));
  return {x, y};
}

}  // namespace p2o
