#pragma once

#include "engine/graph/graph.h"

namespace p2o {

// Throws if fixed lengths contradict each other in a way that ONNX's inference lets pass, and that would then
// fail in every run. ONNX's inference must have accepted the node.
void RequireFittingLengths(const Node& node);

}  // namespace p2o
