#include "engine/base/reason_table.h"

#include <gmock/gmock.h>

#include <tuple>

namespace p2o {
namespace {

TEST(ReasonTable, EachRowHasItsOwnCodeAndItsText) {
  for (const ReasonRow& row : ReasonTable()) {
    EXPECT_THAT(std::string(row.code), ::testing::MatchesRegex("[A-Z][A-Z0-9_]+"));
    EXPECT_EQ(FindReason(row.code), row.reason) << row.code;
    const bool is_error = row.group != ReasonRow::Group::kWarning;
    EXPECT_NE(is_error ? row.as_error : row.as_warning, "") << row.code;
    EXPECT_FALSE(is_error && row.status == absl::StatusCode::kOk) << row.code;
  }
  EXPECT_EQ(FindReason("OF_A_LATER_VERSION"), std::nullopt);
}

TEST(ReasonTable, TheKindAndTheExitCodeFollowFromTheStatus) {
  using enum ErrorKind;
  for (const auto& [reason, kind, exit_code] :
       {std::tuple(Reason::kNoModel, kInvalidInput, 1),
        std::tuple(Reason::kBackendUnsupported, kUnsupported, 1),
        std::tuple(Reason::kTimeLimit, kLimitExceeded, 1), std::tuple(Reason::kUsage, kInvalidInput, 2),
        std::tuple(Reason::kCancelled, kCancelled, 3), std::tuple(Reason::kChecksumMismatch, kIo, 3),
        std::tuple(Reason::kWorkerDied, kInternal, 3)}) {
    EXPECT_EQ(KindOf(reason), kind) << CodeOf(reason);
    EXPECT_EQ(ExitCodeOf(reason), exit_code) << CodeOf(reason);
  }
}

}  // namespace
}  // namespace p2o
