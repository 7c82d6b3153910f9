#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// The first `columns` of Q in x = QR. They are orthonormal whatever the rank of `x`.
Value* OrthogonalFactor(Builder& b, Value* x, Value* columns);

}  // namespace p2o
