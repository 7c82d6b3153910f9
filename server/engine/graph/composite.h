#pragma once

#include <string_view>

namespace p2o {

// The domain of the nodes whose form depends on the consumer, and which stay whole until that is looked at.
// No custom operator can have it, because of the space.
inline constexpr std::string_view kCompositeDomain = "p2o composite";

}  // namespace p2o
