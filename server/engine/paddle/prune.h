#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// Drops the operations that reach no output, and the results of `if` and `while` that nothing needs, so that
// they cannot be refused. It also sets Variable::is_used. The program must be in single assignment.
void Prune(Program& program);

}  // namespace p2o::paddle
