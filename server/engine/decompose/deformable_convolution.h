#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// A DeformConv of images: its taps are gathered, and then mixed by a 1x1 convolution.
Values DeformConvByGathering(const Node& node, Builder& b);

}  // namespace p2o
