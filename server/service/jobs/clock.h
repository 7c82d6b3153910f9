#pragma once

#include <chrono>

namespace p2o::service {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline double SecondsSince(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

}  // namespace p2o::service
