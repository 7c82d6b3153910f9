#include <malloc.h>
#include <openssl/crypto.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <string_view>

#include "engine/base/error.h"
#include "service/flags.h"
#include "service/rpc/log.h"
#include "service/rpc/server.h"

namespace p2o::service {
namespace {

// Each call has a socket and up to three spools, so the usual soft limit of 1,024 is soon reached.
void AllowAllDescriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void Serve(const ServerOptions& options, sigset_t signals) {
  // A closed log or a limit on file size fails one write, not the server.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // If it was ignored by whoever started the server, a worker's exit status would be lost.
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  // Each heap keeps chunks' buffers, and each of gRPC's threads would get a heap of its own.
  mallopt(M_ARENA_MAX, std::clamp(options.workers, 2, 8));
  AllowAllDescriptors();

  Server server(options);
  int signal = 0;
  sigwait(&signals, &signal);
  // From here a second Ctrl-C ends the process at once.
  sigdelset(&signals, SIGTERM);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  const bool is_idle = server.Stop();
  Log(Severity::kInfo, "stopped");
  FlushLog();
  if (!is_idle) std::_Exit(0);
}

void LogFailure(std::string_view message, std::string_view remedy) {
  SetLogLevel("error");
  Log(Severity::kError, "failed", {{"message", message}, {"remedy", remedy}});
  FlushLog();
}

int Main(std::span<char*> arguments) {
  // Otherwise glibc returns each chunk's buffer to the kernel, and a transfer faults it in again.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  // gRPC's threads outlive main(), so OpenSSL must not free its state at exit.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);

  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  StartLog();
  try {
    const std::expected<Flags, int> flags = ParseFlags(arguments);
    if (!flags) return flags.error();
    SetLogLevel(flags->log_level);
    if (flags->overcommitted) {
      Log(Severity::kWarning, "overcommitted",
          {{"message", "--workers times --max-job-memory-bytes is more memory than the server may use"}});
    }
    Serve(flags->server, signals);
    return 0;
  } catch (const Error& error) {
    LogFailure(error.what(), error.problems().front().remedy);
  } catch (const std::exception& error) {
    LogFailure(error.what(), "");
  }
  return 1;
}

}  // namespace
}  // namespace p2o::service

int main(int argc, char** argv) { return p2o::service::Main({argv, static_cast<size_t>(argc)}); }
