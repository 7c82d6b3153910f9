#pragma once

#include "engine/onnx/skeleton.h"

namespace p2o {

// Runs ONNX's full checker, strict shape inference included, without reading a large tensor.
void Check(const Skeleton& skeleton);

}  // namespace p2o
