#pragma once

#include "engine/graph/model.h"

namespace p2o {

// Sets the types of a standard node's results from its operands. What the results' types already say, and
// inference cannot tell, is kept, so symbols survive a second call. Not for If and Loop: the builder types
// those.
void InferTypes(Node& node, Symbols& symbols);

}  // namespace p2o
