#include "service/jobs/upload.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cstdint>

#include "tests/server/service/jobs/reason.h"

namespace p2o::service {
namespace {

constexpr uint32_t kCrcOfDigits = 0xE3069283;  // CRC32C's published check value, for "123456789".

TEST(Upload, TakesInterleavedAndEmptyFiles) {
  Upload upload({{"b", 9}, {"empty", 0}, {"../a", 2}}, testing::TempDir(), [](int64_t) {});
  upload.Append("b", 0, absl::Cord("1234"), {});
  upload.Append("../a", 0, absl::Cord("xy"), {});
  upload.Append("b", 4, absl::Cord(""), {});
  upload.Append("b", 4, absl::Cord("56789"), kCrcOfDigits);
  upload.RequireComplete();
  EXPECT_EQ(upload.Names(), (std::vector<std::string>{"../a", "b", "empty"}));
  EXPECT_EQ(upload.Find("b")->ReadString(0, 100), "123456789");
  EXPECT_EQ(upload.Find("../a")->ReadString(0, 100), "xy");
  EXPECT_EQ(upload.Find("empty")->size(), 0);
  EXPECT_EQ(upload.Find("a"), nullptr);
}

TEST(Upload, ChecksAChecksumOnAnExtraEmptyChunk) {
  Upload upload({{"a", 9}}, testing::TempDir(), [](int64_t) {});
  upload.Append("a", 0, absl::Cord("123456789"), {});
  EXPECT_EQ(ReasonOf([&] { upload.Append("a", 9, absl::Cord(""), kCrcOfDigits); }), "accepted");
  EXPECT_EQ(ReasonOf([&] { upload.Append("a", 9, absl::Cord(""), 0); }), "CHECKSUM_MISMATCH");
}

TEST(Upload, RefusesChunksThatDoNotContinueAFile) {
  Upload upload({{"a", 4}, {"next", 4}}, testing::TempDir(), [](int64_t) {});
  upload.Append("a", 0, absl::Cord("1"), {});
  EXPECT_EQ(ReasonOf([&] { upload.Append("other", 0, absl::Cord("1"), {}); }), "MALFORMED_REQUEST");
  EXPECT_EQ(ReasonOf([&] { upload.Append("a", 0, absl::Cord("1"), {}); }), "MALFORMED_REQUEST");
  EXPECT_EQ(ReasonOf([&] { upload.Append("a", 2, absl::Cord("3"), {}); }), "MALFORMED_REQUEST");
  EXPECT_EQ(ReasonOf([&] { upload.Append("a", 1, absl::Cord("2345"), {}); }), "MALFORMED_REQUEST");
  EXPECT_EQ(ReasonOf([&] { upload.Append("a", 1, absl::Cord("2"), 0); }), "MALFORMED_REQUEST");
  EXPECT_EQ(ReasonOf([&] { upload.RequireComplete(); }), "MALFORMED_REQUEST");
}

TEST(Upload, TakesDiskOnlyAsBytesArrive) {
  std::vector<DeclaredFile> files(32);
  for (size_t i = 0; i < files.size(); ++i) files[i] = {std::to_string(i), 64 << 20};
  int64_t charged = 0;
  Upload upload(files, testing::TempDir(), [&](int64_t bytes) { charged = bytes; });
  for (const DeclaredFile& file : files) upload.Append(file.name, 0, absl::Cord("x"), {});
  EXPECT_LT(charged, 1 << 18);
  const absl::Cord chunk(std::string(1 << 20, 'x'));
  for (int i = 0; i < 8; ++i) upload.Append("0", 1 + (i << 20), chunk, {});
  EXPECT_LT(charged, 10 << 20);
  struct stat info{};
  ASSERT_EQ(fstat(upload.fd(), &info), 0);
  EXPECT_LT(info.st_blocks * 512, 2 * charged);
}

TEST(CheckDeclaredFiles, HoldsToTheLimitsAndNeedsDistinctNames) {
  const auto check = [](const std::vector<DeclaredFile>& files) {
    return ReasonOf([&] { CheckDeclaredFiles(files, {.bytes = 10, .files = 2}); });
  };
  EXPECT_EQ(check({{"a", 4}, {"b", 6}}), "accepted");
  EXPECT_EQ(check({{"a", 4}, {"b", 7}}), "UPLOAD_TOO_LARGE");
  EXPECT_EQ(check({{"a", 4}, {"b", INT64_MAX}}), "UPLOAD_TOO_LARGE");
  EXPECT_EQ(check({{"a", 0}, {"b", 0}, {"c", 0}}), "TOO_MANY_FILES");
  EXPECT_EQ(check({}), "MALFORMED_REQUEST");
  EXPECT_EQ(check({{"", 1}}), "MALFORMED_REQUEST");
  EXPECT_EQ(check({{"a", -1}}), "MALFORMED_REQUEST");
  EXPECT_EQ(check({{"a", 1}, {"a", 1}}), "MALFORMED_REQUEST");
}

}  // namespace
}  // namespace p2o::service
