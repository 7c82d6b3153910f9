#pragma once

#include <span>

#include "engine/base/error.h"
#include "engine/paddle/program.h"

namespace p2o {

// Puts into the remedies of the problems that blame an operator the option that leaves all those operators
// out of `program`: no NMS, or else the tensors before them as outputs.
void OfferWaysRound(const paddle::Program& program, std::span<Problem> problems);

}  // namespace p2o
