#pragma once

#include <string_view>

namespace p2o::cli {

// Whether all that a gRPC target names is on this machine: localhost, loopback addresses or a Unix socket. No
// other name counts, as it may resolve to something else by the time of the call.
bool IsLocalAddress(std::string_view target);

}  // namespace p2o::cli
