#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// Adds the attributes that an old operator lacks, and marks those that hold Paddle's default.
void ApplyDefaults(Operation& operation);

}  // namespace p2o::paddle
