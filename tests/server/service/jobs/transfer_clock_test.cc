#include "service/jobs/transfer_clock.h"

#include <gtest/gtest.h>

namespace p2o::service {
namespace {

constexpr int64_t kStep = TransferClock::kStepBytes;

Clock::time_point At(int seconds) { return Clock::time_point(std::chrono::seconds(seconds)); }

double SilenceAt(TransferClock& clock, int seconds, int64_t connection_bytes, int calls = 1) {
  return clock.Silence(At(seconds), [&] { return TransferClock::Connection{connection_bytes, calls}; })
      .count();
}

TEST(TransferClock, CountsSmallMessagesTogether) {
  TransferClock clock(Seconds(1), At(0));
  EXPECT_EQ(SilenceAt(clock, 1, 0), 0);
  EXPECT_FALSE(clock.Count(kStep - 1, At(5)));
  EXPECT_EQ(SilenceAt(clock, 6, kStep - 1), 5);
  EXPECT_TRUE(clock.Count(1, At(7)));
  EXPECT_EQ(SilenceAt(clock, 8, kStep), 0);
}

TEST(TransferClock, CountsPartOfAMessageButNotOtherCallsForEver) {
  TransferClock clock(Seconds(1), At(0));
  const int steps = TransferClock::kMostMessageBytes / kStep;
  for (int step = 0; step <= steps; ++step) EXPECT_EQ(SilenceAt(clock, 1 + step, step * kStep), 0);
  EXPECT_EQ(SilenceAt(clock, 11 + steps, 1000 * kStep), 10);
}

TEST(TransferClock, WaitsLongerForAMessageOnASharedConnection) {
  TransferClock clock(Seconds(1), At(0));
  for (int step = 0; step <= 16; ++step)
    EXPECT_EQ(SilenceAt(clock, 1 + step, step * TransferClock::kMostMessageBytes, 16), 0);
  EXPECT_EQ(SilenceAt(clock, 27, INT32_MAX, 16), 10);
}

}  // namespace
}  // namespace p2o::service
