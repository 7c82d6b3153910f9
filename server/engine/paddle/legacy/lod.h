#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// Paddle 1.x hides in a tensor how its rows divide among images or sequences: its LoD. Where an operator of
// the graph makes that division, this hands it to the operators that need it as one more operand, a count of
// rows for each image or sequence. An operator gets no such operand if its LoD is an input's, which is one
// sequence. It becomes "legacy.unsupported_lod" if it cannot take the counts, or if they are not known.
//
// The program must be in single assignment, and not yet pruned.
void MakeLodExplicit(Program& program);

}  // namespace p2o::paddle
