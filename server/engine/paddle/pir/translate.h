#pragma once

#include <optional>

#include "engine/paddle/program.h"

namespace p2o::paddle {

// A result that is an operand's buffer.
struct InPlace {
  VariableId operand;
  size_t result = 0;
};

// Gives an operation of PIR's operator dialect its canonical type, and names its positional operands.
std::optional<InPlace> TranslatePir(Operation& operation);

}  // namespace p2o::paddle
