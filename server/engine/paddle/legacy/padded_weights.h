#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// Paddle Inference gives some matrices of `fc` four more rows and columns, and declares them with neither a
// type nor a shape. This works both out from the layer.
void DeclarePaddedWeights(const Block& block, Program& program);

}  // namespace p2o::paddle
