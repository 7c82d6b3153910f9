#include "service/jobs/workspace.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <thread>

#include "service/jobs/result_sink.h"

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
    workspace.KeepOnlyResult();
    EXPECT_EQ(budget.used(), 15);
  }
  EXPECT_EQ(budget.used(), 0);
  EXPECT_EQ(ReasonOf([&] { Admit(100, budget); }), "accepted");
}

constexpr int64_t kLong = BorrowedRange::kLeastBytes;

TEST(Workspace, ReadsLongUnchangedRangesFromItsUpload) {
  std::string upload(3 * kLong, '\0');
  for (size_t i = 0; i < upload.size(); ++i) upload[i] = static_cast<char>(i % 251);
  SpoolBudget budget(INT32_MAX);
  Workspace workspace = Admit(std::ssize(upload), budget);
  workspace.upload().Append("a", 0, absl::Cord(upload), std::nullopt);
  const SharedBytes input = workspace.upload().Find("a");
  ResultSink sink(workspace.OpenForJob(), [&](const BorrowedRange& range) { workspace.Borrow(range); });
  workspace.Count(2 * kLong + 13);
  sink.Write(std::as_bytes(std::span("<", 1)));
  sink.Copy(*input, kLong + 9, kLong + 1);
  sink.Copy(*SubBytes(input, 1, 2 * kLong), 2, kLong);
  sink.Copy(*input, 7, 11);
  workspace.KeepOnlyResult();

  EXPECT_TRUE(workspace.result().ReadString(0, 3 * kLong) ==
              "<" + upload.substr(kLong + 9, kLong + 1) + upload.substr(3, kLong) + upload.substr(7, 11));
  EXPECT_EQ(budget.used(), std::ssize(upload) + 12);
}

TEST(Workspace, LendsOnlyWhatItHas) {
  SpoolBudget budget(INT32_MAX);
  Workspace workspace = Admit(2 * kLong, budget);
  workspace.upload().Append("a", 0, absl::Cord(std::string(2 * kLong, 'a')), std::nullopt);
  workspace.OpenForJob();
  workspace.Count(3 * kLong);
  workspace.Borrow({1, 0, kLong});
  for (const BorrowedRange& range : std::vector<BorrowedRange>{{kLong, 0, kLong},
                                                               {2 * kLong + 1, 0, kLong},
                                                               {2 * kLong, kLong + 1, kLong},
                                                               {2 * kLong, -1, kLong},
                                                               {2 * kLong, 0, 1},
                                                               {INT64_MAX, INT64_MAX, INT64_MAX}}) {
    EXPECT_THROW(workspace.Borrow(range), Error) << range.result_offset << " " << range.input_offset;
  }
  EXPECT_NO_THROW(workspace.Borrow({2 * kLong, kLong, kLong}));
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
