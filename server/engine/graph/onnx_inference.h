#pragma once

#include <vector>

#include "engine/graph/graph.h"

namespace p2o {

// The types of a standard node's results, from ONNX's own inference function. A length that it cannot tell is
// an unknown Dim. Throws if the operands contradict each other.
std::vector<Type> InferWithOnnx(const Node& node);

}  // namespace p2o
