#include "service/jobs/transfer_clock.h"

#include <algorithm>

namespace p2o::service {

void TransferClock::Restart(Clock::time_point now, int64_t message_bytes) {
  since_ = now;
  counted_ = 0;
  unexplained_ = std::max(message_bytes, kMostMessageBytes);
  connection_bytes_.reset();
}

bool TransferClock::Count(int64_t bytes, Clock::time_point now) {
  counted_ += bytes;
  if (counted_ < kStepBytes) return false;
  Restart(now);
  return true;
}

Seconds TransferClock::Silence(Clock::time_point now, const std::function<Connection()>& measure) {
  if (!connection_bytes_) {
    if (now - since_ < patience_) return Seconds(0);
    connection_bytes_ = measure().bytes;
    since_ = now;
  } else if (unexplained_ > 0) {
    const Connection connection = measure();
    if (const int64_t gained = connection.bytes - *connection_bytes_; gained >= kStepBytes) {
      *connection_bytes_ += gained;
      unexplained_ -= gained / std::max<int64_t>(connection.calls, 1);
      since_ = now;
    }
  }
  return now - since_;
}

}  // namespace p2o::service
