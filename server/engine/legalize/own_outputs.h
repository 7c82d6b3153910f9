#pragma once

#include "engine/graph/model.h"

namespace p2o {

// ONNX names a graph's outputs after the nodes that produce them. So an output that is an input, a constant,
// an outer value or a repeat gets an Identity. Only an input that Paddle returns under its own name needs
// none.
void OwnOutputs(Model& model);

}  // namespace p2o
