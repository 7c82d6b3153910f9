#pragma once

#include <optional>

#include "engine/paddle/program.h"

namespace p2o::paddle {

// Gives an operation of PIR's operator dialect its canonical type, and names its positional operands. If it
// works in place, returns the operand whose buffer its first result is.
std::optional<VariableId> TranslatePir(Operation& operation);

}  // namespace p2o::paddle
