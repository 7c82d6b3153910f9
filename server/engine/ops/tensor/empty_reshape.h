#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// `reshape` as Paddle 3 has it: a 0 in the target copies a length, unless `x` is empty. It is a length then.
Value* ReshapeWithLiteralZeros(Builder& b, Value* x, Value* target);

}  // namespace p2o
