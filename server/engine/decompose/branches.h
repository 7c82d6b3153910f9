#pragma once

// Control flow whose every result is computed by a pass of a Loop, or else is an empty constant.

#include "engine/graph/builder.h"

namespace p2o {

// A stack without rows. Its other lengths are the true ones if an operand or an input has them too, or else
// 0.
Value* NoRows(const Node& loop, Builder& b, const Type& type);

// Puts a loop that may make no pass into a branch, which runs if it makes one.
void LoopInBranch(Node& loop, Builder& b);
// Makes each branch of an If a Loop of one pass or none, and joins the flattened results of the two.
void BranchesAsLoops(Node& branching, Builder& b);

}  // namespace p2o
