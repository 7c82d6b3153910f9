#pragma once

// The inner loops that turn a weight into 8-bit integers, in vector code.

#include <cstddef>
#include <span>

#include "engine/ops/quantization/composites.h"

namespace p2o {

// The integer for `x`, in the order of Paddle's own float32 operations. It is within the grid's bounds even
// for NaN.
float Quantized(float x, const Grid& grid, float range, float multiplier);

// The same for each value, which has a range and a multiplier of its own.
void Quantize(std::span<float> values, const Grid& grid, std::span<const float> ranges,
              std::span<const float> multipliers);

// Keeps the lowest byte of each whole number.
void PackBytes(std::span<const float> integers, std::span<std::byte> bytes);

}  // namespace p2o
