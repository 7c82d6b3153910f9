#pragma once

#include "engine/graph/graph.h"

namespace p2o {

// Whether ONNX Runtime's CPU provider computes this operand in this type, given that ONNX allows it.
bool OnnxRuntimeHasKernel(const Node& node, size_t slot, DType dtype, int opset);

}  // namespace p2o
