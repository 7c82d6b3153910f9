#include "service/runner/process_runner.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <optional>
#include <utility>

#include "engine/base/cancellation.h"
#include "engine/pipeline/pipeline.h"
#include "service/runner/child_main.h"

namespace p2o::service {
namespace {

// How far a child came with a job.
struct Attempt {
  bool started = false;
  std::optional<JobEvent> result;
};

Attempt Converse(const Child& child, const Job& job, const JobFiles& files, const OnJobEvent& on_event,
                 const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [&child] { child.Kill(); });
  const Channel& channel = child.channel();
  JobEvent event;
  if (!channel.Send(job, std::array{files.input, files.scratch, files.output}) || !channel.Receive(event)) {
    return {};
  }
  while (channel.Receive(event)) {
    if (!event.has_progress() && !event.has_artifact() && !event.has_borrowed())
      return {.started = true, .result = std::move(event)};
    on_event(event);
  }
  return {.started = true};
}

// The child may have been subverted, so nothing in `failure` is taken on trust.
Error ToError(const JobEvent::Failure& failure) {
  if (failure.problems().empty()) return InternalError("a worker failed without a cause");
  std::vector<Problem> problems;
  for (const v1::Problem& problem : failure.problems()) {
    problems.push_back(FromMessage(problem));
    problems.back().reason = Printable(problem.reason());
  }
  return {static_cast<ErrorKind>(std::clamp(failure.kind(), 0, static_cast<int>(ErrorKind::kInternal))),
          std::move(problems)};
}

}  // namespace

// The use of one slot. Its child is replaced afterwards, unless it is known to be ready for another job.
class ProcessRunner::Lease {
 public:
  explicit Lease(ProcessRunner& runner) : mutex_(runner.mutex_) {
    const std::scoped_lock lock(mutex_);
    const auto idle = std::ranges::find(runner.slots_, false, &Slot::busy);
    if (idle == runner.slots_.end()) throw InternalError("there are more jobs than worker processes");
    slot_ = &*idle;
    slot_->busy = true;
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  ~Lease() {
    try {
      if (!keep_) Replace();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next job tries, and reports it.
    }
    const std::scoped_lock lock(mutex_);
    slot_->busy = false;
  }

  Child& child() {
    if (!slot_->child) Replace();
    return *slot_->child;
  }

  void Keep() { keep_ = true; }

  void Replace() {
    Exchange(nullptr);
    Exchange(std::make_unique<Child>());
  }

 private:
  // The caller destroys the old child, outside the lock.
  std::unique_ptr<Child> Exchange(std::unique_ptr<Child> child) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(slot_->child, std::move(child));
  }

  std::mutex& mutex_;
  Slot* slot_ = nullptr;
  bool keep_ = false;
};

ProcessRunner::ProcessRunner(int children, const JobLimits& limits) : slots_(children) {
  for (Slot& slot : slots_) slot.child = std::make_unique<Child>();
  Job ping;
  *ping.mutable_limits() = limits;
  for (const Slot& slot : slots_) {
    JobEvent event;
    if (!slot.child->channel().Send(ping) || !slot.child->channel().Receive(event)) {
      throw Error(ErrorKind::kIo, "IO_ERROR", Death(*slot.child, limits).what(),
                  "--isolation process needs /proc, and a server that is started directly, not by ld.so.");
    }
    filters_system_calls_ = event.started().filters_system_calls();
  }
}

JobEvent ProcessRunner::Run(const Job& job, const JobFiles& files, const OnJobEvent& on_event,
                            std::stop_token stop) {
  ThrowIfCancelled(stop);
  Lease lease(*this);
  Attempt attempt = Converse(lease.child(), job, files, on_event, stop);
  if (!attempt.started && !stop.stop_requested()) {  // It died while idle, which is no fault of this job.
    ++crashes_;
    lease.Replace();
    attempt = Converse(lease.child(), job, files, on_event, stop);
  }
  ThrowIfCancelled(stop);
  if (!attempt.result) throw Death(lease.child(), job.limits());
  lease.Keep();
  if (attempt.result->has_failure()) throw ToError(attempt.result->failure());
  return *std::move(attempt.result);
}

std::vector<pid_t> ProcessRunner::children() const {
  const std::scoped_lock lock(mutex_);
  std::vector<pid_t> pids;
  for (const Slot& slot : slots_) {
    if (slot.child) pids.push_back(slot.child->pid());
  }
  return pids;
}

Error ProcessRunner::Death(Child& child, const JobLimits& limits) {
  const int status = child.Reap();
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) return TimeLimit(limits.seconds());
  if (WIFEXITED(status) && WEXITSTATUS(status) == kOutOfMemoryExitCode) {
    return {ErrorKind::kLimitExceeded, "MEMORY_LIMIT",
            Format("the job needs more than the {} bytes of memory that the server allows",
                   limits.memory_bytes()),
            "Convert without a server, or raise the server's --max-job-memory-bytes."};
  }
  ++crashes_;
  return {ErrorKind::kInternal, "WORKER_DIED",
          WIFSIGNALED(status) ? Format("the worker process was ended by signal {}", WTERMSIG(status))
                              : Format("the worker process exited with code {}", WEXITSTATUS(status)),
          "Unless the server's machine ran out of memory, this is a fault in p2o. Please report it with the "
          "graph file."};
}

}  // namespace p2o::service
