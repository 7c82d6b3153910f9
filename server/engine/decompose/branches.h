#pragma once

// Control flow whose every result is computed by a pass of a Loop, or else is an empty constant.

#include "engine/graph/builder.h"

namespace p2o {

// Puts a loop that may make no pass into a branch, which runs if it makes one.
void LoopInBranch(Node& loop, Builder& b);
// Makes each branch of an If a Loop of one pass or none, and joins the flattened results of the two.
void BranchesAsLoops(Node& branching, Builder& b);

}  // namespace p2o
