#pragma once

#include <stop_token>

#include "engine/onnx/skeleton.h"

namespace p2o {

// Runs ONNX's full checker, strict shape inference included, without reading a large tensor. It takes time
// linear in the graph, and notices cancellation at each node.
void Check(const Skeleton& skeleton, const std::stop_token& stop);

}  // namespace p2o
