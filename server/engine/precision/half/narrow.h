#pragma once

#include "engine/graph/model.h"
#include "engine/precision/half/half_options.h"

namespace p2o {

// Turns the model's float32 tensors into float16, but for those that must stay, with Casts between the two.
// Every node that it narrows has a float16 form at `opset`. The nodes must have their names.
HalfSummary NarrowToHalf(Model& model, int opset, const HalfOptions& options);

}  // namespace p2o
