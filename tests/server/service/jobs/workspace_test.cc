#include "service/jobs/workspace.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include "tests/server/service/jobs/reason.h"
#include "worker/job/result_sink.h"

namespace p2o::service {
namespace {

using worker::BorrowedRange;

class Workspaces : public testing::Test {
 protected:
  Workspace Admit(int64_t bytes) { return {{{.name = "a", .size = bytes}}, testing::TempDir(), ticket}; }
  int64_t used() const { return admission.load().used[Resource::kSpoolBytes]; }

  static constexpr int64_t kCapacity = 1 << 20;
  static constexpr int64_t kFirstBlock = 4096;
  Admission admission{{0, 0, kCapacity, 0}};
  Admission::Ticket ticket{admission, {}, [](const Error&) {}};
};

TEST_F(Workspaces, AreChargedAsTheyGrowAndGiveAllBack) {
  EXPECT_EQ(ReasonOf([&] { Admit(kCapacity); }), "JOB_TOO_LARGE");
  {
    Workspace workspace = Admit(30);
    EXPECT_EQ(used(), 0);
    workspace.upload().Append("a", 0, absl::Cord(std::string(30, 'a')), std::nullopt);
    const worker::JobFiles files = workspace.OpenForJob();
    ASSERT_EQ(ftruncate(files.scratch, kCapacity), 0);
    EXPECT_EQ(ReasonOf([&] { workspace.Count(0); }), "JOB_TOO_LARGE");
    ASSERT_EQ(ftruncate(files.scratch, 50), 0);
    workspace.Count(15);
    EXPECT_EQ(used(), kFirstBlock + 80);
    ASSERT_EQ(ftruncate(files.output, 20), 0);
    EXPECT_EQ(ReasonOf([&] { workspace.KeepOnlyResult(6); }), "INTERNAL");
    workspace.KeepOnlyResult(5);
    EXPECT_EQ(used(), 20);
  }
  EXPECT_EQ(used(), 0);
}

constexpr int64_t kLong = BorrowedRange::kLeastBytes;

TEST_F(Workspaces, ReadLongUnchangedRangesFromTheirUpload) {
  std::string upload(3 * kLong, '\0');
  for (size_t i = 0; i < upload.size(); ++i) upload[i] = static_cast<char>(i % 251);
  Workspace workspace = Admit(std::ssize(upload));
  workspace.upload().Append("a", 0, absl::Cord(upload), std::nullopt);
  const SharedBytes input = workspace.upload().Find("a");
  worker::ResultSink sink(workspace.OpenForJob(),
                          [&](const BorrowedRange& range) { workspace.Borrow(range); });
  workspace.Count(2 * kLong + 13);
  sink.Write(std::as_bytes(std::span("<", 1)));
  sink.Copy(*input, kLong + 9, kLong + 1);
  sink.Copy(*SubBytes(input, 1, 2 * kLong), 2, kLong);
  sink.Copy(*input, 7, 11);
  workspace.KeepOnlyResult(0);

  EXPECT_TRUE(workspace.artifacts().ReadString(0, 3 * kLong) ==
              "<" + upload.substr(kLong + 9, kLong + 1) + upload.substr(3, kLong) + upload.substr(7, 11));
  EXPECT_EQ(used(), kFirstBlock + std::ssize(upload) + 12);
}

TEST_F(Workspaces, LendOnlyWhatTheyHave) {
  Workspace workspace = Admit(2 * kLong);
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

}  // namespace
}  // namespace p2o::service
