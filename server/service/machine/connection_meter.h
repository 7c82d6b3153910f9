#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <unordered_map>

namespace p2o::service {

// The bytes that this process's TCP connections have carried, which gRPC does not tell. Not thread-safe.
class ConnectionMeter {
 public:
  struct Traffic {
    int64_t received = 0;
    int64_t sent = 0;  // And acknowledged.
  };

  // `peer` is as gRPC spells it, such as "ipv4:127.0.0.1:58966". Zero where the kernel does not count.
  Traffic Of(const std::string& peer);

 private:
  void Measure();

  std::chrono::steady_clock::time_point measured_;
  std::unordered_map<std::string, Traffic> traffic_;
};

}  // namespace p2o::service
