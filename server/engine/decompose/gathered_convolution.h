#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// A Conv whose kernel has no fixed shape, as a product with the gathered windows.
Values ConvolutionByGathering(const Node& node, Builder& b);

}  // namespace p2o
