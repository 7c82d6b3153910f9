#include "service/runner/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/sanitized.h"
#include "service/runner/child_main.h"

namespace p2o::service {
namespace {

// Only what the loader and the sanitizers read. A pod's environment often holds secrets.
std::vector<char*> ChildEnvironment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (name.starts_with("LD_") || name.ends_with("SAN_OPTIONS")) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

// Never fork, which would copy the other threads' locks and other callers' data.
pid_t Spawn(int socket) {
  std::string name = kChildName;
  const std::array<char*, 2> arguments = {name.data(), nullptr};
  const std::vector<char*> environment = ChildEnvironment();

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // A child must not write to the server's log, unless it is a sanitizer's report.
  if constexpr (!kSanitized) posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

  // A terminal or systemd signals every process of a service, whose running jobs should still finish.
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGXFSZ}) sigaddset(&blocked, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  // This path stays the running program even if an upgrade replaces its file.
  const int failure =
      posix_spawn(&pid, "/proc/self/exe", &files, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = failure;
  if (failure != 0) throw IoError("start a worker process");
  return pid;
}

}  // namespace

Child::Child() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw IoError("start a worker process");
  }
  channel_.emplace(ends[0]);
  const Channel theirs(ends[1]);
  pid_ = Spawn(theirs.fd());
}

void Child::Kill() const { kill(pid_, SIGKILL); }

int Child::Reap() {
  if (status_) return *status_;
  Kill();
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  return status_.emplace(status);
}

}  // namespace p2o::service
