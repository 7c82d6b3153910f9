#pragma once

#include <utility>

#include "engine/ops/op.h"

namespace p2o {

// The type in which Paddle combines values of these two.
DType CommonType(DType a, DType b);

// The operands x and y of an elementwise operator, in one type and ready for NumPy's broadcasting. An old
// operator's `axis` says where the operand of lower rank starts.
std::pair<Value*, Value*> BroadcastOperands(const Op& op, Builder& b);

}  // namespace p2o
