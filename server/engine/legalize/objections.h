#pragma once

#include "engine/consumers/profile.h"
#include "engine/legalize/quirks.h"

namespace p2o {

// Refuses whatever in the final graph the consumer would reject or get wrong, and names the option that cures
// it. What a profile that only warns would reject becomes a warning.
void RaiseObjections(Model& model, const Profile& profile, const Quirks& quirks);

}  // namespace p2o
