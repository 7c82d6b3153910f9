#pragma once

#include "engine/graph/model.h"

namespace p2o {

// ONNX Runtime rewrites (1 / x) * y as y / x, also for integers, where the two differ. This hides from it
// each integer quotient whose dividend is 1, or may be once the runtime has folded constants. Nothing may
// simplify the graph afterwards.
void HideIntegerReciprocals(Model& model);

}  // namespace p2o
