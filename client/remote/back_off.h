#pragma once

#include <chrono>
#include <optional>
#include <random>

namespace p2o::cli {

// Says how long to wait before each retry of one call, and when to stop.
class BackOff {
 public:
  using Duration = std::chrono::duration<double>;

  // `timeout` is what remains of --timeout.
  explicit BackOff(std::optional<Duration> timeout) : timeout_(timeout) {}

  // Each is given the time since the first attempt began, and is empty if no attempt should follow.
  // After a server could not be reached, went away or failed. Five attempts are made.
  std::optional<Duration> AfterFailure(Duration elapsed, Duration asked_for);
  // After a connection was lost while the job ran. The job may be what ended the server, so it gets only one
  // more, which still carries it past a server that died of something else.
  std::optional<Duration> AfterLoss(Duration elapsed);
  // After a server had no room for now. Attempts go on for --timeout, or for 30 seconds from the first
  // refusal.
  std::optional<Duration> AfterRefusal(Duration elapsed, Duration asked_for);

 private:
  std::optional<Duration> Next(int earlier, Duration asked_for, std::optional<Duration> remaining);

  std::optional<Duration> timeout_;
  int failures_ = 0;
  int refusals_ = 0;
  Duration first_refusal_{};
  bool was_lost_ = false;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace p2o::cli
