#pragma once

#include "engine/graph/builder.h"

namespace p2o {

// For a node of which MayOverhang holds. It gets the padding that the shortest input needs, and then a Slice
// drops the window that this adds for some longer ones. That keeps the padding constant, and copies the
// result, which is smaller than a pool's input. It needs opset 10.
void PadShortWindows(Node& node, Builder& b);

// Objects to such a node, for a lower opset.
Values RequireWindowsToFit(const Node& node, Builder& b);

}  // namespace p2o
