#pragma once

#include <string_view>

namespace p2o::service {

// Whether HOST:PORT is localhost or a loopback address. No other name counts, as it may resolve to anything.
bool IsLoopback(std::string_view address);

}  // namespace p2o::service
