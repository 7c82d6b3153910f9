#include "service/jobs/watchdog.h"

#include <utility>

namespace p2o::service {

Watchdog::Watchdog(std::chrono::milliseconds period)
    : thread_([this, period](const std::stop_token& stop) { Run(period, stop); }) {}

void Watchdog::Repeat(Check check) {
  const std::scoped_lock lock(mutex_);
  if (checks_.empty()) added_.notify_one();
  checks_.push_back(std::move(check));
}

void Watchdog::Run(std::chrono::milliseconds period, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [this] { return !checks_.empty(); })) {
    added_.wait_for(lock, stop, period, [] { return false; });
    if (stop.stop_requested()) return;
    std::list<Check> checks = std::exchange(checks_, {});
    lock.unlock();  // A check takes locks of its own.
    checks.remove_if([](Check& check) { return !check(); });
    lock.lock();
    checks_.splice(checks_.end(), checks);
  }
}

}  // namespace p2o::service
