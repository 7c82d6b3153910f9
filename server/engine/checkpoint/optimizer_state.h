#pragma once

#include <span>

#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

// Marks the accumulators and step counters of TensorFlow and Paddle, by their names and by what
// stands beside them. When in doubt, a tensor is a weight.
void MarkOptimizerState(std::span<Entry> entries);

}  // namespace p2o::checkpoint
