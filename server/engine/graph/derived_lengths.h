#pragma once

#include <optional>

#include "engine/graph/graph.h"
#include "engine/graph/symbols.h"

namespace p2o {

// The shape of a node's first result as formulas of its operands' free lengths, of which ONNX's inference
// knows nothing. It is unknown where there is no rule. ONNX's inference must have accepted the node.
std::optional<Shape> DerivedShape(const Node& node, Symbols& symbols);

}  // namespace p2o
