#pragma once

// The inner loops that scale a weight, as a folded batch norm does, in vector code.

#include <span>

namespace p2o {

void Multiply(std::span<float> values, float factor);
// There is a factor for each value.
void Multiply(std::span<float> values, std::span<const float> factors);

}  // namespace p2o
