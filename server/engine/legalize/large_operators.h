#pragma once

#include "engine/consumers/profile.h"
#include "engine/passes/simplify.h"

namespace p2o {

// Leaves the graph with the large operators that the profile runs at this opset, and with no others.
void FitLargeOperators(Model& model, int opset, const SimplifyOptions& options, const Profile& profile);

}  // namespace p2o
