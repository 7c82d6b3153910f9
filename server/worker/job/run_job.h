#pragma once

#include <functional>
#include <stop_token>

#include "worker/job/job.pb.h"
#include "worker/job/job_files.h"

namespace p2o::worker {

// Takes a job's progress, artifacts and borrowed ranges. It may throw, which ends the job with that error.
using OnJobEvent = std::function<void(const JobEvent&)>;

// Runs the engine on the calling thread. Gives the last event, which is a success or a failure.
JobEvent RunJob(const Job& job, const JobLimits& limits, const JobFiles& files, const OnJobEvent& on_event,
                std::stop_token stop);

}  // namespace p2o::worker
