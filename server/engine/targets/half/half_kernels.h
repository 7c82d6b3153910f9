#pragma once

// The rules of float16.h for many numbers, in vector code.

#include <cstdint>
#include <span>

#include "engine/targets/half/half_tensors.h"

namespace p2o {

// Sets each half to HalfBits(ClampedToHalf(x)).
void Narrow(std::span<const float> floats, std::span<uint16_t> halves);

// Adds the numbers to `fit`.
void Survey(std::span<const float> floats, HalfFit& fit);

}  // namespace p2o
