#pragma once

// The forms of the composite node kStableTopK.

#include "engine/graph/builder.h"

namespace p2o {

// ONNX's TopK puts equal elements in their order, but not every runtime's does. Three TopKs need no such
// promise and would slow a detector down, so an If takes them only where a few equal numbers come out
// shuffled.
Values TopKWithSpareOrder(const Node& node, Builder& b);
Values PlainTopK(const Node& node, Builder& b);

}  // namespace p2o
