#pragma once

// For consumers that have no float64.

#include "engine/graph/builder.h"

namespace p2o {

// Computes a node of float64 in float32, with a warning. It leaves the node if NeedsFloat64 holds.
Values InSinglePrecision(const Node& node, Builder& b);

// Whether float32 would not merely round this node's result: it has a constant outside that range, or takes
// an angle or a remainder, or scales a length by a factor with many digits.
bool NeedsFloat64(const Node& node);

// Whether this is a float64 constant with a number that float32 would make infinite.
bool PassesFloat32(const Value* x);

}  // namespace p2o
