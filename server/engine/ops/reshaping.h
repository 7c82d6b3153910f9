#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// Merges the axes from `first` up to but excluding `end` into one. No axes merge into a length of 1.
Value* MergeAxes(Builder& b, Value* x, int64_t first, int64_t end);

// `x` as a matrix whose rows are the axes before `axis`.
Value* AsMatrix(Builder& b, Value* x, int64_t axis);

}  // namespace p2o
