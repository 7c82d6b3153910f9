#include <malloc.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <csignal>
#include <exception>

#include "engine/pipeline/pipeline.h"
#include "service/flags.h"
#include "service/rpc/server.h"

namespace p2o::service {
namespace {

void Serve(const ServerOptions& options) {
  // Blocked before any thread starts, so that only sigwait sees them.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed log or a limit on file size fails one write, not the server.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // Otherwise glibc returns each chunk's buffer to the kernel, and a transfer faults it in again.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  // Each heap keeps such buffers, and each of gRPC's threads would get a heap of its own.
  mallopt(M_ARENA_MAX, std::clamp(options.workers, 2, 8));

  const Server server(options);
  const std::string metrics = server.metrics_address();
  spdlog::info(Format("serving version={} listen={} metrics_listen={} workers={}", Version(),
                      server.address(), metrics.empty() ? "off" : metrics, options.workers));
  int signal = 0;
  sigwait(&signals, &signal);
  spdlog::info("draining");
  // From here a second Ctrl-C ends the process at once.
  sigdelset(&signals, SIGTERM);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

int Main(std::span<char*> arguments) {
  try {
    spdlog::set_default_logger(spdlog::stderr_logger_mt("p2o"));
    spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    const std::expected<Flags, int> flags = ParseFlags(arguments);
    if (!flags) return flags.error();
    spdlog::set_level(spdlog::level::from_str(flags->log_level));
    Serve(flags->server);
    spdlog::info("stopped");
    return 0;
  } catch (const Error& error) {
    spdlog::set_level(spdlog::level::err);
    spdlog::error(Format("{}. {}", error.what(), error.problems().front().remedy));
  } catch (const std::exception& error) {
    spdlog::set_level(spdlog::level::err);
    spdlog::error(std::string_view(error.what()));
  }
  return 1;
}

}  // namespace
}  // namespace p2o::service

int main(int argc, char** argv) { return p2o::service::Main({argv, static_cast<size_t>(argc)}); }
