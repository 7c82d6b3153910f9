#pragma once

#include "engine/consumers/profile.h"

namespace p2o {

// Where the opset or the consumer lacks an element type for a node, emits the node again in one that holds
// the same values, between casts. Returns nothing if it is fine as it is.
Values InSupportedTypes(const Node& node, Builder& b, const Profile& profile, int opset);

}  // namespace p2o
