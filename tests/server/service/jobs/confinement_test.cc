#include "worker/job/confinement.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "engine/base/sanitized.h"

namespace p2o::worker {
namespace {

// Exits with 0 if the filter refuses what it should, and only that.
void TryToReachOut() {
  const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
  const pid_t parent = getppid();
  const auto is_refused = [](int64_t result) { return result == -1 && errno == ENOENT; };
  char byte = 1;
  const bool confined = FilterSystemCalls() && read(zeros, &byte, 1) == 1 &&
                        is_refused(open("/dev/zero", O_RDONLY | O_CLOEXEC)) &&
                        is_refused(socket(AF_UNIX, SOCK_STREAM, 0)) && is_refused(fork()) &&
                        is_refused(kill(parent, 0)) && is_refused(syscall(SYS_tgkill, parent, parent, 0)) &&
                        raise(0) == 0;
  std::_Exit(confined ? 0 : 1);
}

TEST(ConfinementDeathTest, LeavesOnlyOpenDescriptors) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer needs system calls of its own";
  EXPECT_EXIT(TryToReachOut(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace p2o::worker
