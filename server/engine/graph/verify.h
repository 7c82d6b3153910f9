#pragma once

#include <string_view>

#include "engine/graph/graph.h"

namespace p2o {

// Throws an internal error, naming `stage`, unless every value is typed, defined before its uses and in their
// scope, and knows its producer and its uses.
void Verify(Graph& graph, std::string_view stage);

}  // namespace p2o
