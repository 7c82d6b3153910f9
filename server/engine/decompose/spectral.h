#pragma once

// The Fourier transform.

#include "engine/graph/builder.h"

namespace p2o {

Values DftByMatrix(const Node& node, Builder& b);
// Unless the length is a power of two.
Values DftInFloat64(const Node& node, Builder& b);

}  // namespace p2o
