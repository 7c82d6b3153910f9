#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <thread>

namespace p2o::service {

// Repeats checks on a thread of its own, for what has no event to report it. Thread-safe.
class Watchdog {
 public:
  // Returns whether to go on. It must not throw.
  using Check = std::move_only_function<bool()>;

  explicit Watchdog(std::chrono::milliseconds period);

  // The first run is within one period.
  void Repeat(Check check);

 private:
  void Run(std::chrono::milliseconds period, const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::list<Check> checks_;
  std::jthread thread_;  // Last, so that it ends before the rest is destroyed.
};

}  // namespace p2o::service
