#pragma once

// Runs of `size` indices along an axis that share a scale. The last may be shorter.

#include "engine/graph/builder.h"

namespace p2o {

Value* LargestInGroups(Builder& b, Value* x, int64_t axis, int64_t size);
// Gives each index that `x` has on the axis the number of its group.
Value* SpreadOverGroups(Builder& b, Value* numbers, Value* x, int64_t axis, int64_t size);

}  // namespace p2o
