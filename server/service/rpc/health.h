#pragma once

#include <atomic>

#include "service/rpc/short_calls.h"

namespace p2o::service {

// What gRPC's health service says of the server as a whole, and of the converter.
struct Health {
  std::atomic<bool> is_alive = true;
  std::atomic<bool> is_ready = true;
};

// `health` must outlive the methods.
ShortCalls::Methods HealthMethods(const Health& health);

}  // namespace p2o::service
