#pragma once

// Most operators that take complex numbers only move, add or multiply them. Their real lowerings serve, run
// on the real and the imaginary parts in turn.

#include <functional>
#include <string_view>

#include "engine/ops/scope.h"

namespace p2o {

bool WorksByParts(std::string_view type);

// `lower_real` runs the operator's real lowering on a copy of the operation.
Values LowerByParts(const paddle::Operation& operation, Scope& scope,
                    const std::function<Values(const paddle::Operation&)>& lower_real);

}  // namespace p2o
