#pragma once

// The engine's own types as the API's messages.

#include "engine/onnx/names.h"
#include "engine/paddle/program.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

v1::ModelFormat ToMessage(paddle::GraphFormat format);
v1::TensorInfo ToMessage(const Value* value, Names& names);
// As the file declares it, for a model that does not convert.
v1::TensorInfo ToMessage(const paddle::Variable& variable);

}  // namespace p2o
