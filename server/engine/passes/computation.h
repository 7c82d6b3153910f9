#pragma once

#include <cstddef>

#include "engine/graph/graph.h"

namespace p2o {

// The hash and the equality of nodes that compute the same. Reals are compared by their bits, so NaN equals
// itself. The hash covers all that the equality does, or siblings would each be compared with all the others.
struct SameComputation {
  size_t operator()(const Node* node) const;
  bool operator()(const Node* a, const Node* b) const;
};

}  // namespace p2o
