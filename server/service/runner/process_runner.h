#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "engine/base/error.h"
#include "service/runner/runner.h"
#include "service/runner/worker_process.h"

namespace p2o::service {

// Runs each job in a process that serves no other. One that dies, passes a limit or is cancelled fails only
// its own job. The threads that make it and call Run must outlive its use: see WorkerProcess.
class ProcessRunner final : public Runner {
 public:
  // Starts one worker, or throws. Another starts whenever a job finds all busy.
  explicit ProcessRunner(worker::JobLimits limits);

  bool filters_system_calls() const { return filters_system_calls_; }

  worker::JobEvent Run(const worker::Job& job, const worker::JobFiles& files,
                       const worker::OnJobEvent& on_event, std::stop_token stop) override;
  std::vector<pid_t> processes() const override;
  int64_t crashes() const override { return crashes_; }

 private:
  class Lease;

  Error Death(int status);

  const worker::JobLimits limits_;
  const WorkerProgram program_;
  bool filters_system_calls_ = false;
  std::atomic<int64_t> crashes_ = 0;
  mutable std::mutex mutex_;  // Guards the lists, and not their elements.
  std::list<WorkerProcess> idle_;
  std::list<WorkerProcess> busy_;
};

}  // namespace p2o::service
