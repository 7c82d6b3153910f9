#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// `x` in at least single precision, in which Paddle's kernels accumulate.
inline Value* Widened(Builder& b, Value* x) {
  return x->dtype() == DType::kFloat64 ? x : b.Cast(x, DType::kFloat32);
}

}  // namespace p2o
