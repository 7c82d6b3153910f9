#pragma once

// The options that say which consumer a model is for.

#include <vector>

#include "engine/consumers/profile.h"
#include "p2o/v1/conversion.pb.h"

namespace p2o {

std::vector<v1::Backend> Backends();

// Throws if the options are not valid, or contradict each other.
Profile ProfileOf(const v1::ConvertOptions& options);

// Fills in the defaults of `backend` and of that backend's own options.
void ResolveConsumerOptions(const Profile& profile, v1::ConvertOptions& options);

}  // namespace p2o
