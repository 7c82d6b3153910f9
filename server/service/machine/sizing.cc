#include "service/machine/sizing.h"

#include <algorithm>

namespace p2o::service {
namespace {

constexpr int64_t kMiB = 1 << 20;
constexpr int64_t kMostForServer = 1024 * kMiB;
constexpr int64_t kMostForJob = 4096 * kMiB;
constexpr int64_t kEnoughForJob =
    512 * kMiB;                           // About 100,000 operators. With less, fewer workers are better.
constexpr int64_t kForUpload = 8 * kMiB;  // gRPC's window, and a message.
constexpr int64_t kLeastForJob = 16 * kMiB;

}  // namespace

Sizing SizeFor(const Machine& machine, const Wishes& wishes) {
  const int64_t for_server = std::min(kMostForServer, machine.memory_bytes / 4);
  int64_t for_jobs = machine.memory_bytes - for_server;
  Sizing sizing{.spool_bytes = wishes.spool_bytes,
                .queue = static_cast<int>(std::clamp<int64_t>(for_server / kForUpload, 4, 64)),
                .own_memory_bytes = for_server};
  if (machine.spools_in_memory) {
    sizing.spool_bytes = std::min(sizing.spool_bytes, machine.memory_bytes / 4);
    for_jobs -= sizing.spool_bytes;
  }
  const int64_t fitting = for_jobs / wishes.job_memory_bytes.value_or(kEnoughForJob);
  sizing.workers = wishes.workers.value_or(static_cast<int>(std::clamp<int64_t>(fitting, 1, machine.cpus)));
  const int64_t for_each = for_jobs / sizing.workers;
  sizing.job_memory_bytes =
      wishes.job_memory_bytes.value_or(std::clamp(for_each / kMiB * kMiB, kLeastForJob, kMostForJob));
  sizing.overcommitted = sizing.job_memory_bytes > for_each;
  return sizing;
}

}  // namespace p2o::service
