#pragma once

// The Fourier transform.

#include "engine/graph/builder.h"

namespace p2o {

Values DftByMatrix(const Node& node, Builder& b);
// Unless the length is a power of two.
Values DftInFloat64(const Node& node, Builder& b);

bool MayTransformNothing(const Node& dft);
// Gives an empty signal one point, and takes it away from the result.
void TransformAtLeastOne(Node& dft, Builder& b);

}  // namespace p2o
