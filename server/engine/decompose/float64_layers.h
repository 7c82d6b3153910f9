#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// A convolution, a pool, LRN or Resize of float64, from Gather, MatMul and reductions. Nothing for any other
// operator.
Values Float64Layer(const Node& node, Builder& b);

}  // namespace p2o
