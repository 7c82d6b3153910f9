#pragma once

#include "engine/graph/model.h"

namespace p2o {

// Hides from a runtime's optimiser each integer quotient whose dividend is 1, or may be once constants are
// folded. Nothing may simplify the graph afterwards.
void HideIntegerReciprocals(Model& model);

}  // namespace p2o
