#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// Both work on a program in single assignment.

// Paddle carries whatever a loop reads, weights included. What a body hands on unchanged is no longer
// carried, so that constants stay constant. This runs before pruning.
void HoistUnchanged(Block& block);

// Gives each `while` the attribute `stacked_results`: the arrays that are stacked after it, and so hold
// elements of one shape. This runs after pruning.
void NoteStackedArrays(Block& block);

}  // namespace p2o::paddle
