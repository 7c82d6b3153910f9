#pragma once

// The arguments that quantizers and dequantizers share.

#include <cstdint>
#include <optional>

#include "engine/ops/op.h"

namespace p2o {

// The largest integer of a signed type of this many bits.
float LevelsOf(int64_t bits);
// For quantize_linear and dequantize_linear, to which Paddle 3 added explicit bounds.
float ReadLinearLevels(const Op& op);

// `quant_axis`. A negative one means that the whole tensor has one scale.
std::optional<int64_t> ReadAxis(const Op& op);

// For an operator that only watches `x`: notes the range, if it is one known number, and returns `x`.
Value* Observed(Value* x, const Value* range);

}  // namespace p2o
