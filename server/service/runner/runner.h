#pragma once

#include <sys/types.h>

#include <cstdint>
#include <stop_token>
#include <utility>
#include <vector>

#include "worker/job/run_job.h"

namespace p2o::service {

// Where the engine runs. Thread-safe.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // Gives the job's last event. Throws Error if there is none.
  virtual worker::JobEvent Run(const worker::Job& job, const worker::JobFiles& files,
                               const worker::OnJobEvent& on_event, std::stop_token stop) = 0;

  // Worker processes, and the forks that are running a job.
  virtual std::vector<pid_t> processes() const { return {}; }
  // How many have died unasked.
  virtual int64_t crashes() const { return 0; }
};

// Runs each job on the calling thread.
class ThreadRunner final : public Runner {
 public:
  explicit ThreadRunner(worker::JobLimits limits) : limits_(std::move(limits)) {}

  worker::JobEvent Run(const worker::Job& job, const worker::JobFiles& files,
                       const worker::OnJobEvent& on_event, std::stop_token stop) override {
    return worker::RunJob(job, limits_, files, on_event, std::move(stop));
  }

 private:
  const worker::JobLimits limits_;
};

}  // namespace p2o::service
