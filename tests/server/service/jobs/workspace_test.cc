#include "service/jobs/workspace.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <thread>

namespace p2o::service {
namespace {

std::string ReasonOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.problems().front().reason;
  }
  return "accepted";
}

Workspace Admit(int64_t bytes, SpoolBudget& budget, bool has_output = true) {
  return {{{.name = "a", .size = bytes}}, has_output, testing::TempDir(), budget};
}

TEST(Workspace, ReservesRoomForItsResultAndGivesAllBack) {
  SpoolBudget budget(100);
  {
    Workspace workspace = Admit(30, budget);
    EXPECT_EQ(budget.used(), 60);
    EXPECT_EQ(ReasonOf([&] { Admit(21, budget); }), "SPOOL_FULL");
    EXPECT_EQ(ReasonOf([&] { Admit(40, budget, /*has_output=*/false); }), "accepted");
    EXPECT_EQ(ReasonOf([&] { Admit(101, budget); }), "JOB_TOO_LARGE");

    ASSERT_EQ(ftruncate(workspace.OpenForJob().scratch, 50), 0);
    workspace.Count(15);
    EXPECT_EQ(budget.used(), 95);
    workspace.KeepOnlyOutput();
    EXPECT_EQ(budget.used(), 15);
  }
  EXPECT_EQ(budget.used(), 0);
  EXPECT_EQ(ReasonOf([&] { Admit(100, budget); }), "accepted");
}

TEST(Workspace, IsRefusedWhatTheDiskLacks) {
  SpoolBudget budget(INT64_MAX);
  EXPECT_EQ(ReasonOf([&] { Admit(int64_t{1} << 61, budget); }), "SPOOL_FULL");
  EXPECT_EQ(budget.used(), 0);
}

TEST(SpoolBudget, IsNeverOverdrawn) {
  SpoolBudget budget(10);
  std::atomic<int> holders = 0;
  const auto contend = [&] {
    for (int i = 0; i < 500; ++i) {
      SpoolBudget::Share share(budget);
      if (ReasonOf([&] { share.GrowTo(4); }) != "accepted") continue;
      EXPECT_LE(++holders, 2);
      std::this_thread::yield();
      --holders;
    }
  };
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread(contend);
  threads.clear();
  EXPECT_EQ(budget.used(), 0);
}

}  // namespace
}  // namespace p2o::service
