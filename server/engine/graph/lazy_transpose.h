#pragma once

#include "engine/graph/tensor.h"

namespace p2o {

// A matrix with its two axes swapped. It is meant to be read once, in order: it then holds one band of the
// result at a time, and nothing after the last.
Tensor LazyTransposed(const Tensor& matrix);

}  // namespace p2o
