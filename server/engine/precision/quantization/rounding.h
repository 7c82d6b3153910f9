#pragma once

// Paddle's rounding, in the order of its own float32 operations: for one number, and as nodes.

#include "engine/ops/quantization/composites.h"

namespace p2o {

// What Paddle multiplies by before it rounds.
float Multiplier(const Grid& grid, float range);

// The scale with which QuantizeLinear, which divides and sends ties to even, rounds most nearly as Paddle
// does.
float OnnxScale(const Grid& grid, float range);

// Any composite node as plain arithmetic, for what QuantizeLinear cannot say.
Value* ByArithmetic(const Node& composite, Builder& b);

}  // namespace p2o
