#pragma once

#include <span>

#include "engine/checkpoint/checkpoint.h"

namespace p2o::checkpoint {

// Marks the accumulators and step counters of TensorFlow and Paddle, which only their names tell from
// weights.
void MarkOptimizerState(std::span<Entry> entries);

}  // namespace p2o::checkpoint
