#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// An elementwise function of float64, to that type's precision and over its whole range, from Sin, Tanh, Exp,
// Log and Sqrt. Nothing for any other operator.
Values Float64Function(const Node& node, Builder& b);

}  // namespace p2o
