#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// `reshape` as Paddle 3 has it: a 0 in the target copies a length, unless `x` is empty. It is a length then.
Value* ReshapeWithLiteralZeros(Builder& b, Value* x, Value* target);
// As before Paddle 3, where a 0 copies a length even if it is computed, and `x` is empty.
Value* ReshapeWithCopyingZeros(Builder& b, Value* x, Value* target);

}  // namespace p2o
