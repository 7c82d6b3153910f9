#pragma once

#include <vector>

#include "engine/paddle/legacy/translate.h"

namespace p2o::paddle {

// An old gradient operator has the attributes and the operands of its forward operator, so it goes through
// that one's row. Returns false if the operation is no gradient that is known.
bool TranslateGradient(Operation& operation, Release writer);

std::vector<LegacyName> GradientNames();

}  // namespace p2o::paddle
