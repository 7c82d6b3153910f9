#include "tests/server/service/harness/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <tuple>

namespace p2o::test {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

Process::Process(Launch launch) {
  for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (const char* value = std::getenv(name)) launch.environment.push_back(std::string(name) + "=" + value);
  }
  WriteFolder(logs_.path(), {{"out", ""}, {"err", ""}});
  const std::filesystem::path out = launch.terminal.empty() ? logs_ / "out" : launch.terminal;
  const std::filesystem::path err = launch.terminal.empty() ? logs_ / "err" : launch.terminal;
  const std::vector<char*> command = Pointers(launch.command);
  const std::vector<char*> environment = Pointers(launch.environment);

  // Not posix_spawn, which cannot change folder in the oldest glibc that we build for.
  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot fork");
  if (pid_ > 0) return;
  // So that a test which crashes leaves no server behind.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::ignore = std::signal(SIGINT, SIG_DFL);  // A shell ignores it in background jobs.
  dup2(open(out.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(err.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC), STDERR_FILENO);
  if (chdir(launch.folder.c_str()) == 0) execve(command[0], command.data(), environment.data());
  _exit(127);
}

Process::~Process() {
  if (pid_ == 0) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

int Process::Wait() {
  int status = 0;
  if (!Eventually([&] { return waitpid(pid_, &status, WNOHANG) != 0; })) {
    throw std::runtime_error("the process did not end; it printed: " + err());
  }
  pid_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace p2o::test
