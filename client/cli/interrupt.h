#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace p2o::cli {

// While it lives, Ctrl-C, SIGTERM and SIGHUP run `clean_up` on a thread of its own, and then end the process
// as they would have. Make it before any other thread starts, as threads inherit the blocked signals.
class InterruptGuard {
 public:
  explicit InterruptGuard(std::function<void()> clean_up);
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

 private:
  sigset_t previous_mask_{};
  std::jthread watcher_;
};

}  // namespace p2o::cli
