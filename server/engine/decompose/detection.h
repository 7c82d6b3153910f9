#pragma once

// RoiAlign and MaxRoiPool as loops over the boxes.

#include "engine/graph/builder.h"

namespace p2o {

Values RoiAlignInLoop(const Node& node, Builder& b);
Values AlignedRoiAlign(const Node& node, Builder& b);
Values MaxRoiPoolInLoop(const Node& node, Builder& b);

}  // namespace p2o
