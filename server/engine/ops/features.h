#pragma once

#include "engine/graph/graph.h"

namespace p2o {

// True if `x` comes from a network's layers, rather than from an input or a selection of boxes. A form that
// serves only odd empty shapes is not worth its cost there.
bool HoldsFeatures(const Value* x);

}  // namespace p2o
