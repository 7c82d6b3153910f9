#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "service/jobs/clock.h"

namespace p2o::service {

// Tells how long ago a transfer last gained a step of bytes. gRPC shows only whole messages, which may be
// many steps long, so in between it looks at the bytes of the connection. Not thread-safe.
class TransferClock {
 public:
  static constexpr int64_t kStepBytes = 64 << 10;  // With less, a trickle could hold a place for ever.
  static constexpr int64_t kMostMessageBytes = 4 << 20;

  // It looks at the connection only after `patience`, which a silence does not count.
  TransferClock(Seconds patience, Clock::time_point now) : patience_(patience), since_(now) {}

  // `message_bytes` is the most that the next message can have. Once the call's share of the connection
  // has carried that much, the rest was other calls'.
  void Restart(Clock::time_point now, int64_t message_bytes = kMostMessageBytes);
  // A message has arrived or left. Returns whether that completes a step.
  bool Count(int64_t bytes, Clock::time_point now);
  struct Connection {
    int64_t bytes = 0;  // A running total.
    int64_t calls = 1;  // Those that share it.
  };
  // Call it often.
  Seconds Silence(Clock::time_point now, const std::function<Connection()>& measure);

 private:
  Seconds patience_;
  Clock::time_point since_;
  int64_t counted_ = 0;
  int64_t unexplained_ = kMostMessageBytes;  // What the connection may still carry for this call.
  std::optional<int64_t> connection_bytes_;  // At the last step.
};

}  // namespace p2o::service
