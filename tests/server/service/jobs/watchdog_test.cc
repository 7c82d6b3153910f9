#include "service/jobs/watchdog.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>

namespace p2o::service {
namespace {

TEST(Watchdog, RepeatsEachCheckUntilItIsDone) {
  std::atomic<int> runs = 0;
  std::latch later_runs(5);
  Watchdog watchdog(std::chrono::milliseconds(1));
  watchdog.Repeat([&] {
    if (++runs < 3) return true;
    watchdog.Repeat([&] {
      later_runs.count_down();
      return !later_runs.try_wait();
    });
    return false;
  });
  later_runs.wait();
  EXPECT_EQ(runs, 3);
}

TEST(Watchdog, EndsWithoutWaitingForItsPeriod) {
  bool ran = false;
  Watchdog(std::chrono::hours(1)).Repeat([&] { return ran = true; });
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace p2o::service
