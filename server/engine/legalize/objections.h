#pragma once

#include "engine/graph/model.h"
#include "engine/consumers/profile.h"

namespace p2o {

// Warns of whatever in the final graph the target's own tools will reject, and of the option that cures it.
void WarnOfObjections(Model& model, const Target& target);

}  // namespace p2o
