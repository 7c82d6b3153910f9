#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// A confident detector's sigmoid gives many scores of exactly 1, and NMS then decides by their order. ONNX
// Runtime's Sigmoid is an approximation that reaches 1 elsewhere, and not even monotonically, so it would
// keep other boxes. If `scores` are rearranged sigmoids, this computes them again by Paddle's formula.
Value* WithExactSaturation(Builder& b, Value* scores);

}  // namespace p2o
