#pragma once

#include "engine/ops/scope.h"

namespace p2o {

// Lowers an operation. If it needs the rank of an operand that has several, it is lowered for each of them,
// under an If. A rank that it cannot take gets no branch, and fails at run time as it does in Paddle.
Values LowerAtEachRank(const paddle::Operation& operation, Scope& scope);

// An output must declare one rank. Where branches or passes give `x` several, this returns it with a type of
// Paddle's declared rank, and warns. Any other value is returned as it is.
Value* WithDeclaredRank(Builder& b, Value* x, const paddle::Variable& output);

}  // namespace p2o
