#pragma once

#include <functional>

#include "engine/ops/op.h"

namespace p2o {

// Reads `data_format`. ONNX's image operators have channels on axis 1.
bool IsChannelsLast(const Op& op);

// Runs `compute` on `x` with its channels on axis 1, and gives the result the operator's layout again.
Value* InChannelsFirst(const Op& op, Builder& b, Value* x, const std::function<Value*(Value*)>& compute);

// Shapes one value for each channel, so that it broadcasts against `x` in the operator's layout.
Value* PerChannel(const Op& op, Builder& b, Value* values, const Value* x);

}  // namespace p2o
