#include "service/runner/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <string>
#include <string_view>

#include "engine/base/error.h"
#include "engine/base/sanitized.h"
#include "engine/pipeline/pipeline.h"

namespace p2o::service {
namespace {

constexpr const char* kProgramName = "p2o-worker";
constexpr const char* kInstallRemedy =
    "Put the p2o-worker of this release beside p2o-server, and start the server directly, not through ld.so.";

// Only what the loader and the sanitizers read. A pod's environment often holds secrets.
std::vector<char*> WorkerEnvironment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    if (name.starts_with("LD_") || name.ends_with("SAN_OPTIONS")) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

// Never fork here, which would copy the other threads' locks and other callers' data.
pid_t Spawn(const WorkerProgram& program, int socket) {
  std::string name = kProgramName;
  const std::array<char*, 2> arguments = {name.data(), nullptr};
  const std::vector<char*> environment = WorkerEnvironment();

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  // A worker must not write to the server's log, unless it is a sanitizer's report.
  if constexpr (!kSanitized) posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

  // systemd signals every process of a service, whose running jobs should still finish.
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGXFSZ, SIGTTOU}) sigaddset(&blocked, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  pid_t pid = 0;
  const int failure = posix_spawn(&pid, Format("/proc/self/fd/{}", program.fd()).c_str(), &files, &attributes,
                                  arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = failure;
  if (failure != 0) throw IoError("start a worker process");
  return pid;
}

}  // namespace

WorkerProgram::WorkerProgram() {
  const std::filesystem::path path =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(kProgramName);
  // It stays open across exec, where an emulator opens it again by its number.
  fd_ = open(path.c_str(), O_PATH);  // NOLINT(android-cloexec-open)
  if (fd_ < 0) throw Error(Reason::kIoError, IoError("open " + Quoted(path.native())).what(), kInstallRemedy);
}

WorkerProgram::~WorkerProgram() { close(fd_); }

WorkerProcess::WorkerProcess(const WorkerProgram& program, const worker::JobLimits& limits)
    : WorkerProcess(worker::Channel::Pair(), program) {
  control_.Send(limits);
}

WorkerProcess::WorkerProcess(std::pair<worker::Channel, worker::Channel> ends, const WorkerProgram& program)
    : control_(std::move(ends.first)), pid_(Spawn(program, worker::Channel(std::move(ends.second)).fd())) {}

std::vector<pid_t> WorkerProcess::pids() const {
  const pid_t fork = taken_pid_;
  return fork == 0 ? std::vector{pid_} : std::vector{pid_, fork};
}

std::optional<worker::Channel> WorkerProcess::TakeFork(const std::stop_token& stop) {
  if (!fork_) {
    const std::stop_callback on_stop(stop, [this] { control_.Interrupt(); });
    if (!ReceiveFork() || stop.stop_requested()) Reap();
  }
  if (is_gone()) return std::nullopt;
  if (forked_.converter_version() != Version()) {
    throw Error(Reason::kIoError,
                Format("{} has version {}, and the server {}", kProgramName,
                       Printable(forked_.converter_version()), Version()),
                kInstallRemedy);
  }
  taken_pid_ = forked_.pid();
  std::optional<worker::Channel> taken = std::move(fork_);
  fork_.reset();
  return taken;
}

void WorkerProcess::DiscardFork() {
  taken_pid_ = 0;
  control_.Send(worker::NextFork());
}

int WorkerProcess::EndFork() {
  if (status_) return *status_;
  constexpr int kPatienceMilliseconds = 2000;  // The parent may have been stopped.
  DiscardFork();
  pollfd reply{.fd = control_.fd(), .events = POLLIN};
  if (poll(&reply, 1, kPatienceMilliseconds) <= 0 || !ReceiveFork()) Reap();
  return status_.value_or(forked_.last_status());
}

bool WorkerProcess::ReceiveFork() {
  std::vector<int> sockets;
  const bool received = control_.Receive(forked_, &sockets);
  if (!sockets.empty()) fork_.emplace(sockets.front());
  return received && fork_;
}

void WorkerProcess::Reap() {
  if (status_) return;
  kill(-pid_, SIGKILL);
  status_ = 0;
  // As a container's first process, this one inherits the fork too.
  for (int status = 0;;) {
    const pid_t ended = waitpid(-pid_, &status, 0);
    if (ended == pid_) status_ = status;
    if (ended < 0 && errno != EINTR) return;
  }
}

}  // namespace p2o::service
