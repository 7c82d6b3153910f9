#include "remote/back_off.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace p2o::cli {

std::optional<BackOff::Duration> BackOff::AfterFailure(Duration elapsed, Duration asked_for) {
  constexpr int kRetries = 4;
  if (failures_ == kRetries) return std::nullopt;
  return Next(failures_++, asked_for, timeout_.transform([&](Duration all) { return all - elapsed; }));
}

std::optional<BackOff::Duration> BackOff::AfterLoss(Duration elapsed) {
  if (std::exchange(was_lost_, true)) return std::nullopt;
  return AfterFailure(elapsed, {});
}

std::optional<BackOff::Duration> BackOff::AfterRefusal(Duration elapsed, Duration asked_for) {
  constexpr Duration kPatience(30);
  if (refusals_ == 0) first_refusal_ = elapsed;
  return Next(refusals_++, asked_for, timeout_.value_or(first_refusal_ + kPatience) - elapsed);
}

std::optional<BackOff::Duration> BackOff::Next(int earlier, Duration asked_for,
                                               std::optional<Duration> remaining) {
  constexpr Duration kFirst(0.2);
  constexpr int kMostDoublings = 4;
  // The jitter parts clients that failed together.
  const double jitter = std::uniform_real_distribution(0.5, 1.5)(random_);
  const Duration delay = asked_for + kFirst * std::ldexp(jitter, std::min(earlier, kMostDoublings));
  if (remaining && delay >= *remaining) return std::nullopt;
  return delay;
}

}  // namespace p2o::cli
