#include "service/jobs/spool.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "engine/base/error.h"

namespace p2o::service {
namespace {

TEST(Spool, HasNoNameAndIsPrivate) {
  const Spool spool(testing::TempDir());
  struct stat info{};
  ASSERT_EQ(fstat(spool.fd(), &info), 0);
  EXPECT_EQ(info.st_nlink, 0U);
  EXPECT_EQ(info.st_mode & 0077, 0U);
}

TEST(Spool, ReadsWhatWasWrittenInAnyOrder) {
  const Spool spool(testing::TempDir());
  spool.WriteAt(3, {{"d", "", "ef"}});
  spool.WriteAt(0, {{"abc"}});
  EXPECT_EQ(spool.Range(1, 4)->ReadString(0, 100), "bcde");
}

TEST(Spool, ClosesItsFile) {
  const int fd = Spool(testing::TempDir()).fd();
  EXPECT_EQ(fcntl(fd, F_GETFD), -1);
}

TEST(Spool, NeedsItsFolder) { EXPECT_THROW(Spool(testing::TempDir() + "/p2o-no-such-folder"), Error); }

}  // namespace
}  // namespace p2o::service
