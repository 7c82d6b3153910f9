#pragma once

#include <functional>

#include "engine/graph/builder.h"

namespace p2o {

// For an axis that only the run knows, among `rank` axes. ONNX wants axes as constants, so each that `fits`
// the operands' fixed lengths gets a branch. Any other is an error in Paddle.
Values OnComputedAxis(Builder& b, Value* axis, int64_t rank, const std::function<bool(int64_t)>& fits,
                      const std::function<Values(int64_t)>& lower);

// For each of `rank` axes, whether the vector `axes` names it.
Value* AxisFlags(Builder& b, Value* axes, int64_t rank);

}  // namespace p2o
