#pragma once

#include <optional>
#include <vector>

#include "engine/graph/graph.h"
#include "engine/graph/symbols.h"

namespace p2o {

// What is known of the elements of a small result, from shapes and from its operands' partly known elements.
// This is how shape arithmetic folds where only some lengths are fixed. Booleans come back as 0 and 1.
std::optional<std::vector<Dim>> PartialElements(const Node& node, size_t result, Symbols& symbols);

}  // namespace p2o
