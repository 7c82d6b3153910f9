// p2o-worker, which p2o-server starts with a socket as standard input. It never reads a caller's bytes
// itself: each job runs in a confined fork that is made ahead of time and serves no other. Starting a program
// for each job would cost more than most jobs do.

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <new>

#include "engine/pipeline/pipeline.h"
#include "worker/job/channel.h"
#include "worker/job/confinement.h"
#include "worker/job/run_job.h"
#include "worker/warm_up.h"

namespace p2o::worker {
namespace {

[[noreturn]] void ServeOneJob(const Channel& channel, const JobLimits& limits) {
  DieWithParent();
  JobEvent started;
  started.mutable_started()->set_filters_system_calls(FilterSystemCalls());
  Job job;
  std::vector<int> spools;
  if (!channel.Receive(job, &spools) || !channel.Send(started) || job.kind() == Job::PING) std::_Exit(0);

  const JobEvent last =
      RunJob(job, limits, {.input = spools.at(0), .scratch = spools.at(1), .output = spools.at(2)},
             [&](const JobEvent& event) { channel.Send(event); }, {});
  for (const int spool : spools) close(spool);  // Their space is free by the time that the caller hears.
  channel.Send(last);
  std::_Exit(0);
}

// Returns false if there is no new fork, or no server.
bool Fork(const Channel& server, const JobLimits& limits, Forked& forked) {
  const auto [for_server, for_fork] = Channel::Pair();
  const pid_t pid = fork();
  if (pid == 0) {
    dup2(for_fork.fd(), server.fd());  // The fork must not be able to speak for its parent.
    close(for_fork.fd());
    close(for_server.fd());
    ServeOneJob(server, limits);
  }
  forked.set_pid(pid);
  return pid > 0 && server.Send(forked, std::array{for_server.fd()});
}

int Main() {
  prctl(PR_SET_NAME, "p2o-worker");
  // Otherwise glibc returns each buffer of weights to the kernel, and the next faults it in again.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  const Channel server(STDIN_FILENO);
  JobLimits limits;
  if (!server.Receive(limits)) {
    std::cerr << "p2o-worker converts for p2o-server, which starts it. To convert a model, use p2o-client.\n";
    return 2;
  }
  Detach();
  WarmUp();
  LimitResources(limits.memory_bytes(), std::max(limits.expanded_bytes(), limits.output_bytes() + INT32_MAX));
  // No library's state is to be trusted after a failed allocation.
  std::set_new_handler([] { std::_Exit(kOutOfMemoryExitCode); });

  Forked forked;
  forked.set_converter_version(Version());
  for (NextFork next; Fork(server, limits, forked) && server.Receive(next);) {
    int status = 0;
    kill(forked.pid(), SIGKILL);
    waitpid(forked.pid(), &status, 0);
    forked.set_last_status(status);
  }
  return 1;
}

}  // namespace
}  // namespace p2o::worker

int main() try { return p2o::worker::Main(); } catch (const std::exception&) {
  return 1;
}
