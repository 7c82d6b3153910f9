#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// The old format says if/else as two one-armed `if`s, the second on the negated condition, and then one
// `select_input` for each result. This makes one `if` of them. It runs while variables are still overwritten.
void JoinBranches(Block& block, Program& program);

}  // namespace p2o::paddle
