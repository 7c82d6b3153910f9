#pragma once

#include <string_view>

#include "engine/graph/builder.h"

namespace p2o {

// The spatial lengths of `x` in the order of a grid's last axis: width, height, depth.
Value* GridLengths(Builder& b, Value* x);

// Where each point of a sampling grid lies in `x`, in pixels. With "border" and "reflection" padding, it lies
// inside. The result has at least single precision.
Value* GridPositions(Builder& b, Value* x, Value* grid, std::string_view padding, bool align_corners);

}  // namespace p2o
