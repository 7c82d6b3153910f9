#pragma once

#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

// The nodes that compute with all 64 bits of an input, for all that the graph shows: the input serves as no
// index and no length, and the node takes its remainder, or its result becomes an output that is no real.
// An input of one number counts as a counter or a flag.
std::vector<const Node*> UnboundedArithmetic(Graph& graph);

}  // namespace p2o
