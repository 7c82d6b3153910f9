#include "remote/back_off.h"

#include <gtest/gtest.h>

namespace p2o::cli {
namespace {

using Seconds = BackOff::Duration;

TEST(BackOff, DoublesWithJitterAndThenGivesUp) {
  BackOff back_off(std::nullopt);
  for (const double mean : {0.2, 0.4, 0.8, 1.6}) {
    EXPECT_NEAR(back_off.AfterFailure(Seconds(100), Seconds(1)).value().count(), 1 + mean, mean / 2);
  }
  EXPECT_FALSE(back_off.AfterFailure(Seconds(0), Seconds(0)));
  EXPECT_NE(BackOff(std::nullopt).AfterFailure({}, {}), BackOff(std::nullopt).AfterFailure({}, {}));
}

TEST(BackOff, RepeatsALostJobOnce) {
  BackOff back_off(std::nullopt);
  EXPECT_TRUE(back_off.AfterLoss({}));
  EXPECT_TRUE(back_off.AfterFailure({}, {}));
  EXPECT_FALSE(back_off.AfterLoss({}));
}

TEST(BackOff, WaitsForABusyServerAsLongAsItMay) {
  BackOff unhurried(std::nullopt);
  for (int i = 0; i < 100; ++i) EXPECT_LT(unhurried.AfterRefusal(Seconds(20), {}).value(), Seconds(5));
  EXPECT_TRUE(unhurried.AfterRefusal(Seconds(45), {}));
  EXPECT_FALSE(unhurried.AfterRefusal(Seconds(50), {}));
  EXPECT_TRUE(unhurried.AfterFailure(Seconds(50), {}));

  BackOff timed(Seconds(600));
  EXPECT_TRUE(timed.AfterRefusal(Seconds(500), Seconds(1)));
  EXPECT_FALSE(timed.AfterRefusal(Seconds(599), Seconds(1)));
  EXPECT_FALSE(timed.AfterFailure(Seconds(599), Seconds(1)));
}

}  // namespace
}  // namespace p2o::cli
