#pragma once

#include <cstdint>
#include <optional>

#include "service/machine/machine.h"

namespace p2o::service {

// The operator's flags of these names.
struct Wishes {
  std::optional<int> workers;
  std::optional<int64_t> job_memory_bytes;
  int64_t spool_bytes = 0;
};

struct Sizing {
  int workers = 1;
  int64_t job_memory_bytes = 0;
  int64_t spool_bytes = 0;  // The disk may lower it further.
  int queue = 1;
  int64_t own_memory_bytes = 0;  // What jobs leave to the server.
  bool overcommitted = false;    // The wishes need more memory than there is.
};

// Chooses what the operator left open, so that the server, its jobs and spools in memory all fit.
Sizing SizeFor(const Machine& machine, const Wishes& wishes);

}  // namespace p2o::service
