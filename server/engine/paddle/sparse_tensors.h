#pragma once

// A sparse tensor in coordinate format is three variables: its values, its indices and its shape. As a result
// they are in that order. As the operand `x` they are the ports `x`, `x_indices` and `x_shape`, so that a
// dense lowering sees the values.

#include "engine/paddle/program.h"

namespace p2o::paddle {

inline constexpr VariableId kSparseParts = 3;

// Gives each part of a sparse operator's operands its own port.
void SplitSparseOperands(Operation& operation);

}  // namespace p2o::paddle
