#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace p2o::service {

struct ProcessUsage {
  int64_t resident_bytes = 0;  // The libraries, which children share, count once.
  double cpu_seconds = 0;      // With that of children that have ended.
  int64_t open_descriptors = 0;
};

// Of this process and these descendants of it. What /proc does not tell counts as zero.
ProcessUsage MeasureUsage(const std::vector<pid_t>& children);

}  // namespace p2o::service
