#pragma once

#include <optional>

#include "engine/graph/graph.h"

namespace p2o {

// The result of an elementwise node whose operands are small constants. Unset for any other operator, and
// where a runtime would fail or be free to choose, as in an integer division by zero.
std::optional<Tensor> ComputeElementwise(const Node& node);

}  // namespace p2o
