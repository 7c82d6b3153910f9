#pragma once

#include <optional>

#include "engine/graph/model.h"

namespace p2o {

// The constants that a typed node's results equal, if it can be folded within the budget. Otherwise it
// records on the results whatever is known of their elements. The builder and the folding pass both use it.
std::optional<Values> Evaluate(Node& node, Model& model);

}  // namespace p2o
