#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

#include "service/runner/child.h"
#include "service/runner/runner.h"

namespace p2o::service {

// Hands each job to a long-lived child. One that dies, passes a limit or is cancelled fails only its own
// job, and is replaced. The threads that make it and call Run must outlive its use: see Child.
class ProcessRunner final : public Runner {
 public:
  // Starts a child for each thread that will call Run, or throws. Every job must have these limits.
  ProcessRunner(int children, const JobLimits& limits);

  bool filters_system_calls() const { return filters_system_calls_; }

  JobEvent Run(const Job& job, const JobFiles& files, const OnJobEvent& on_event,
               std::stop_token stop) override;
  std::vector<pid_t> children() const override;
  int64_t crashes() const override { return crashes_; }

 private:
  struct Slot {
    std::unique_ptr<Child> child;  // Null if no replacement could be started. Changed under the mutex.
    bool busy = false;
  };
  class Lease;

  Error Death(Child& child, const JobLimits& limits);

  bool filters_system_calls_ = false;
  std::atomic<int64_t> crashes_ = 0;
  mutable std::mutex mutex_;
  std::list<Slot> slots_;
};

}  // namespace p2o::service
