#include "tests/oracle/runtime_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "engine/base/error.h"
#include "tests/oracle/recording.h"

namespace p2o::oracle {

RuntimeProcess::RuntimeProcess(std::vector<std::string> command, std::filesystem::path log)
    : command_(std::move(command)), log_(std::move(log)) {}

RuntimeProcess::~RuntimeProcess() {
  if (process_ != 0) Stop();
}

std::vector<std::vector<Tensor>> RuntimeProcess::Run(const std::filesystem::path& folder,
                                                     const std::string& model, bool optimize,
                                                     const std::vector<std::string>& outputs) {
  const bool is_fresh = process_ == 0;
  if (is_fresh) Start();
  std::string names;
  for (const std::string& name : outputs) names += name + '\0';
  Send(folder.native());
  Send(model);
  Send(optimize ? "optimize" : "");
  Send(names);
  const std::optional<std::string> failure = Receive();
  const std::optional<std::string> runs = Receive();
  const std::optional<std::string> data = Receive();
  if (failure && runs && data) {
    if (!failure->empty()) throw Mismatch(*failure);
    return ParseResults(*runs, *data);
  }
  const int status = Stop();
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal == SIGPROF || signal == SIGALRM) throw Mismatch("the runtime hangs");
  if (!is_fresh) return Run(folder, model, optimize, outputs);  // An earlier model may have done the harm.
  throw Mismatch(Format("the runtime crashes: {}", signal != 0 ? strsignal(signal) : "it exits"));
}

void RuntimeProcess::Start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_.c_str(), O_WRONLY | O_CREAT | O_APPEND,
                                   0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  std::vector<char*> words(command_.size() + 1);
  for (size_t i = 0; i < command_.size(); ++i) words[i] = command_[i].data();
  const int error = posix_spawn(&process_, words.front(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (error != 0) throw std::system_error(error, std::generic_category(), command_.front());
  if (!Receive()) throw std::runtime_error("the runtime does not start; see " + log_.string());
}

int RuntimeProcess::Stop() {
  close(std::exchange(socket_, -1));
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  return status;
}

// A failure shows in the next Receive.
void RuntimeProcess::Send(std::string_view field) const {
  const uint64_t size = field.size();
  send(socket_, &size, sizeof size, MSG_NOSIGNAL);
  send(socket_, field.data(), field.size(), MSG_NOSIGNAL);
}

std::optional<std::string> RuntimeProcess::Receive() const {
  const auto fill = [&](void* buffer, size_t size) {
    return size == 0 || std::cmp_equal(recv(socket_, buffer, size, MSG_WAITALL), size);
  };
  uint64_t size = 0;
  if (!fill(&size, sizeof size)) return std::nullopt;
  std::string field(size, '\0');
  if (!fill(field.data(), size)) return std::nullopt;
  return field;
}

}  // namespace p2o::oracle
