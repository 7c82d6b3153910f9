#pragma once

#include "engine/paddle/program.h"

namespace p2o::paddle {

// Frees the gradient operators from what only a training kernel computes.
//
// A forward operator saves results for its gradient: its operand's shape, a mask, statistics. Each of those
// is replaced by the operand that it stands for, or dropped where the lowering computes it anew.
//
// An operator that only picks elements, such as gather, has the same gradient as any other once it is known
// which it picked. So the forward operator is repeated on the positions of its operand's elements, counted
// from 1. The gradient operator is left with that result as "positions", the operand as "source", and
// "out_grad". The second result of "internal.positions" holds zeros, for an operator that writes to a tensor.
//
// The program must be in single assignment, and not yet pruned.
void PrepareGradients(Program& program);

}  // namespace p2o::paddle
