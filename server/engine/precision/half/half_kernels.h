#pragma once

// The rules of float16.h for many numbers, in vector code.

#include <cstddef>
#include <span>

#include "engine/precision/half/half_tensors.h"

namespace p2o {

// Sets each two bytes to HalfBits(ClampedToHalf(x)).
void Narrow(std::span<const float> floats, std::span<std::byte> halves);

// Adds the numbers to `fit`.
void Survey(std::span<const float> floats, HalfFit& fit);

}  // namespace p2o
