#pragma once

#include <string>
#include <vector>

#include "service/rpc/short_calls.h"

namespace p2o::service {

// gRPC's reflection service. It lists `services`, the health service and itself.
ShortCalls::Methods ReflectionMethods(std::vector<std::string> services);

}  // namespace p2o::service
