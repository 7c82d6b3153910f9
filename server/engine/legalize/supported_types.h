#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// Where the opset or ONNX Runtime lacks an element type for a node, emits the node again in one that holds
// the same values, between casts. Returns nothing if it is fine as it is.
Values InSupportedTypes(const Node& node, Builder& b, int opset);

}  // namespace p2o
