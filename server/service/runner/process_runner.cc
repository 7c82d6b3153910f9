#include "service/runner/process_runner.h"

#include <sys/wait.h>

#include <array>
#include <optional>
#include <utility>

#include "engine/base/cancellation.h"
#include "worker/job/confinement.h"

namespace p2o::service {
namespace {

using worker::JobEvent;

std::string Ending(int status) {
  return WIFSIGNALED(status) ? Format("the worker process was ended by signal {}", WTERMSIG(status))
                             : Format("the worker process exited with code {}", WEXITSTATUS(status));
}

bool RanOutOfMemory(int status) {
  return WIFEXITED(status) && WEXITSTATUS(status) == worker::kOutOfMemoryExitCode;
}

// How far a fork came with a job.
struct Attempt {
  bool started = false;
  std::optional<JobEvent> last;
};

Attempt Converse(const worker::Channel& fork, const worker::Job& job, const worker::JobFiles& files,
                 const worker::OnJobEvent& on_event, const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [&fork] { fork.Interrupt(); });
  JobEvent event;
  if (!fork.Send(job, std::array{files.input, files.scratch, files.output}) || !fork.Receive(event))
    return {};
  while (fork.Receive(event)) {
    if (event.has_success() || event.has_failure()) return {.started = true, .last = std::move(event)};
    on_event(event);
  }
  return {.started = true};
}

}  // namespace

// The use of one worker process. It is dropped afterwards if it has gone.
class ProcessRunner::Lease {
 public:
  explicit Lease(ProcessRunner& runner) : runner_(runner) {
    std::list<WorkerProcess> taken;
    std::unique_lock lock(runner.mutex_);
    if (runner.idle_.empty()) {
      lock.unlock();
      taken.emplace_back(runner.program_, runner.limits_);
      lock.lock();
    } else {
      taken.splice(taken.end(), runner.idle_, runner.idle_.begin());
    }
    process_ = taken.begin();
    runner.busy_.splice(runner.busy_.end(), taken);
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  ~Lease() {
    const std::scoped_lock lock(runner_.mutex_);
    if (process_->is_gone()) {
      runner_.busy_.erase(process_);
    } else {
      runner_.idle_.splice(runner_.idle_.end(), runner_.busy_, process_);  // Last, as it is still forking.
    }
  }

  WorkerProcess* operator->() const { return &*process_; }

 private:
  ProcessRunner& runner_;
  std::list<WorkerProcess>::iterator process_;
};

ProcessRunner::ProcessRunner(worker::JobLimits limits) : limits_(std::move(limits)) {
  const Lease process(*this);
  const std::optional<worker::Channel> fork = process->TakeFork({});
  JobEvent event;
  const bool started = fork && fork->Send(worker::Job()) && fork->Receive(event);
  const int status = process->EndFork();
  if (!started) {
    throw Error(Reason::kIoError, Ending(status),
                "Run p2o-worker by hand, to see whether it finds its libraries. It also needs /proc.");
  }
  filters_system_calls_ = event.started().filters_system_calls();
}

JobEvent ProcessRunner::Run(const worker::Job& job, const worker::JobFiles& files,
                            const worker::OnJobEvent& on_event, std::stop_token stop) {
  // Every idle process may have died, which is no fault of this job. The last to be tried is then a new one.
  for (size_t tries = processes().size() + 1;; --tries) {
    ThrowIfCancelled(stop);
    const Lease process(*this);
    Attempt attempt;
    try {
      if (const auto fork = process->TakeFork(stop)) attempt = Converse(*fork, job, files, on_event, stop);
    } catch (const std::exception&) {
      process->EndFork();
      throw;
    }
    if (attempt.last) {
      process->DiscardFork();
      return *std::move(attempt.last);
    }
    const int status = process->EndFork();
    ThrowIfCancelled(stop);
    if (attempt.started || RanOutOfMemory(status)) throw Death(status);
    ++crashes_;
    if (tries == 1) {
      throw Error(Reason::kIoError, Ending(status) + " before it took the job",
                  "Try again shortly. The server's machine may be out of memory or of processes.");
    }
  }
}

std::vector<pid_t> ProcessRunner::processes() const {
  const std::scoped_lock lock(mutex_);
  std::vector<pid_t> pids;
  for (const auto* list : {&idle_, &busy_}) {
    for (const WorkerProcess& process : *list) pids.append_range(process.pids());
  }
  return pids;
}

Error ProcessRunner::Death(int status) {
  if (RanOutOfMemory(status)) {
    return {Reason::kMemoryLimit,
            Format("the job needs more than the {} bytes of memory that the server allows",
                   limits_.memory_bytes()),
            "Convert without a server, or raise the server's --max-job-memory-bytes."};
  }
  ++crashes_;
  return {Reason::kWorkerDied, Ending(status),
          "Unless the server's machine ran out of memory, this is a fault in p2o. Please report it with the "
          "graph file."};
}

}  // namespace p2o::service
