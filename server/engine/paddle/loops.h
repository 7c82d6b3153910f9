#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// All work on a program in single assignment.

// Paddle carries whatever a loop reads, weights included. What a body hands on unchanged is no longer
// carried, so that constants stay constant. This runs before pruning.
void HoistUnchanged(Block& block);

// Gives each `while` two attributes, which list places among its variables. This runs after pruning.
//   stacked_results   The arrays that are stacked after it, and so hold elements of one shape.
//   placeholders      The tensors that the body creates, and that Paddle starts with a scalar of its own.
void AnnotateLoops(Program& program);

}  // namespace p2o::paddle
