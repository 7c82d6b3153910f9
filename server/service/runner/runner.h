#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "engine/base/error.h"
#include "service/jobs/workspace.h"
#include "service/runner/job.pb.h"

namespace p2o::service {

// Takes a job's progress, artifacts and borrowed ranges. It may throw, which ends the job with that error.
using OnJobEvent = std::function<void(const JobEvent&)>;

// Where the engine runs. Thread-safe.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // Gives the report or the inspection, or throws Error.
  virtual JobEvent Run(const Job& job, const JobFiles& files, const OnJobEvent& on_event,
                       std::stop_token stop) = 0;

  virtual std::vector<pid_t> children() const { return {}; }
  // The children that have died unasked.
  virtual int64_t crashes() const { return 0; }
};

// Runs each job on the calling thread.
class ThreadRunner final : public Runner {
 public:
  JobEvent Run(const Job& job, const JobFiles& files, const OnJobEvent& on_event,
               std::stop_token stop) override;
};

Error TimeLimit(double seconds);

}  // namespace p2o::service
